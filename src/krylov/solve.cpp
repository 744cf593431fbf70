/// Drives the iterations of a solve through reliable updates, and on to safer methods.

#include "krylov/solve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "krylov/kernels/vector_kernels.hpp"

namespace lockstep::krylov {
namespace {

/// The iterated residual aims this far below the tolerance, so that the true one seldom just
/// misses.
constexpr double kAim = 0.9;

/// When a stage makes reliable updates, and how long it may go without progress.
struct StageRules {
  double drop;  ///< The fall of the residual that calls for a reliable update.
  int cycle;    ///< The most iterations between updates.
  int patience;
};

StageRules rules_for(Method method, Precision precision) {
  constexpr int kUnlimited = std::numeric_limits<int>::max() / 2;
  if (precision == Precision::fp64) {
    // The residual of CG may rest for long while its error falls, and nothing safer is left.
    return method == Method::cg ? StageRules{0, kUnlimited, kUnlimited} : StageRules{0, 200, 5000};
  }
  const bool is_fixed = precision == Precision::fixed16;
  if (method == Method::cg) {
    return {is_fixed ? 0.1 : 1e-3, 1000, 5000};
  }
  // The residual of BiCGStab falls erratically, so columns that paused by it would idle while they
  // waited for each other. A short cycle keeps them in step.
  return is_fixed ? StageRules{5e-3, 50, 600} : StageRules{1e-3, 200, 600};
}

/// Watches a column's true residual through a stage, for signs that it has stalled.
class StallWatch {
 public:
  StallWatch(double norm, int iterations, int patience)
      : best_(norm), best_at_(iterations), patience_(patience) {}

  /// `claimed` is the norm of the iterated residual.
  bool has_stalled(double norm, double claimed, double target, int iterations) {
    constexpr double kProgress = 0.7;
    constexpr double kDrift = 2;
    constexpr double kDivergence = 1e6;
    constexpr int kMaxFalseClaims = 3;
    if (norm < kProgress * best_) {
      best_ = norm;
      best_at_ = iterations;
      false_claims_ = 0;
    } else if (norm > kDrift * claimed || claimed <= target) {
      ++false_claims_;
    }
    return !(norm < kDivergence * best_) || false_claims_ >= kMaxFalseClaims ||
           iterations - best_at_ >= patience_;
  }

 private:
  double best_;
  int best_at_;
  int patience_;
  int false_claims_ = 0;
};

/// The product of an operator's adjoint with the operator.
class NormalOperator final : public LinearOperator {
 public:
  NormalOperator(exec::Device& device, LinearOperator& a) : device_(&device), a_(&a) {}

  [[nodiscard]] Space space() const override { return a_->space(); }
  [[nodiscard]] Precision lowest_precision() const override { return a_->lowest_precision(); }

  void apply(const VectorsView& in, const VectorsView& out, const ActiveColumns& active) override {
    const Vectors between(*device_, in.space, in.precision, in.columns);
    a_->apply(in, between, active);
    a_->apply_adjoint(between, out, active);
  }

 private:
  exec::Device* device_;
  LinearOperator* a_;
};

}  // namespace

void require_solvable(const LinearOperator& a, const VectorsView& b, const VectorsView& x,
                      const SolverSettings& settings) {
  const bool is_fraction = settings.tolerance > 0 && settings.tolerance < 1;
  if (!is_fraction || settings.max_iterations < 1) {
    throw InputError(fmt::format(
        "a solver needs a tolerance between 0 and 1 and at least one iteration, not {} and {}",
        settings.tolerance, settings.max_iterations));
  }
  require_alike(b, x);
  if (b.space != a.space() || b.precision != Precision::fp64 || x.precision != Precision::fp64 ||
      (b.data == x.data && b.data != nullptr)) {
    throw InputError("a solver's b and x must be distinct double vectors of the operator's space");
  }
}

Solve::Solve(Workspace& workspace, const System& system, const SolverSettings& settings)
    : workspace_(&workspace),
      system_(system),
      settings_(settings),
      residual_(workspace.device(), system.b.space, Precision::fp64, system.b.columns),
      columns_(system.b.columns) {
  workspace.context->ranks().together(
      [&] { require_solvable(*system.a, system.b, system.x, settings); });
  settings_.precision = std::min(settings.precision, system.a->lowest_precision());
  const std::vector<double> norms = workspace.products(system.b, system.b, kOutOut);
  std::uint32_t guessed = 0;
  for (int c = 0; c < system.b.columns; ++c) {
    if (!std::isfinite(norms[c])) {
      throw NotConverged("the solver's right-hand side is not finite");
    }
    columns_[c].source = columns_[c].norm = std::sqrt(norms[c]);
    guessed |= settings.has_guess && norms[c] > 0 ? 1U << c : 0;
  }
  launch(workspace.device(), {system.x, {~guessed}}, Axpby{0, system.x, 0, system.x});
  launch(workspace.device(), {system.x, {~guessed}}, Axpby{1, system.b, 0, residual_});
  measure(guessed);
}

bool Solve::has_converged(const Column& column) const {
  return column.norm <= settings_.tolerance * column.source;
}

std::uint32_t Solve::unfinished() const {
  std::uint32_t mask = 0;
  for (std::size_t c = 0; c < columns_.size(); ++c) {
    const Column& column = columns_[c];
    mask |= !has_converged(column) && column.outcome.iterations < settings_.max_iterations ? 1U << c
                                                                                           : 0;
  }
  return mask;
}

void Solve::measure(std::uint32_t mask) {
  if (mask == 0) {
    return;
  }
  const Pass pass{residual_, {mask}};
  system_.a->apply(system_.x, residual_, {mask});
  if (system_.shift != 0) {
    launch(workspace_->device(), pass, Axpby{system_.shift, system_.x, 1, residual_});
  }
  launch(workspace_->device(), pass, Axpby{1, system_.b, -1, residual_});
  const std::vector<double> norms = workspace_->products(residual_, residual_, kOutOut, mask);
  each_column(mask, [&](int c) { columns_[c].norm = std::sqrt(norms[c]); });
}

void Solve::begin_stage(int column) {
  Column& own = columns_[column];
  own.outcome.fallbacks += own.stages++ > 0 ? 1 : 0;
  if (!(own.norm <= own.source)) {
    set_zero(workspace_->device(), system_.x.column(column));
    copy(workspace_->device(), system_.b.column(column), residual_.column(column));
    own.norm = own.source;
  }
}

void Solve::iterate(Method method, Precision highest) {
  const int last = static_cast<int>(std::min(highest, settings_.precision));
  for (int p = static_cast<int>(settings_.precision); p >= last && unfinished() != 0; --p) {
    iterate_stage(method, static_cast<Precision>(p));
  }
}

void Solve::iterate_stage(Method method, Precision precision) {
  last_method_ = method == Method::cg ? "CG" : "BiCGStab";
  exec::Device& device = workspace_->device();
  const StageRules rules = rules_for(method, precision);
  Iteration iteration(*workspace_, *system_.a,
                      {method, precision, residual_.columns, system_.shift, rules.drop});
  std::uint32_t mask = unfinished();
  std::vector<double> factors(columns_.size());
  std::vector<StallWatch> watches(columns_.size(), {0, 0, 0});
  each_column(mask, [&](int c) {
    begin_stage(c);
    factors[c] = normalising_factor(columns_[c].norm);
    watches[c] = {columns_[c].norm, columns_[c].outcome.iterations, rules.patience};
  });
  Recurrences& scalars = workspace_->scalars();
  const auto target = [&](int c) { return kAim * settings_.tolerance * columns_[c].source; };

  for (bool is_first = true; mask != 0; is_first = false) {
    each_column(mask, [&](int c) {
      axpby(device, factors[c], residual_.column(c), 0, iteration.residual().column(c));
      Recurrence& own = scalars.columns.at(c);
      own.target2 = factors[c] * target(c) * factors[c] * target(c);
      own.iterations = columns_[c].outcome.iterations;
      own.last_iteration =
          own.iterations + std::min(rules.cycle, settings_.max_iterations - own.iterations);
    });
    is_first ? iteration.start(mask) : iteration.resume(mask);
    iteration.run();
    each_column(mask, [&](int c) {
      columns_[c].outcome.iterations = scalars.columns.at(c).iterations;
      columns_[c].broke_down = scalars.columns.at(c).is_broken != 0;
      if (columns_[c].broke_down) {
        mask &= ~(1U << c);
      } else {
        axpby(device, 1 / factors[c], iteration.correction().column(c), 1, system_.x.column(c));
      }
    });
    measure(mask);
    each_column(mask, [&](int c) {
      const double claimed = std::sqrt(scalars.columns.at(c).norm2) / factors[c];
      if (watches[c].has_stalled(columns_[c].norm, claimed, target(c),
                                 columns_[c].outcome.iterations)) {
        mask &= ~(1U << c);
      }
    });
    mask &= unfinished();
  }
}

void Solve::iterate_normal_equations() {
  // The residual of A falls less than that of the normal equations, by up to A's condition number.
  constexpr double kMargin = 0.01;
  constexpr double kTightest = 1e-12;
  constexpr double kProgress = 0.5;
  exec::Device& device = workspace_->device();
  NormalOperator normal(device, *system_.a);
  each_column(unfinished(), [&](int c) {
    begin_stage(c);
    Column& own = columns_[c];
    const Vectors source(device, residual_.space);
    const Vectors correction(device, residual_.space);
    for (double before = HUGE_VAL;
         (unfinished() >> c & 1U) != 0 && own.norm < kProgress * before;) {
      before = own.norm;
      system_.a->apply_adjoint(residual_.column(c), source, {});
      Solve inner(
          *workspace_, {&normal, 0, source, correction},
          {.tolerance = std::max(kTightest, kMargin * settings_.tolerance * own.source / own.norm),
           .max_iterations = settings_.max_iterations - own.outcome.iterations,
           .precision = std::min(settings_.precision, Precision::fp32)});
      inner.iterate(Method::cg, Precision::fp64);
      own.outcome.iterations += inner.columns_.front().outcome.iterations;
      axpby(device, 1, correction, 1, system_.x.column(c));
      measure(1U << c);
    }
    own.broke_down = false;
    last_method_ = "CG on the normal equations";
  });
}

std::vector<Outcome> Solve::outcomes() const {
  std::vector<Outcome> outcomes;
  for (const Column& column : columns_) {
    Outcome& outcome = outcomes.emplace_back(column.outcome);
    outcome.residual = column.source > 0 ? column.norm / column.source : 0;
    if (!has_converged(column)) {
      const char* ending = column.broke_down ? "broke down" : "stalled";
      throw NotConverged(fmt::format(
          "{} {} after {} iterations in all, short of the tolerance, with a true residual of "
          "{:.2g}",
          last_method_,
          outcome.iterations >= settings_.max_iterations ? "reached its limit" : ending,
          outcome.iterations, outcome.residual));
    }
  }
  return outcomes;
}

}  // namespace lockstep::krylov
