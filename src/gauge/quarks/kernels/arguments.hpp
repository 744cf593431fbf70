/// The arguments of the quarks' kernels other than the `DiracPass`. None depends on the group, so
/// the code that fills them is compiled once.
#pragma once

#include "gauge/quarks/kernels/dirac_pass.hpp"
#include "lockstep/gauge/field.hpp"
#include "lockstep/random/stream.hpp"

namespace lockstep::gauge {

/// A field in each `krylov::Precision`.
using EachPrecision = std::array<VectorsView, 3>;

/// The sites of one parity, and the gauge field, in double precision and with the clover's halo.
struct ParitySites {
  Box box;
  Checkerboard board;
  Parity parity;
  void* links;
};

/// The constants of the site-diagonal part of D, which is
///   1 - clover sum over mu < nu of gamma_mu gamma_nu F_mu_nu + i twist gamma_5.
struct DiagonalCouplings {
  double clover = 0;    ///< kappa csw
  double twist = 0;     ///< 2 kappa mu
  double boundary = 0;  ///< What is added on the slices next to an open boundary's ends.
};

struct CloverArguments {
  DiagonalCouplings couplings;
  VectorsView term;
  EachPrecision inverse;
};

/// The sums of the clover kernel: log |det|, and the number of blocks that are singular.
inline constexpr int kCloverSums = 2;

enum class SpinorFill : std::uint8_t {
  gaussian,  ///< Complex normal numbers with <|z|^2> = 1.
  point,     ///< Column s is 1 in spin s of one colour, at one site,
  wall       ///< or on all the sites of its time slice.
};

struct FillArguments {
  VectorsView out;
  SpinorFill kind = SpinorFill::gaussian;
  random::Stream stream{0, ""};
  std::uint64_t step = 0;
  Coords point{};  ///< In global coordinates.
  int colour = 0;
};

/// The correlators, in the order in which a time slice's sums and a file's record hold them.
enum Channel : std::uint8_t { kPion, kAxial, kRhoX, kRhoY, kRhoZ, kChannels };

/// The number of planes through a site.
inline constexpr int kPlanes = kDirections * (kDirections - 1) / 2;

/// The number of the plane of two different directions, in either order.
LOCKSTEP_HD int plane_number(int mu, int nu) {
  const int high = mu > nu ? mu : nu;
  return high * (high - 1) / 2 + mu + nu - high;
}

/// The fields in which the quarks' force gathers. Both have the links' layout.
struct ForceFields {
  void* hopping;  ///< An element of the algebra on each link.
  /// An anti-Hermitian matrix Lambda for each site and plane, or null without a clover term. The
  /// force is the derivative of the sum of Re tr(Q Lambda), at fixed Lambda.
  void* insertions;
};

/// Adds `weight` Re (other, dH in), for the links that leave the sites of `other`.
struct HopForceArguments {
  Hop hop;
  VectorsView other;
  double weight;
  ForceFields fields;
  bool starts;  ///< Whether it overwrites what the field held.
};

/// Adds `weight` Re tr(dA W) to the force, with A's factor kappa csw in the weight. W is
/// `right` adjoint(`left`); or, without those, the Hermitian part of `inverse`.
struct InsertionArguments {
  VectorsView left;
  VectorsView right;
  VectorsView inverse;
  double weight;
  ForceFields fields;
  bool starts;  ///< Whether it overwrites what the field held.
};

/// Adds `time` times the force to the momenta of a phase space.
struct QuarkKickArguments {
  ForceFields fields;
  double time;
  void* momenta;
  Layout layout;
  Precision precision;
};

}  // namespace lockstep::gauge
