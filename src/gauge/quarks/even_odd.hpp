/// Even-odd preconditioning. With B the inverse of A, the operator on the even sites is
///
///   M = 1 - kappa^2 B H B H,   and   det D = det A det M.
#pragma once

#include "gauge/quarks/dirac.hpp"

namespace lockstep::gauge {

/// M. Each product is two passes, of which the second also takes a solver's sums.
class EvenOdd final : public krylov::LinearOperator {
 public:
  explicit EvenOdd(Dirac& dirac) : dirac_(&dirac) {}

  [[nodiscard]] krylov::Space space() const override { return dirac_->lattice().space(); }
  [[nodiscard]] krylov::Precision lowest_precision() const override {
    return krylov::Precision::fixed16;
  }
  [[nodiscard]] bool has_adjoint() const override { return true; }

  void apply(const VectorsView& in, const VectorsView& out,
             const krylov::ActiveColumns& active) override;
  void apply_adjoint(const VectorsView& in, const VectorsView& out,
                     const krylov::ActiveColumns& active) override;
  void apply_with_products(exec::Device& device, const VectorsView& in, const VectorsView& out,
                           const krylov::ProductSums& products,
                           const krylov::ActiveColumns& active) override;

 private:
  Dirac* dirac_;
};

/// K = adjoint(M) M. A step of CG is four passes: (p, K p) is |M p|^2, which the second one sums,
/// so the fourth can update the residual.
class EvenOddSquared final : public krylov::LinearOperator {
 public:
  explicit EvenOddSquared(Dirac& dirac) : dirac_(&dirac) {}

  [[nodiscard]] krylov::Space space() const override { return dirac_->lattice().space(); }
  [[nodiscard]] krylov::Precision lowest_precision() const override {
    return krylov::Precision::fixed16;
  }

  void apply(const VectorsView& in, const VectorsView& out,
             const krylov::ActiveColumns& active) override;
  void begin_cg_step(exec::Device& device, const krylov::CgStep& step,
                     const reduce::Sums& sums) override;
  void finish_cg_step(exec::Device& device, const krylov::CgStep& step,
                      const reduce::Sums& sums) override;

 private:
  Dirac* dirac_;
};

/// Queues the right-hand side B (b_even + kappa H B b_odd) of the even sites' system.
void even_source(Dirac& dirac, const QuarkField& b, const VectorsView& out);

/// Solves D x = b for each column, by BiCGStab on M. The tolerance and the outcomes' residuals are
/// those of the whole system. Throws `ExceptionalField` if a column doesn't converge.
std::vector<krylov::Outcome> solve_dirac(Dirac& dirac, krylov::Solver& solver, const QuarkField& b,
                                         const QuarkField& x,
                                         const krylov::SolverSettings& settings);

/// Throws the `ExceptionalField` for a solver's failure.
[[noreturn]] void throw_exceptional(const Dirac& dirac, const std::string& failure);

}  // namespace lockstep::gauge
