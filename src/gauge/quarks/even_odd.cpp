/// Composes the even-odd operators from passes, and solves the Dirac equation through them.
#include "gauge/quarks/even_odd.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lockstep::gauge {
namespace {

enum ScratchSlot : std::uint8_t { kOddScratch, kEvenScratch };

/// Queues w = B H `in` on the odd sites, or the same with both adjoints. Returns `last`, completed
/// to the pass that adds -kappa^2 H w to its base.
DiracPass through_odd_sites(Dirac& dirac, const VectorsView& in, Dagger dagger, DiracPass last) {
  const VectorsView odd = dirac.scratch(kOddScratch, in);
  dirac.lattice().run({.parity = kOdd,
                       .hop = dirac.hop(in, dagger),
                       .inner = dirac.inverse(kOdd, in, dagger),
                       .out = odd,
                       .sends = true,
                       .next = dagger,
                       .active = last.active});
  last.parity = kEven;
  last.hop = dirac.hop(odd, dagger);
  last.factor = -dirac.action().kappa * dirac.action().kappa;
  return last;
}

/// Queues out = M base, with all else that `last` asks for.
void run_even_odd(Dirac& dirac, DiracPass last) {
  last.inner = dirac.inverse(kEven, last.base);
  dirac.lattice().run(through_odd_sites(dirac, last.base, Dagger::no, last));
}

/// Where the adjoint of M finds adjoint(B) t, for its input t.
VectorsView adjoint_input(Dirac& dirac, const VectorsView& t) {
  return dirac.is_plain_wilson() ? t : dirac.scratch(kEvenScratch, t);
}

/// Makes a pass that leaves t also prepare the adjoint of M for it.
DiracPass feeding_adjoint(Dirac& dirac, const VectorsView& t, DiracPass pass) {
  if (!dirac.is_plain_wilson()) {
    pass.outer = dirac.inverse(kEven, t, Dagger::yes);
    pass.second = adjoint_input(dirac, t);
  }
  pass.sends = true;
  pass.next = Dagger::yes;
  return pass;
}

/// Queues out = adjoint(M) base, after `feeding_adjoint`.
void run_fed_adjoint(Dirac& dirac, const DiracPass& last) {
  dirac.lattice().run(through_odd_sites(dirac, adjoint_input(dirac, last.base), Dagger::yes, last));
}

/// Queues B (b + kappa H `other`) on one parity.
void eliminate(Dirac& dirac, Parity parity, const VectorsView& b, const VectorsView& other,
               const VectorsView& out) {
  dirac.lattice().run({.parity = parity,
                       .hop = dirac.hop(other),
                       .factor = dirac.action().kappa,
                       .base = b,
                       .outer = dirac.inverse(parity, b),
                       .second = out});
}

std::vector<double> whole_norms(krylov::Solver& solver, const QuarkField& field) {
  std::vector<double> norms = solver.norms(field[kEven]);
  std::ranges::transform(
      norms, solver.norms(field[kOdd]), norms.begin(),
      [](double even, double odd) { return std::sqrt(even * even + odd * odd); });
  return norms;
}

/// Solves the even sites' system, and completes x on the odd sites.
std::vector<krylov::Outcome> solve_by_parity(Dirac& dirac, krylov::Solver& solver,
                                             const QuarkField& b, const QuarkField& x,
                                             const krylov::SolverSettings& settings) {
  EvenOdd m(dirac);
  even_source(dirac, b, x[kOdd]);
  try {
    std::vector<krylov::Outcome> outcomes = solver.bicgstab(m, x[kOdd], x[kEven], settings);
    eliminate(dirac, kOdd, b[kOdd], x[kEven], x[kOdd]);
    return outcomes;
  } catch (const krylov::NotConverged& failure) {
    throw_exceptional(dirac, failure.what());
  }
}

}  // namespace

void EvenOdd::apply(const VectorsView& in, const VectorsView& out,
                    const krylov::ActiveColumns& active) {
  run_even_odd(*dirac_, {.base = in, .out = out, .active = active});
}

void EvenOdd::apply_with_products(exec::Device& /*device*/, const VectorsView& in,
                                  const VectorsView& out, const krylov::ProductSums& products,
                                  const krylov::ActiveColumns& active) {
  run_even_odd(*dirac_, {.base = in, .out = out, .products = products, .active = active});
}

void EvenOdd::apply_adjoint(const VectorsView& in, const VectorsView& out,
                            const krylov::ActiveColumns& active) {
  if (!dirac_->is_plain_wilson()) {
    dirac_->lattice().run(feeding_adjoint(*dirac_, in, {.base = in, .active = active}));
  }
  run_fed_adjoint(*dirac_, {.base = in, .out = out, .active = active});
}

void EvenOddSquared::apply(const VectorsView& in, const VectorsView& out,
                           const krylov::ActiveColumns& active) {
  run_even_odd(*dirac_, feeding_adjoint(*dirac_, out, {.base = in, .out = out, .active = active}));
  run_fed_adjoint(*dirac_, {.base = out, .out = out, .active = active});
}

void EvenOddSquared::begin_cg_step(exec::Device& /*device*/, const krylov::CgStep& step,
                                   const reduce::Sums& sums) {
  run_even_odd(*dirac_, feeding_adjoint(*dirac_, step.work,
                                        {.base = step.direction,
                                         .out = step.work,
                                         .products = {&sums, krylov::kOutOut | krylov::kInIn},
                                         .active = step.active}));
}

void EvenOddSquared::finish_cg_step(exec::Device& /*device*/, const krylov::CgStep& step,
                                    const reduce::Sums& sums) {
  run_fed_adjoint(*dirac_, {.base = step.work,
                            .out = step.residual,
                            .products = {&sums, krylov::kOutOut | krylov::kRealOutIn},
                            .step = step,
                            .active = step.active});
}

void even_source(Dirac& dirac, const QuarkField& b, const VectorsView& out) {
  const VectorsView odd = dirac.scratch(kOddScratch, b[kOdd]);
  eliminate(dirac, kOdd, b[kOdd], {}, odd);
  eliminate(dirac, kEven, b[kEven], odd, out);
}

std::vector<krylov::Outcome> solve_dirac(Dirac& dirac, krylov::Solver& solver, const QuarkField& b,
                                         const QuarkField& x,
                                         const krylov::SolverSettings& settings) {
  // The whole system's residual is A times that of the even sites. It seldom misses with this
  // margin, and is otherwise corrected by a short solve for it.
  constexpr double kMargin = 0.8;
  constexpr double kCorrection = 0.01;
  constexpr int kMaxCorrections = 4;
  exec::Device& device = dirac.lattice().device();
  const int columns = b[kEven].columns;
  const std::vector<double> sources = whole_norms(solver, b);
  krylov::SolverSettings inner = settings;
  inner.tolerance *= kMargin;
  inner.has_guess = false;
  std::vector<krylov::Outcome> outcomes = solve_by_parity(dirac, solver, b, x, inner);
  inner.tolerance = kCorrection;

  const QuarkField residual = dirac.lattice().make_field(columns);
  for (int corrections = 0;; ++corrections) {
    dirac.apply(x, residual);
    for (const Parity parity : kParities) {
      krylov::axpby(device, 1, b[parity], -1, residual[parity]);
    }
    const std::vector<double> norms = whole_norms(solver, residual);
    for (int c = 0; c < columns; ++c) {
      outcomes[c].residual = sources[c] > 0 ? norms[c] / sources[c] : 0;
    }
    const auto missed = std::ranges::find_if(outcomes, [&](const krylov::Outcome& one) {
      return !(one.residual <= settings.tolerance);
    });
    if (missed == outcomes.end()) {
      return outcomes;
    }
    if (corrections == kMaxCorrections) {
      throw_exceptional(
          dirac, fmt::format("the true residual stays at {:.2g}, and the tolerance is {:.2g}",
                             missed->residual, settings.tolerance));
    }
    const QuarkField correction = dirac.lattice().make_field(columns);
    const std::vector<krylov::Outcome> more =
        solve_by_parity(dirac, solver, residual, correction, inner);
    for (int c = 0; c < columns; ++c) {
      if (outcomes[c].residual > settings.tolerance) {
        outcomes[c].iterations += more[c].iterations;
        krylov::axpby(device, 1, correction[kEven].column(c), 1, x[kEven].column(c));
        krylov::axpby(device, 1, correction[kOdd].column(c), 1, x[kOdd].column(c));
      }
    }
  }
}

void throw_exceptional(const Dirac& dirac, const std::string& failure) {
  throw ExceptionalField(
      fmt::format("the Dirac operator at kappa {} can't be inverted: {}; the configuration is "
                  "exceptional, unless the tolerance or --max-iterations is too low",
                  *dirac.action().kappa, failure));
}

}  // namespace lockstep::gauge
