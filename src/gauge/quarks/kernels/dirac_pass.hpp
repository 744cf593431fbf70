/// The arguments of the one kernel from which every product with a Dirac operator is composed.
#pragma once

#include <array>
#include <cstddef>

#include "gauge/quarks/kernels/checkerboard.hpp"
#include "lockstep/krylov/operator.hpp"

namespace lockstep::gauge {

using krylov::VectorsView;

/// Chooses between an operator and its adjoint, by the sign of gamma_mu in the hopping term.
enum class Dagger : std::int8_t { no = 1, yes = -1 };

/// The column of `StageGeometry::links` with the link along mu, to the side +1 or -1.
LOCKSTEP_HD int link_column(int mu, int side) { return mu / 2 + (side > 0 ? 0 : 2); }

/// The cells of a spin-projected spinor in a message. In 16 bits its scale follows them.
constexpr int face_cells(krylov::Precision precision, int colours) {
  constexpr int kFixedCells = 8;
  return precision == krylov::Precision::fixed16 ? kFixedCells : 4 * colours;
}

/// The messages of one stage, which is some of the box's time slices. Places count half spinors.
struct FaceBuffers {
  std::byte* incoming = nullptr;
  std::byte* outgoing = nullptr;
  std::array<Site, kFaces> first_incoming{};
  std::array<Site, kFaces> first_outgoing{};
  std::array<Site, kDirections> column_places{};
  exec::Region region;
  exec::Stream stream = exec::Stream::compute;  ///< Where the stage's passes are queued.

  /// The place of a site within a face, for one column.
  [[nodiscard]] LOCKSTEP_HD Site place(const Checkerboard& board, const QuarkSite& s, int mu,
                                       int column) const {
    const int slice = s.x[kTime] - region.first;
    return column * column_places[mu] +
           board.face_index(s, mu, slice - (slice >= region.first_run ? region.gap : 0));
  }
};

/// The product of the hopping term H, or of its adjoint, with a field of the other parity.
struct Hop {
  VectorsView in;
  Dagger dagger = Dagger::no;
  /// The factor of a hop in time, and of one between the lattice's last slice and its first.
  float time_weight = 1;
  float boundary_weight = 1;
};

/// A matrix that is local to a site and commutes with gamma_5, such as the clover term or its
/// inverse. It is X + i Y, where X and Y are Hermitian.
struct Diagonal {
  /// The chiral blocks of X, and in a second column those of Y unless that is zero. If there is no
  /// such field, then X is `real`, and Y is `imaginary` times gamma_5.
  VectorsView blocks;
  double real = 1;
  double imaginary = 0;
  Dagger dagger = Dagger::no;
};

/// For the sites of one parity, the kernel computes y = base + factor inner(H in), and stores y in
/// `out` and outer(y) in `second`. Any of the four fields may be left out.
struct DiracPass {
  Parity parity = kEven;
  Hop hop;
  Diagonal inner;
  double factor = 1;
  VectorsView base;
  VectorsView out;
  Diagonal outer;
  VectorsView second;

  /// Whether the last field that is stored, or else `base`, is spin-projected into the outgoing
  /// faces for the next pass, whose hop is that of `next`.
  bool sends = false;
  Dagger next = Dagger::no;

  /// The products of y, as the operator's output, with `base` as its input.
  krylov::ProductSums products;
  /// If the step has lengths, then y is taken for A p, and the pass ends a step of CG on `out`.
  krylov::CgStep step;
  krylov::ActiveColumns active;

  /// The field that gives the pass its precision and its columns.
  [[nodiscard]] const VectorsView& shape() const { return hop.in.exists() ? hop.in : base; }
  [[nodiscard]] LOCKSTEP_HD bool only_sends() const { return !out.exists() && !second.exists(); }
};

/// What the kernels of one stage need of the lattice.
struct StageGeometry {
  Checkerboard board;
  /// All eight links that lead from each site of the parity that is computed: U_mu(x), and
  /// adjoint(U_mu(x - mu)). So the links need no halo, and come from memory in a stream. Each
  /// `link_column` holds two of them.
  VectorsView links;
  FaceBuffers faces;
};

}  // namespace lockstep::gauge
