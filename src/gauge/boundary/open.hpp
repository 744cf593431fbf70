/// The open boundary condition of Luscher and Schaefer, arXiv:1206.2809. No time link leaves the
/// last slice, and the spatial loops of the first and last slices have half their usual weight.
#pragma once

#include <algorithm>
#include <string>

#include "gauge/boundary/boundary_condition.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {

class OpenBoundary final : public BoundaryCondition {
 public:
  [[nodiscard]] Boundary kind() const override { return Boundary::open; }
  [[nodiscard]] std::string name() const override { return "open"; }
  [[nodiscard]] std::string nersc_name() const override { return "OPEN"; }
  [[nodiscard]] std::string description() const override { return ", open in time"; }

  void require_extent(int extent) const override {
    if (extent < kMinExtent) {
      throw InputError("an open boundary needs at least two time slices");
    }
  }
  [[nodiscard]] TimeSlices time_slices(int extent) const override {
    return {.with_time_links = extent - 1, .first_end = 0, .last_end = extent - 1};
  }
  [[nodiscard]] int starting_slices(int extent, int steps) const override {
    return std::max(0, extent - steps);
  }
  [[nodiscard]] double spatial_weight_sum(int extent) const override {
    return extent - 2 + 2 * TimeSlices::kEndWeight;
  }

  [[nodiscard]] bool has_polyakov_loop() const override { return false; }
  /// Topological charge flows in and out through the ends.
  [[nodiscard]] bool has_topological_sectors() const override { return false; }
  /// The margin is a quarter of the lattice.
  [[nodiscard]] int default_flow_margin(int extent) const override { return (extent + 1) / 4; }

  [[nodiscard]] bool matches(const BoundaryEvidence& links) const override {
    return links.extent >= kMinExtent && !links.has_last_time_links;
  }
  [[nodiscard]] std::string signature() const override {
    return "the last slice's time links are zero";
  }

 private:
  static constexpr int kMinExtent = 2;
};

}  // namespace lockstep::gauge
