/// Periodic boxes, and the settings that only a periodic system has.
#pragma once

#include <array>
#include <cstdint>

namespace lockstep::md {

/// The longest edge of a box, in nm.
inline constexpr double kMaxBoxEdge = 200;

/// The vectors a, b and c of a periodic box, in nm. As in OpenMM, a lies along x and b in the xy
/// plane, and no vector leans by more than half of an earlier one. All zeros stand for no box.
struct Box {
  std::array<std::array<double, 3>, 3> vectors{};

  [[nodiscard]] bool exists() const { return vectors != Box().vectors; }

  /// Returns the box's extent along x, y or z, which is that component of a, b or c.
  [[nodiscard]] double height(int axis) const { return vectors.at(axis).at(axis); }

  [[nodiscard]] double volume() const { return height(0) * height(1) * height(2); }

  bool operator==(const Box&) const = default;
};

/// A box as crystallographers state it.
struct UnitCell {
  std::array<double, 3> lengths;             ///< The lengths of a, b and c, in nm.
  std::array<double, 3> angles{90, 90, 90};  ///< Alpha, beta and gamma, in degrees.
};

/// Returns the box of a cell's lattice. Throws an `InputError` if the cell has no volume.
Box box_of(const UnitCell& cell);

UnitCell unit_cell_of(const Box& box);

/// The parameters of smooth particle-mesh Ewald, with B-splines of order 5.
struct Ewald {
  /// The splitting parameter, in 1/nm. With 0, Coulomb's law has a reaction field instead.
  double alpha = 0;
  std::array<int, 3> grid{};  ///< The mesh points along a, b and c.
};

/// Chooses alpha and the grid for a relative error of the forces, by OpenMM's formulas. An edge of
/// over 64 points is rounded up to a length with small prime factors.
Ewald ewald_for(const Box& box, double cutoff, double tolerance);

/// An isotropic Monte Carlo barostat, which works at the thermostat's temperature.
struct Barostat {
  double pressure = 1;      ///< The unit is bar.
  std::uint64_t every = 0;  ///< The steps between trial moves, or 0 for no barostat.
};

}  // namespace lockstep::md
