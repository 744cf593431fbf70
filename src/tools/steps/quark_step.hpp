/// A fixed number of iterations of the quarks' CG, for the step `quark.cg` and for the benchmark.
#pragma once

#include "gauge/quarks/even_odd.hpp"
#include "krylov/iteration.hpp"

namespace lockstep::tools {

/// The quarks of every benchmark: a pion of about 600 MeV at beta 6.
inline gauge::QuarkAction bench_quarks() { return {.kappa = 0.134, .csw = 1.769}; }

/// Iterates on the even-odd normal equations in 16 bits, as a solve does between two reliable
/// updates. Every rank makes every call.
class CgBatch {
 public:
  static constexpr int kIterations = 20;

  /// The operator must be up to date with its links, and outlive the batch.
  explicit CgBatch(gauge::Dirac& dirac);

  /// Queues the iterations, from a random residual that is the same each time.
  void run();
  /// The digest of the last residual.
  [[nodiscard]] reduce::Digest digest() const;

 private:
  gauge::QuarkLattice* lattice_;
  gauge::EvenOddSquared squared_;
  krylov::Workspace workspace_;
  krylov::Iteration iteration_;
  krylov::Vectors source_;
};

}  // namespace lockstep::tools
