/// A gauge group on a lattice, and its action.
#pragma once

#include <array>
#include <optional>

#include "lockstep/gauge/configuration.hpp"
#include "lockstep/io/setting.hpp"

namespace lockstep::gauge {

/// The plaquettes' weight c0 in the Wilson, tree-level Symanzik, Iwasaki and DBW2 actions.
inline constexpr double kWilson = 1;
inline constexpr double kSymanzik = 5.0 / 3;
inline constexpr double kIwasaki = 3.648;
inline constexpr double kDbw2 = 12.2536;

struct TheorySettings;

/// S = beta * sum of [c0 (1 - Re tr P / N) over plaquettes + c1 (1 - Re tr R / N) over rectangles].
struct Theory {
  Group group = Group::su3;
  comm::Coords size{8, 8, 8, 8};
  double beta = 6;
  double c0 = kWilson;
  Geometry geometry;
  /// The boundary improvement coefficient cG of the first end in time, and of the last.
  std::array<double, 2> cg{1, 1};

  [[nodiscard]] double c1() const { return (1 - c0) / 8; }
  /// The number of real momentum components on the lattice.
  [[nodiscard]] double degrees_of_freedom() const;
  /// Converts to settings in which every member counts as given.
  operator TheorySettings() const;  // NOLINT(google-explicit-constructor)
};

/// A theory as a run is asked for it: a start file or a run file supplies what is left out.
struct TheorySettings {
  struct GeometrySettings {
    int dimensions = comm::kAxes;  ///< It counts as given if `size` is.
    io::Setting<Boundary> boundary = io::Default(Geometry().boundary);
    io::Setting<Twist> twist;
    io::Setting<Background> background;
    io::Setting<std::optional<double>> eta;
    io::Setting<double> nu;
  };

  io::Setting<Group> group = io::Default(Theory().group);
  io::Setting<comm::Coords> size = io::Default(Theory().size);
  io::Setting<double> beta = io::Default(Theory().beta);
  io::Setting<double> c0 = io::Default(Theory().c0);
  GeometrySettings geometry;
  io::Setting<std::array<double, 2>> cg = io::Default(Theory().cg);

  // NOLINTNEXTLINE(google-explicit-constructor)
  operator Theory() const {
    const auto& [dimensions, boundary, twist, background, eta, nu] = geometry;
    return {group, size, beta, c0, {dimensions, boundary, twist, background, *eta, nu}, cg};
  }
};

inline Theory::operator TheorySettings() const {
  const auto& [dimensions, boundary, twist, background, eta, nu] = geometry;
  return {group, size, beta, c0, {dimensions, boundary, twist, background, eta, nu}, cg};
}

/// The theory with a configuration's group, size and geometry, and the default action.
Theory theory_of(const Configuration& configuration);

/// Describes a theory without its action, as in "su3 on 8x8x8x16, open in time" or "u1 on 32x32".
std::string describe_lattice(const Theory& theory);

}  // namespace lockstep::gauge
