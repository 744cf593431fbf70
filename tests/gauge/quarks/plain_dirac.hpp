/// A plain serial Dirac operator that shares no code with the product: full gamma matrices, and
/// plaquettes walked link by link.
#pragma once

#include <utility>

#include "gauge/reference.hpp"

namespace lockstep::test::reference {

/// A field on the whole lattice. The indices, slowest first, are site, spin and colour.
using Spinors = std::vector<Complex>;

struct Quarks {
  double kappa;
  double csw = 0;
  double twisted_mass = 0;
  double time_sign = -1;
  double cf = 1;
};

class PlainDirac {
 public:
  PlainDirac(Lattice lattice, const Quarks& quarks)
      : lattice_(std::move(lattice)), n_(lattice_.colours()), quarks_(quarks) {}

  /// Normal numbers, with zeros where quarks vanish.
  [[nodiscard]] Spinors random(unsigned seed) const;
  [[nodiscard]] Spinors apply(const Spinors& psi) const;
  /// (1 + weight Laplacian) psi, with the covariant Laplacian of space.
  [[nodiscard]] Spinors smear(const Spinors& psi, double weight) const;
  /// The sum of log |det A| over the sites of a parity.
  [[nodiscard]] double log_det_diagonal(int parity) const;
  /// log |det D| of a periodic lattice, from the dense matrix.
  [[nodiscard]] double log_det() const;

 private:
  /// A square matrix, by rows.
  using Dense = std::vector<Complex>;

  [[nodiscard]] Dense diagonal(int site) const;
  /// The block of D between a site and its neighbour.
  [[nodiscard]] Dense hop(int site, int step) const;

  Lattice lattice_;
  int n_;
  Quarks quarks_;
};

}  // namespace lockstep::test::reference
