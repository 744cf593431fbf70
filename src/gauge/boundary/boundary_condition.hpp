/// The interface of a boundary condition in time. Space is always periodic.
///
/// No code outside this folder tests which boundary a lattice has. Host code asks a
/// `BoundaryCondition`, and kernels read the `TimeSlices` that it makes.
#pragma once

#include <span>
#include <string>

#include "lockstep/gauge/configuration.hpp"

namespace lockstep::gauge {

/// What kernels need to know of a boundary condition, in global time coordinates. It is a value
/// and not a template argument, so that each kernel is compiled once for all boundaries.
struct TimeSlices {
  static constexpr int kNone = -1;
  /// The weight in the action of a spatial loop that lies in an end slice.
  static constexpr double kEndWeight = 0.5;

  int with_time_links;  ///< Time links leave the slices from 0 up to, but not including, this one.
  int first_end = kNone;  ///< The end slices, where the lattice stops.
  int last_end = kNone;

  [[nodiscard]] bool has_ends() const { return first_end != kNone || last_end != kNone; }
};

/// What a configuration's links show about its boundary, which most file formats don't state.
struct BoundaryEvidence {
  int extent;                ///< The number of time slices.
  bool has_last_time_links;  ///< Whether any time link on the last slice is not zero.
};

/// In each function, `extent` is the lattice's number of time slices.
class BoundaryCondition {
 public:
  virtual ~BoundaryCondition() = default;

  [[nodiscard]] virtual Boundary kind() const = 0;
  /// The word for the boundary in options, reports and run files.
  [[nodiscard]] virtual std::string name() const = 0;
  /// The value of BOUNDARY_4 in a NERSC header.
  [[nodiscard]] virtual std::string nersc_name() const = 0;
  /// What follows a lattice's size in messages, such as ", open in time".
  [[nodiscard]] virtual std::string description() const = 0;

  /// Throws an `InputError` if the lattice is too short for this boundary.
  virtual void require_extent(int extent) const = 0;
  /// Which links exist, and which slices have reduced weights.
  [[nodiscard]] virtual TimeSlices time_slices(int extent) const = 0;
  /// The number of slices on which a loop can start that is `steps` long in time.
  [[nodiscard]] virtual int starting_slices(int extent, int steps) const = 0;
  /// The sum over the slices of a spatial loop's weight in the action.
  [[nodiscard]] virtual double spatial_weight_sum(int extent) const = 0;

  /// Whether a line of time links closes into a Polyakov loop.
  [[nodiscard]] virtual bool has_polyakov_loop() const = 0;
  /// Whether the topological charge is quantised, so that a chain can freeze in one sector.
  [[nodiscard]] virtual bool has_topological_sectors() const = 0;
  /// The slices at each end that t0 and w0 leave out, unless the user gives a margin.
  [[nodiscard]] virtual int default_flow_margin(int extent) const = 0;

  /// Whether a configuration's links are those of this boundary.
  [[nodiscard]] virtual bool matches(const BoundaryEvidence& links) const = 0;
  /// What `matches` looks for, as a clause for messages.
  [[nodiscard]] virtual std::string signature() const = 0;
};

/// All boundary conditions, with the periodic one first.
std::span<const BoundaryCondition* const> boundary_conditions();

/// Throws an `InputError` for a value that names no boundary.
const BoundaryCondition& boundary_condition(Boundary boundary);

inline const BoundaryCondition& boundary_of(const Geometry& geometry) {
  return boundary_condition(geometry.boundary);
}

/// The last boundary of the list that matches a configuration's links.
Boundary detect_boundary(const BoundaryEvidence& links);

}  // namespace lockstep::gauge
