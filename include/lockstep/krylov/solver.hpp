/// Solves linear systems by conjugate gradients (CG), BiCGStab and multi-shift CG.
///
/// The iterations run in a low precision, with reliable updates (Sleijpen and van der Vorst,
/// Computing 56 (1996) 141): whenever the residual has fallen enough, it is replaced by the true
/// one, computed in double precision. Only that true residual ends a solve. The sums are exact and
/// stay on the device, so a solve has the same bits and iterations on any number of ranks. A
/// column's result doesn't depend on the other columns either.
#pragma once

#include <complex>
#include <memory>
#include <span>
#include <vector>

#include "lockstep/comm/context.hpp"
#include "lockstep/error.hpp"
#include "lockstep/krylov/operator.hpp"

namespace lockstep::krylov {

struct SolverSettings {
  /// A solve ends when |b - A x| is at most this times |b|.
  double tolerance = 1e-10;
  /// The most iterations for a column, by all methods together.
  int max_iterations = 100'000;
  /// The precision of the first iterations, or the operator's lowest if that is higher.
  Precision precision = Precision::fixed16;
  /// Whether x holds a starting guess. Otherwise the solve starts from zero.
  bool has_guess = false;
};

/// How one column was solved.
struct Outcome {
  double residual = 0;  ///< The true |b - A x| / |b|, or 0 if b is zero.
  int iterations = 0;
  /// How often the solve stalled, and went on in a higher precision or by a safer method.
  int fallbacks = 0;
};

/// Estimates of an operator's extreme eigenvalues, which lie within its spectrum.
struct RitzValues {
  double lowest = 0;
  double highest = 0;
};

/// No method reached the tolerance. All ranks throw it together.
class NotConverged : public Error {
 public:
  using Error::Error;
};

struct Workspace;

/// Every rank makes every call. The vectors b and x are in double precision. A solve throws
/// `NotConverged` unless each column meets the tolerance, and an `InputError` if the vectors don't
/// suit the operator or a setting is out of range.
class Solver {
 public:
  /// `context` must outlive the solver.
  explicit Solver(const comm::Context& context);
  Solver(Solver&&) noexcept;
  Solver& operator=(Solver&&) noexcept;
  ~Solver();

  /// Solves (A + shift) x = b, where that matrix is Hermitian and positive definite. A solve that
  /// stalls goes on in the next higher precision.
  std::vector<Outcome> cg(LinearOperator& a, const VectorsView& b, const VectorsView& x,
                          const SolverSettings& settings = {}, double shift = 0);

  /// Solves A x = b for any regular A. A solve that stalls goes on in single precision, and then by
  /// CG on the normal equations; or in double precision, if the operator has no adjoint.
  std::vector<Outcome> bicgstab(LinearOperator& a, const VectorsView& b, const VectorsView& x,
                                const SolverSettings& settings = {});

  /// Solves (A + shifts[k]) x_k = b for one b, with a column of x for each shift, at the cost in
  /// products with A of the smallest shift (Jegerlehner, hep-lat/9612014). The common iterations
  /// run in single precision at least, and each column is then refined by `cg` as far as it needs.
  /// They count towards the smallest shift's outcome alone. No guess is taken.
  std::vector<Outcome> multi_shift_cg(LinearOperator& a, std::span<const double> shifts,
                                      const VectorsView& b, const VectorsView& x,
                                      const SolverSettings& settings = {});
  /// The Ritz values of A from the common iterations of the last `multi_shift_cg`. Both are 0 if it
  /// made none.
  [[nodiscard]] RitzValues ritz_values() const;

  /// Returns (x, y) for each column, which is the sum of conj(x) y over all ranks.
  std::vector<std::complex<double>> inner_products(const VectorsView& x, const VectorsView& y);
  /// Returns |x| for each column.
  std::vector<double> norms(const VectorsView& x);

  /// The most device memory that a solve allocates, for each column.
  static double bytes_per_column(const Space& space);

 private:
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace lockstep::krylov
