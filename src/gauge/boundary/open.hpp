/// The open boundary condition of Luscher and Schaefer, arXiv:1206.2809. No time link leaves the
/// last slice, and the spatial loops of the first and last slices have half their usual weight.
#pragma once

#include <string>

#include "gauge/boundary/boundary_condition.hpp"

namespace lockstep::gauge {

class OpenBoundary final : public BoundaryCondition {
 public:
  [[nodiscard]] Boundary kind() const override { return Boundary::open; }
  [[nodiscard]] std::string name() const override { return "open"; }
  [[nodiscard]] std::string description() const override { return ", open in time"; }
  [[nodiscard]] TimeSlices time_slices(int extent) const override {
    return {extent - 1, 0, extent - 1, End::open, End::open};
  }
};

}  // namespace lockstep::gauge
