/// The gauge group, and a lattice's dimensions, boundary condition and twist.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "lockstep/comm/layout.hpp"

namespace lockstep::gauge {

/// The gauge group. Each value is the size N of the group's N x N matrices. The CMake option
/// LOCKSTEP_SU_N says which of the groups beyond SU(3) a build has.
enum class Group : std::uint8_t { u1 = 1, su2, su3, su4, su5, su6, su7, su8 };

/// The number of colours N.
constexpr int colours(Group group) { return static_cast<int>(group); }

inline constexpr int kMaxColours = colours(Group::su8);

/// The group's name, such as "su3".
inline std::string to_string(Group group) {
  return (group == Group::u1 ? "u" : "su") + std::to_string(colours(group));
}

/// The boundary condition in time. Space is periodic, up to a twist.
///
/// An end of the Schrodinger functional (SF) has fixed spatial links. A lattice of extent T then
/// has T layers of time links, and stores the slices 0 to T - 1: the `Background` gives slice T.
enum class Boundary : std::uint8_t {
  periodic,
  open,  ///< No time link leaves the last slice, and spatial loops on both end slices count half.
  sf,    ///< Both ends are fixed, with the rectangles of Aoki, Frezzotti and Weisz's choice B.
  sf_orbifold,  ///< Both ends are fixed, with openQCD's rectangles.
  open_sf       ///< The first end is open, and the last is fixed as in `sf_orbifold`.
};

/// The boundary's name, such as "open".
std::string to_string(Boundary boundary);

/// 't Hooft's twist. In each plane mu < nu, the plaquettes at x_mu = x_nu = 0 are multiplied by
/// exp(2 pi i n / N).
struct Twist {
  /// Each plane's n.
  int xy = 0;
  int xz = 0;
  int xt = 0;
  int yz = 0;
  int yt = 0;
  int zt = 0;

  /// The antisymmetric tensor n[mu][nu].
  [[nodiscard]] constexpr std::array<comm::Coords, comm::kAxes> tensor() const {
    return {{{0, xy, xz, xt}, {-xy, 0, yz, yt}, {-xz, -yz, 0, zt}, {-xt, -yt, -zt, 0}}};
  }

  bool operator==(const Twist&) const = default;
};

/// The twist as `--twist` takes it, such as "xy=1,zt=2" or "none".
std::string to_string(const Twist& twist);

/// The angles phi of the SF's fixed links, which are diag exp(i phi / L) along an extent L.
struct Background {
  enum class Kind : std::uint8_t {
    /// The family with the parameters eta and nu, by which the SF coupling is defined. It exists
    /// for SU(2) and SU(3), and for larger groups this kind means `zero`.
    standard,
    zero,
    given
  };

  Kind kind = Kind::standard;
  /// For `Kind::given`, the first N - 1 angles of each fixed end in turn, and their number. An
  /// end's last angle makes their sum zero.
  std::array<double, std::size_t{2} * (kMaxColours - 1)> angles{};
  int count = 0;

  bool operator==(const Background&) const = default;
};

/// Says which of a site's four links exist, and how the lattice closes or ends. Zero matrices stand
/// in for the links that don't exist.
struct Geometry {
  /// A lattice of three dimensions has no z axis, and one of two has no y axis either. The extent
  /// along such an axis is 1.
  int dimensions = comm::kAxes;
  Boundary boundary = Boundary::periodic;
  Twist twist;
  Background background;
  /// The parameters of the standard background. An empty eta is 0 for SU(3), and pi / 4 for SU(2).
  std::optional<double> eta;
  double nu = 0;

  bool operator==(const Geometry&) const = default;
};

}  // namespace lockstep::gauge
