/// L-BFGS (Nocedal, Math. Comp. 35, 773). The two loops of its recursion run on stored products
/// s_i . y_j, so a direction takes the same few passes and reductions for any history.
#include <cmath>

#include "optimize/directions.hpp"

namespace lockstep::optimize {
namespace {

template <class Real>
class Lbfgs final : public Directions<Real> {
 public:
  Lbfgs(exec::Device& device, std::size_t size, int history) : products_(history) {
    for (int i = 0; i < history; ++i) {
      pairs_.emplace_back(device, size);
    }
  }

  Point<Real>& spare() override { return pairs_[kept_]; }
  [[nodiscard]] double flatness() const override { return 0.9; }

  void restart(const Heading& steepest) override {
    kept_ = 0;
    scale_ = steepest.first_step;
  }

  Heading turn(Workspace<Real>& work, const Stride& /*stride*/) override {
    learn(work);
    const double slope = aim(work);
    if (kept_ == pairs_.size()) {  // The oldest pair's memory takes the trials.
      std::ranges::rotate(pairs_, pairs_.begin() + 1);
      std::ranges::rotate(products_, products_.begin() + 1);
      for (Dots& row : products_) {
        std::ranges::rotate(row, row.begin() + 1);
      }
      --kept_;
    }
    return {slope, 1, false};
  }

  void keep(Archive<Real>& archive) override {
    archive.count("pairs", kept_, pairs_.size() - 1);
    archive.number("scale", scale_);
    for (std::size_t i = 0; i < kept_; ++i) {
      const std::string number = std::to_string(i);
      archive.vector("s" + number, pairs_[i].x);
      archive.vector("y" + number, pairs_[i].gradient);
      archive.numbers("sy" + number, std::span(products_[i]).first(i + 1));
    }
  }

 private:
  /// The changes of x and of the gradient in an iteration. The oldest is 0.
  [[nodiscard]] Real* s(std::size_t i) const { return pairs_[i].x.data(); }
  [[nodiscard]] Real* y(std::size_t i) const { return pairs_[i].gradient.data(); }

  /// Makes the spare point into the newest pair, and keeps that if it curves upward.
  void learn(Workspace<Real>& work) {
    const std::size_t k = kept_;
    work.run(Pass<Real>().add(1, work.here.x.data()).add(-1, s(k)).store(s(k)));
    Pass<Real> change;
    change.add(1, work.here.gradient.data()).add(-1, y(k));
    change.store(y(k), work.is_preconditioned() ? work.direction.data() : nullptr);
    for (std::size_t i = 0; i <= k; ++i) {
      change.dot(s(i));
    }
    products_[k] = work.run(change.square());
    double squared = products_[k][k + 1];
    if (work.is_preconditioned()) {
      work.precondition(work.direction);
      squared = work.run(Pass<Real>().add(1, y(k)).dot(work.direction.data()))[0];
    }
    if (const double scale = products_[k][k] / squared; scale > 0 && std::isfinite(scale)) {
      scale_ = scale;
      ++kept_;
    }
  }

  /// Sets the direction to minus the inverse Hessian's estimate times the gradient.
  double aim(Workspace<Real>& work) {
    const Real* gradient = work.here.gradient.data();
    Real* direction = work.direction.data();
    Pass<Real> along_s = Pass<Real>().add(1, gradient);
    for (std::size_t i = 0; i < kept_; ++i) {
      along_s.dot(s(i));
    }
    Dots alpha = work.run(along_s);
    Pass<Real> reduced = Pass<Real>().add(1, gradient).store(direction);
    for (std::size_t i = kept_; i-- > 0;) {
      for (std::size_t j = i + 1; j < kept_; ++j) {
        alpha[i] -= alpha[j] * products_[j][i];
      }
      alpha[i] /= products_[i][i];
      reduced.add(-alpha[i], y(i));
    }

    if (work.is_preconditioned()) {
      work.run(reduced);
      work.precondition(work.direction);
      reduced = Pass<Real>().add(1, direction);
    }
    for (std::size_t i = 0; i < kept_; ++i) {
      reduced.dot(y(i));
    }
    const Dots along_y = work.run(reduced);
    Dots weight{};
    Pass<Real> result = Pass<Real>().add(-scale_, direction).store(direction).dot(gradient);
    for (std::size_t i = 0; i < kept_; ++i) {
      double beta = scale_ * along_y[i];
      for (std::size_t j = 0; j < i; ++j) {
        beta += weight[j] * products_[i][j];
      }
      weight[i] = alpha[i] - beta / products_[i][i];
      result.add(-weight[i], s(i));
    }
    return work.run(result)[0];
  }

  std::vector<Point<Real>> pairs_;
  std::vector<Dots> products_;  ///< Row j holds s_i . y_j, for i up to j.
  std::uint64_t kept_ = 0;
  double scale_ = 1;  ///< Of the preconditioner, as the estimate that the pairs correct.
};

}  // namespace

template <class Real>
std::unique_ptr<Directions<Real>> make_lbfgs(exec::Device& device, std::size_t size, int history) {
  return std::make_unique<Lbfgs<Real>>(device, size, history);
}

template std::unique_ptr<Directions<float>> make_lbfgs(exec::Device&, std::size_t, int);
template std::unique_ptr<Directions<double>> make_lbfgs(exec::Device&, std::size_t, int);

}  // namespace lockstep::optimize
