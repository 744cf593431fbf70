/// The solvers' entry points, multi-shift CG, and its Ritz values.

#include "lockstep/krylov/solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "krylov/kernels/vector_kernels.hpp"
#include "krylov/solve.hpp"

namespace lockstep::krylov {
namespace {

/// Runs the common iterations of multi-shift CG, sets x, and returns their number.
int iterate_shifts(Workspace& workspace, LinearOperator& a, std::span<const double> shifts,
                   const System& system, const SolverSettings& settings) {
  // Below this, the iterated residuals of single precision say little about the true ones.
  constexpr double kSingleFloor = 1e-6;
  constexpr double kAim = 0.5;
  exec::Device& device = workspace.device();
  const double norm = std::sqrt(workspace.products(system.b, system.b, kOutOut).front());
  set_zero(device, system.x);
  workspace.recorded = 0;
  if (norm == 0 || !std::isfinite(norm)) {
    return 0;
  }
  const Precision precision = std::min({settings.precision, a.lowest_precision(), Precision::fp32});
  const int count = system.x.columns;
  Iteration iteration(
      workspace, a,
      {.precision = precision, .columns = count, .shift = system.shift, .shares_residual = true});
  const double factor = normalising_factor(norm);
  const double target =
      factor * norm *
      std::max(kAim * settings.tolerance, precision == Precision::fp32 ? kSingleFloor : 0);
  // The smallest shift leads in column 0, and the first shift takes its place.
  const auto smallest = static_cast<int>(std::ranges::min_element(shifts) - shifts.begin());
  const auto place_of = [&](int column) {
    if (column == 0) {
      return smallest;
    }
    return column == smallest ? 0 : column;
  };
  Recurrences& scalars = workspace.scalars();
  for (int c = 0; c < count; ++c) {
    scalars.columns.at(c) = {.target2 = target * target,
                             .extra_shift = shifts[place_of(c)] - system.shift,
                             .last_iteration = settings.max_iterations};
  }
  axpby(device, factor, system.b, 0, iteration.residual());
  iteration.start(first_columns(count));
  iteration.run();
  const Recurrence& leader = scalars.columns.front();
  if (leader.is_broken == 0) {
    for (int c = 0; c < count; ++c) {
      axpby(device, 1 / factor, iteration.correction().column(c), 0, system.x.column(place_of(c)));
    }
    workspace.recorded = std::min(leader.iterations, kMaxRecordedIterations);
    workspace.recorded_shift = system.shift;
  }
  return leader.iterations;
}

/// The number of eigenvalues below `x` of the Lanczos matrix of CG's coefficients, by Sturm's count
/// of negative pivots.
std::size_t ritz_values_below(std::span<const CgCoefficients> record, double x) {
  std::size_t count = 0;
  double pivot = 1;
  CgCoefficients before{1, 0};
  for (const CgCoefficients& now : record) {
    const double coupling = before.beta / before.alpha;
    pivot = 1 / now.alpha + coupling - x - coupling / before.alpha / pivot;
    count += pivot < 0 ? 1 : 0;
    before = now;
  }
  return count;
}

/// The eigenvalue with `below` others below it, by bisection of its logarithm.
double ritz_value(std::span<const CgCoefficients> record, std::size_t below) {
  constexpr int kBisections = 50;
  double low = 1e-100;
  double high = 1e100;
  for (int i = 0; i < kBisections; ++i) {
    const double middle = std::sqrt(low * high);
    (ritz_values_below(record, middle) > below ? high : low) = middle;
  }
  return high;
}

}  // namespace

Solver::Solver(const comm::Context& context) : workspace_(std::make_unique<Workspace>(context)) {}
Solver::Solver(Solver&&) noexcept = default;
Solver& Solver::operator=(Solver&&) noexcept = default;
Solver::~Solver() = default;

std::vector<Outcome> Solver::cg(LinearOperator& a, const VectorsView& b, const VectorsView& x,
                                const SolverSettings& settings, double shift) {
  Solve solve(*workspace_, {&a, shift, b, x}, settings);
  solve.iterate(Method::cg, Precision::fp64);
  return solve.outcomes();
}

std::vector<Outcome> Solver::bicgstab(LinearOperator& a, const VectorsView& b, const VectorsView& x,
                                      const SolverSettings& settings) {
  Solve solve(*workspace_, {&a, 0, b, x}, settings);
  solve.iterate(Method::bicgstab, a.has_adjoint() ? Precision::fp32 : Precision::fp64);
  if (a.has_adjoint()) {
    solve.iterate_normal_equations();
  }
  return solve.outcomes();
}

std::vector<Outcome> Solver::multi_shift_cg(LinearOperator& a, std::span<const double> shifts,
                                            const VectorsView& b, const VectorsView& x,
                                            const SolverSettings& settings) {
  if (b.columns != 1 || x.columns != std::ssize(shifts) || shifts.empty()) {
    throw InputError(fmt::format(
        "multi-shift CG takes one b, and a column of x for each of its {} shifts, not {} and {}",
        shifts.size(), b.columns, x.columns));
  }
  workspace_->context->ranks().together([&] { require_solvable(a, b, x.column(0), settings); });
  const auto smallest = std::ranges::min_element(shifts);
  const int common = iterate_shifts(*workspace_, a, shifts, {&a, *smallest, b, x}, settings);

  SolverSettings refining = settings;
  refining.has_guess = true;
  std::vector<Outcome> outcomes(shifts.size());
  for (int k = 0; k < x.columns; ++k) {
    outcomes[k] = cg(a, b, x.column(k), refining, shifts[k]).front();
  }
  outcomes[smallest - shifts.begin()].iterations += common;
  return outcomes;
}

RitzValues Solver::ritz_values() const {
  if (workspace_->recorded == 0) {
    return {};
  }
  const std::vector<CgCoefficients> record =
      exec::download(workspace_->device(), workspace_->record.span().first(workspace_->recorded));
  return {ritz_value(record, 0) - workspace_->recorded_shift,
          ritz_value(record, record.size() - 1) - workspace_->recorded_shift};
}

std::vector<std::complex<double>> Solver::inner_products(const VectorsView& x,
                                                         const VectorsView& y) {
  require_alike(x, y);
  if (x.precision != y.precision) {
    throw InputError("an inner product's vectors must have one precision");
  }
  const std::vector<double> parts = workspace_->products(x, y, kOutIn);
  std::vector<std::complex<double>> products(x.columns);
  for (std::size_t c = 0; c < products.size(); ++c) {
    products[c] = {parts[2 * c], parts[2 * c + 1]};
  }
  return products;
}

std::vector<double> Solver::norms(const VectorsView& x) {
  require_alike(x, x);
  std::vector<double> norms = workspace_->products(x, x, kOutOut);
  std::ranges::transform(norms, norms.begin(), [](double square) { return std::sqrt(square); });
  return norms;
}

double Solver::bytes_per_column(const Space& space) {
  // The normal equations in double precision hold the most: two residuals, their own b and x, the
  // four vectors of CG, and one between the operator and its adjoint.
  constexpr int kVectors = 9;
  return kVectors * static_cast<double>(Vectors::bytes(space, Precision::fp64));
}

}  // namespace lockstep::krylov
