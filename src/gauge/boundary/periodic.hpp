/// The periodic boundary condition, under which the lattice is a torus.
#pragma once

#include <string>

#include "gauge/boundary/boundary_condition.hpp"

namespace lockstep::gauge {

class PeriodicBoundary final : public BoundaryCondition {
 public:
  [[nodiscard]] Boundary kind() const override { return Boundary::periodic; }
  [[nodiscard]] std::string name() const override { return "periodic"; }
  [[nodiscard]] std::string nersc_name() const override { return "PERIODIC"; }
  [[nodiscard]] std::string description() const override { return ""; }

  /// A torus may have any extent, even 1.
  void require_extent(int /*extent*/) const override {}
  [[nodiscard]] TimeSlices time_slices(int extent) const override {
    return {.with_time_links = extent};
  }
  [[nodiscard]] int starting_slices(int extent, int /*steps*/) const override { return extent; }
  [[nodiscard]] double spatial_weight_sum(int extent) const override { return extent; }

  [[nodiscard]] bool has_polyakov_loop() const override { return true; }
  [[nodiscard]] bool has_topological_sectors() const override { return true; }
  [[nodiscard]] int default_flow_margin(int /*extent*/) const override { return 0; }

  /// Periodic links obey no constraint, so they are what a file holds if nothing else matches.
  [[nodiscard]] bool matches(const BoundaryEvidence& /*links*/) const override { return true; }
  [[nodiscard]] std::string signature() const override { return "the links are unconstrained"; }
};

}  // namespace lockstep::gauge
