/// The Wilson-clover operator D = A - kappa H of one quark mass, on the device.
#pragma once

#include <map>

#include "gauge/quarks/quark_lattice.hpp"

namespace lockstep::gauge {

/// The operator's pieces, from which even_odd.hpp and the forces compose their passes. Every rank
/// makes every call.
class Dirac {
 public:
  /// `lattice` must outlive the operator, which is of no use before the first `update`.
  Dirac(QuarkLattice& lattice, const QuarkAction& action);

  /// Recomputes the clover term for the lattice's links. Throws `ExceptionalField` if it is
  /// singular.
  void update();

  [[nodiscard]] QuarkLattice& lattice() const { return *lattice_; }
  [[nodiscard]] const QuarkAction& action() const { return action_; }
  /// The sum of log |det A| over the sites of each parity.
  [[nodiscard]] const std::array<double, 2>& log_det() const { return log_det_; }

  [[nodiscard]] Hop hop(const VectorsView& in, Dagger dagger = Dagger::no) const;
  /// Whether A is the unit matrix.
  [[nodiscard]] bool is_plain_wilson() const { return terms_.empty() && couplings_.twist == 0; }
  /// The inverse of A on one parity, or its adjoint, for vectors like `like`.
  [[nodiscard]] Diagonal inverse(Parity parity, const VectorsView& like,
                                 Dagger dagger = Dagger::no) const;
  /// Vectors of the precision and columns of `like`, which the next call for that `slot` reuses.
  VectorsView scratch(int slot, const VectorsView& like);

  /// Queues out = D in.
  void apply(const QuarkField& in, const QuarkField& out);

 private:
  QuarkLattice* lattice_;
  QuarkAction action_;
  DiagonalCouplings couplings_;
  /// A and its inverse on each parity. Both are empty if A is the same at every site.
  std::vector<krylov::Vectors> terms_;
  std::vector<std::vector<krylov::Vectors>> inverses_;
  reduce::Sums sums_;
  std::array<double, 2> log_det_{};
  std::map<std::pair<int, krylov::Precision>, krylov::Vectors> scratch_;
};

}  // namespace lockstep::gauge
