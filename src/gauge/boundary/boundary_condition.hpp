/// The interface of a boundary condition in time.
///
/// No code outside this folder tests which boundary a lattice has. Host code asks a
/// `BoundaryCondition`, and kernels read the `TimeSlices` that it makes.
#pragma once

#include <span>
#include <string>

#include "lockstep/gauge/configuration.hpp"

namespace lockstep::gauge {

/// How the lattice stops at one end in time.
enum class End : std::uint8_t { none, open, fixed };

/// What kernels need to know of a boundary condition, in global time coordinates. It is a value
/// and not a template argument, so that each kernel is compiled once for all boundaries.
struct TimeSlices {
  static constexpr int kNone = -1;
  /// The weight of a spatial loop that lies in an open end, before its factor cG.
  static constexpr double kEndWeight = 0.5;
  /// Without an orbifold, the weight of a rectangle with two links on a fixed end, before cG.
  static constexpr double kEndRectangleWeight = 1.5;

  int with_time_links;  ///< Time links leave the slices from 0 up to, but not including, this one.
  /// The end slices, where the lattice stops. A fixed last end is the slice after the stored ones.
  int first_end = kNone;
  int last_end = kNone;
  End first = End::none;
  End last = End::none;
  /// Whether a rectangle that would stick out of a fixed end is folded back onto its plaquette.
  bool is_orbifold = false;

  [[nodiscard]] LOCKSTEP_HD bool has_ends() const { return last != End::none; }
  [[nodiscard]] int fixed_ends() const {
    return static_cast<int>(first == End::fixed) + static_cast<int>(last == End::fixed);
  }
};

/// In each function, `extent` is the lattice's number of time slices.
class BoundaryCondition {
 public:
  virtual ~BoundaryCondition() = default;

  [[nodiscard]] virtual Boundary kind() const = 0;
  /// The word for the boundary in options, reports and run files.
  [[nodiscard]] virtual std::string name() const = 0;
  /// What follows a lattice's size in messages, such as ", open in time".
  [[nodiscard]] virtual std::string description() const = 0;

  /// Which links exist, and how the lattice ends.
  [[nodiscard]] virtual TimeSlices time_slices(int extent) const = 0;

  /// Whether a line of time links closes into a Polyakov loop.
  [[nodiscard]] bool has_polyakov_loop() const { return !time_slices(1).has_ends(); }
  /// Whether the topological charge is quantised, so that a chain can freeze in one sector. It
  /// flows in and out through an open end.
  [[nodiscard]] bool has_topological_sectors() const { return time_slices(1).first != End::open; }
  /// The number of ends whose links are fixed.
  [[nodiscard]] int fixed_ends() const { return time_slices(1).fixed_ends(); }
  /// The number of slices, with a fixed last end as one of them.
  [[nodiscard]] int slices(int extent) const { return extent + (fixed_ends() > 0 ? 1 : 0); }
  /// The slices at each end that measurements leave out, unless the user gives a margin.
  [[nodiscard]] int default_margin(int extent) const {
    return has_polyakov_loop() ? 0 : (slices(extent) + 1) / 4;
  }
};

/// All boundary conditions, with the periodic one first.
std::span<const BoundaryCondition* const> boundary_conditions();

/// Throws an `InputError` for a value that names no boundary.
const BoundaryCondition& boundary_condition(Boundary boundary);

inline const BoundaryCondition& boundary_of(const Geometry& geometry) {
  return boundary_condition(geometry.boundary);
}

}  // namespace lockstep::gauge
