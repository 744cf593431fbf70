/// L-BFGS (Nocedal, Math. Comp. 35, 773). The two-loop recursion runs on stored products s_i . y_j,
/// so a direction takes the same few passes over the vectors, and the same few reductions, for any
/// history.
#include <cmath>

#include "optimize/direction_rule.hpp"

namespace lockstep::optimize {
namespace {

template <class Real>
class Lbfgs final : public DirectionRule<Real> {
 public:
  Lbfgs(exec::Device& device, std::size_t size, int history) : products_(history) {
    for (int i = 0; i < history; ++i) {
      pairs_.emplace_back(device, size);
    }
  }

  Point<Real>& trial_storage() override { return pairs_[pair_count_]; }
  [[nodiscard]] double wolfe_curvature() const override { return 0.9; }

  void restart(const SearchDirection& steepest) override {
    pair_count_ = 0;
    scale_ = steepest.first_step;
  }

  SearchDirection next_direction(Workspace<Real>& work, const AcceptedStep& /*accepted*/) override {
    add_correction_pair(work);
    const double slope = two_loop_recursion(work);
    if (pair_count_ == pairs_.size()) {  // The oldest pair becomes the trial storage.
      std::ranges::rotate(pairs_, pairs_.begin() + 1);
      std::ranges::rotate(products_, products_.begin() + 1);
      for (DotProducts& row : products_) {
        std::ranges::rotate(row, row.begin() + 1);
      }
      --pair_count_;
    }
    return {slope, 1, false};
  }

  void serialize(StateArchive<Real>& archive) override {
    archive.count("pairs", pair_count_, pairs_.size() - 1);
    archive.number("scale", scale_);
    for (std::size_t i = 0; i < pair_count_; ++i) {
      const std::string number = std::to_string(i);
      archive.vector("s" + number, pairs_[i].x);
      archive.vector("y" + number, pairs_[i].gradient);
      archive.numbers("sy" + number, std::span(products_[i]).first(i + 1));
    }
  }

 private:
  /// Correction pair i is the change s of x and the change y of the gradient in one iteration. Pair
  /// 0 is the oldest.
  [[nodiscard]] Real* s(std::size_t i) const { return pairs_[i].x.data(); }
  [[nodiscard]] Real* y(std::size_t i) const { return pairs_[i].gradient.data(); }

  /// Turns the previous point into the newest correction pair, and keeps the pair if s . y > 0.
  void add_correction_pair(Workspace<Real>& work) {
    const std::size_t k = pair_count_;
    work.combine(LinearCombination<Real>().add(1, work.current.x.data()).add(-1, s(k)).store(s(k)));
    LinearCombination<Real> change;
    change.add(1, work.current.gradient.data()).add(-1, y(k));
    change.store(y(k), work.is_preconditioned() ? work.direction.data() : nullptr);
    for (std::size_t i = 0; i <= k; ++i) {
      change.dot(s(i));
    }
    products_[k] = work.combine(change.square());
    double squared = products_[k][k + 1];
    if (work.is_preconditioned()) {
      work.precondition(work.direction);
      squared = work.combine(LinearCombination<Real>().add(1, y(k)).dot(work.direction.data()))[0];
    }
    if (const double scale = products_[k][k] / squared; scale > 0 && std::isfinite(scale)) {
      scale_ = scale;
      ++pair_count_;
    }
  }

  /// Sets the direction to -H g, where H estimates the inverse Hessian, and returns the slope along
  /// that direction.
  double two_loop_recursion(Workspace<Real>& work) {
    const Real* gradient = work.current.gradient.data();
    Real* direction = work.direction.data();
    LinearCombination<Real> along_s = LinearCombination<Real>().add(1, gradient);
    for (std::size_t i = 0; i < pair_count_; ++i) {
      along_s.dot(s(i));
    }
    DotProducts alpha = work.combine(along_s);
    LinearCombination<Real> reduced = LinearCombination<Real>().add(1, gradient).store(direction);
    for (std::size_t i = pair_count_; i-- > 0;) {
      for (std::size_t j = i + 1; j < pair_count_; ++j) {
        alpha[i] -= alpha[j] * products_[j][i];
      }
      alpha[i] /= products_[i][i];
      reduced.add(-alpha[i], y(i));
    }

    if (work.is_preconditioned()) {
      work.combine(reduced);
      work.precondition(work.direction);
      reduced = LinearCombination<Real>().add(1, direction);
    }
    for (std::size_t i = 0; i < pair_count_; ++i) {
      reduced.dot(y(i));
    }
    const DotProducts along_y = work.combine(reduced);
    DotProducts weight{};
    LinearCombination<Real> result =
        LinearCombination<Real>().add(-scale_, direction).store(direction).dot(gradient);
    for (std::size_t i = 0; i < pair_count_; ++i) {
      double beta = scale_ * along_y[i];
      for (std::size_t j = 0; j < i; ++j) {
        beta += weight[j] * products_[i][j];
      }
      weight[i] = alpha[i] - beta / products_[i][i];
      result.add(-weight[i], s(i));
    }
    return work.combine(result)[0];
  }

  std::vector<Point<Real>> pairs_;
  std::vector<DotProducts> products_;  ///< Row j holds s_i . y_j, for i up to j.
  std::uint64_t pair_count_ = 0;
  double scale_ = 1;  ///< The initial inverse Hessian is this factor times the preconditioner.
};

}  // namespace

template <class Real>
std::unique_ptr<DirectionRule<Real>> make_lbfgs(exec::Device& device, std::size_t size,
                                                int history) {
  return std::make_unique<Lbfgs<Real>>(device, size, history);
}

template std::unique_ptr<DirectionRule<float>> make_lbfgs(exec::Device&, std::size_t, int);
template std::unique_ptr<DirectionRule<double>> make_lbfgs(exec::Device&, std::size_t, int);

}  // namespace lockstep::optimize
