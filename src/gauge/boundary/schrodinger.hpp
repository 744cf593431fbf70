/// The boundary conditions of the Schrodinger functional (Luscher et al., hep-lat/9207009), whose
/// ends have fixed spatial links. The two kinds differ only in the rectangles at those ends.
#pragma once

#include <string>

#include "gauge/boundary/boundary_condition.hpp"

namespace lockstep::gauge {

/// Choice B of Aoki, Frezzotti and Weisz, hep-lat/9808007, as in LatticeGPU.jl.
class SfBoundary final : public BoundaryCondition {
 public:
  [[nodiscard]] Boundary kind() const override { return Boundary::sf; }
  [[nodiscard]] std::string name() const override { return "sf"; }
  [[nodiscard]] std::string description() const override { return ", SF in time"; }
  [[nodiscard]] TimeSlices time_slices(int extent) const override {
    return {extent, 0, extent, End::fixed, End::fixed};
  }
};

/// openQCD's boundary type 1.
class OrbifoldBoundary final : public BoundaryCondition {
 public:
  [[nodiscard]] Boundary kind() const override { return Boundary::sf_orbifold; }
  [[nodiscard]] std::string name() const override { return "sf-orbifold"; }
  [[nodiscard]] std::string description() const override { return ", orbifold SF in time"; }
  [[nodiscard]] TimeSlices time_slices(int extent) const override {
    return {extent, 0, extent, End::fixed, End::fixed, true};
  }
};

/// openQCD's boundary type 2 (Luscher, arXiv:1404.5930).
class OpenSfBoundary final : public BoundaryCondition {
 public:
  [[nodiscard]] Boundary kind() const override { return Boundary::open_sf; }
  [[nodiscard]] std::string name() const override { return "open-sf"; }
  [[nodiscard]] std::string description() const override { return ", open-SF in time"; }
  [[nodiscard]] TimeSlices time_slices(int extent) const override {
    return {extent, 0, extent, End::open, End::fixed, true};
  }
};

}  // namespace lockstep::gauge
