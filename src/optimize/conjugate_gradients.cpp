/// Nonlinear conjugate gradients: d = -z + beta d, where z is the preconditioned gradient g. The
/// formulas are in Hager and Zhang's survey (Pacific J. Optim. 2, 35).
#include <cmath>

#include "optimize/direction_rule.hpp"

namespace lockstep::optimize {
namespace {

/// The constant c2 of the Wolfe conditions. Fletcher-Reeves directions descend only if c2 < 1/2.
constexpr double kWolfeCurvature = 0.4;

/// The products g_k . z_k (`now`), g_(k-1) . z_k (`across`) and g_(k-1) . z_(k-1) (`before`).
struct GradientProducts {
  double now;
  double across;
  double before;
};

/// Returns the method's beta. A beta of zero restarts from the steepest descent.
double conjugate_beta(Method method, const GradientProducts& gz, const AcceptedStep& accepted) {
  constexpr double kLostOrthogonality = 0.2;  // Powell, Math. Prog. 12, 241.
  const double yz = gz.now - gz.across;
  // Fletcher-Reeves and Polak-Ribiere assume a step near the line's minimum. After a short
  // backtracking step they would restart repeatedly, so Hager and Zhang's beta takes over.
  const bool meets_curvature = accepted.to.slope >= kWolfeCurvature * accepted.from.slope;
  if (method == Method::fletcher_reeves && meets_curvature) {
    return std::abs(gz.across) < kLostOrthogonality * gz.now ? gz.now / gz.before : 0;
  }
  if (method == Method::polak_ribiere && meets_curvature) {
    return yz / gz.before;
  }
  const double dy = accepted.to.slope - accepted.from.slope;
  const double yy = gz.now - 2 * gz.across + gz.before;
  return dy > 0 ? (yz - 2 * yy * accepted.to.slope / dy) / dy : 0;
}

template <class Real>
class ConjugateGradients final : public DirectionRule<Real> {
 public:
  ConjugateGradients(exec::Device& device, std::size_t size, const Settings& settings)
      : method_(settings.method),
        line_search_(settings.line_search),
        trial_storage_(device, size) {}

  Point<Real>& trial_storage() override { return trial_storage_; }
  [[nodiscard]] double wolfe_curvature() const override { return kWolfeCurvature; }

  void restart(const SearchDirection& steepest) override { gradient_product_ = -steepest.slope; }

  SearchDirection next_direction(Workspace<Real>& work, const AcceptedStep& accepted) override {
    const Real* g = work.current.gradient.data();
    const Real* z = g;
    if (work.is_preconditioned()) {
      work.combine(LinearCombination<Real>().add(1, g).store(trial_storage_.x.data()));
      work.precondition(trial_storage_.x);
      z = trial_storage_.x.data();
    }
    const DotProducts dots = work.combine(
        LinearCombination<Real>().add(1, z).dot(g).dot(trial_storage_.gradient.data()));
    double beta = conjugate_beta(method_, {dots[0], dots[1], gradient_product_}, accepted);
    gradient_product_ = dots[0];

    // The slope must be at least this fraction of the steepest descent's.
    constexpr double kMinDescent = 0.01;
    const bool descends = beta * accepted.to.slope < (1 - kMinDescent) * gradient_product_;
    beta = descends && beta > 0 ? beta : 0;
    Real* direction = work.direction.data();
    const double slope = work.combine(
        LinearCombination<Real>().add(-1, z).add(beta, direction).store(direction).dot(g))[0];
    return {slope, last_step(accepted) * accepted.from.slope / slope, beta == 0};
  }

  void serialize(StateArchive<Real>& archive) override {
    archive.number("overlap", gradient_product_);
  }

 private:
  /// Estimates the step to the last line's minimum by the secant method. Backtracking can only
  /// shorten a step, so its estimate overshoots on purpose.
  [[nodiscard]] double last_step(const AcceptedStep& accepted) const {
    constexpr double kMaxGrowth = 4;
    constexpr double kOvershoot = 3;
    return (line_search_ == LineSearch::backtracking ? kOvershoot : 1) * accepted.to.step /
           std::max(1 - accepted.to.slope / accepted.from.slope, 1 / kMaxGrowth);
  }

  Method method_;
  LineSearch line_search_;
  Point<Real> trial_storage_;
  double gradient_product_ = 0;  ///< The product g . z at the current point.
};

}  // namespace

template <class Real>
std::unique_ptr<DirectionRule<Real>> make_conjugate_gradients(exec::Device& device,
                                                              std::size_t size,
                                                              const Settings& settings) {
  return std::make_unique<ConjugateGradients<Real>>(device, size, settings);
}

template std::unique_ptr<DirectionRule<float>> make_conjugate_gradients(exec::Device&, std::size_t,
                                                                        const Settings&);
template std::unique_ptr<DirectionRule<double>> make_conjugate_gradients(exec::Device&, std::size_t,
                                                                         const Settings&);

}  // namespace lockstep::optimize
