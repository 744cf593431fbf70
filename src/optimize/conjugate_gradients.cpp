/// Nonlinear conjugate gradients: d = -z + beta d, where z is the preconditioned gradient g. The
/// formulas are in Hager and Zhang's survey (Pacific J. Optim. 2, 35).
#include <cmath>

#include "optimize/directions.hpp"

namespace lockstep::optimize {
namespace {

/// Under 1/2, as Fletcher and Reeves need for descent.
constexpr double kFlatness = 0.4;

/// g . z, now, across the last stride and before it.
struct Overlaps {
  double now;
  double across;
  double before;
};

/// Zero restarts from the steepest descent.
double conjugacy(Method method, const Overlaps& gz, const Stride& stride) {
  constexpr double kLostOrthogonality = 0.2;  // Powell, Math. Prog. 12, 241.
  const double yz = gz.now - gz.across;
  // The older formulas assume a step near the line's minimum. After one that backtracking left
  // short, they would restart again and again.
  const bool is_flat = stride.to.slope >= kFlatness * stride.from.slope;
  if (method == Method::fletcher_reeves && is_flat) {
    return std::abs(gz.across) < kLostOrthogonality * gz.now ? gz.now / gz.before : 0;
  }
  if (method == Method::polak_ribiere && is_flat) {
    return yz / gz.before;
  }
  const double dy = stride.to.slope - stride.from.slope;
  const double yy = gz.now - 2 * gz.across + gz.before;
  return dy > 0 ? (yz - 2 * yy * stride.to.slope / dy) / dy : 0;
}

template <class Real>
class ConjugateGradients final : public Directions<Real> {
 public:
  ConjugateGradients(exec::Device& device, std::size_t size, const Settings& settings)
      : method_(settings.method), line_search_(settings.line_search), spare_(device, size) {}

  Point<Real>& spare() override { return spare_; }
  [[nodiscard]] double flatness() const override { return kFlatness; }

  void restart(const Heading& steepest) override { overlap_ = -steepest.slope; }

  Heading turn(Workspace<Real>& work, const Stride& stride) override {
    const Real* g = work.here.gradient.data();
    const Real* z = g;
    if (work.is_preconditioned()) {
      work.run(Pass<Real>().add(1, g).store(spare_.x.data()));
      work.precondition(spare_.x);
      z = spare_.x.data();
    }
    const Dots dots = work.run(Pass<Real>().add(1, z).dot(g).dot(spare_.gradient.data()));
    double beta = conjugacy(method_, {dots[0], dots[1], overlap_}, stride);
    overlap_ = dots[0];

    constexpr double kMinDescent = 0.01;  // As a part of the steepest.
    const bool descends = beta * stride.to.slope < (1 - kMinDescent) * overlap_;
    beta = descends && beta > 0 ? beta : 0;
    Real* direction = work.direction.data();
    const double slope =
        work.run(Pass<Real>().add(-1, z).add(beta, direction).store(direction).dot(g))[0];
    return {slope, last_step(stride) * stride.from.slope / slope, beta == 0};
  }

  void keep(Archive<Real>& archive) override { archive.number("overlap", overlap_); }

 private:
  /// The last line's minimum, by the secant. Backtracking can only shorten, so it aims well past
  /// it.
  [[nodiscard]] double last_step(const Stride& stride) const {
    constexpr double kMaxGrowth = 4;
    constexpr double kOvershoot = 3;
    return (line_search_ == LineSearch::backtracking ? kOvershoot : 1) * stride.to.step /
           std::max(1 - stride.to.slope / stride.from.slope, 1 / kMaxGrowth);
  }

  Method method_;
  LineSearch line_search_;
  Point<Real> spare_;
  double overlap_ = 0;  ///< g . z at the present point.
};

}  // namespace

template <class Real>
std::unique_ptr<Directions<Real>> make_conjugate_gradients(exec::Device& device, std::size_t size,
                                                           const Settings& settings) {
  return std::make_unique<ConjugateGradients<Real>>(device, size, settings);
}

template std::unique_ptr<Directions<float>> make_conjugate_gradients(exec::Device&, std::size_t,
                                                                     const Settings&);
template std::unique_ptr<Directions<double>> make_conjugate_gradients(exec::Device&, std::size_t,
                                                                      const Settings&);

}  // namespace lockstep::optimize
