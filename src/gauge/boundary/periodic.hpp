/// The periodic boundary condition, under which the lattice is a torus.
#pragma once

#include <string>

#include "gauge/boundary/boundary_condition.hpp"

namespace lockstep::gauge {

class PeriodicBoundary final : public BoundaryCondition {
 public:
  [[nodiscard]] Boundary kind() const override { return Boundary::periodic; }
  [[nodiscard]] std::string name() const override { return "periodic"; }
  [[nodiscard]] std::string description() const override { return ""; }
  [[nodiscard]] TimeSlices time_slices(int extent) const override {
    return {.with_time_links = extent};
  }
};

}  // namespace lockstep::gauge
