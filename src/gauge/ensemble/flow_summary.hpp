/// Turns the time slices of each flow into totals, means and scales.
#pragma once

#include <span>

#include "gauge/ensemble/records.hpp"
#include "gauge/lattice/counts.hpp"
#include "gauge/measure/flow_constants.hpp"
#include "lockstep/gauge/flow.hpp"

namespace lockstep::gauge {

/// A view of one configuration's flow, indexed by flow time, time slice and `SliceValue`. A point
/// is one of the flow times at which it was measured.
class FlowRecord {
 public:
  FlowRecord(const Theory& theory, int margin, std::span<const double> numbers)
      : slices_(slice_count(theory)), margin_(margin), numbers_(numbers) {}

  [[nodiscard]] std::size_t points() const { return numbers_.size() / (slices_ * kSliceValues); }

  /// The number of points before this flow ended. The later ones hold NaN.
  [[nodiscard]] std::size_t measured_points() const;
  [[nodiscard]] double total(std::size_t point, SliceValue value) const {
    return sum(point, value, 0);
  }
  /// The mean over the slices between the margins.
  [[nodiscard]] double bulk_energy(std::size_t point, SliceValue value = kCloverEnergy) const {
    return sum(point, value, margin_) / static_cast<double>(slices_ - 2 * margin_);
  }

  /// The clover's E on the middle slice, or the mean of the two in the middle.
  [[nodiscard]] double middle_energy(std::size_t point) const {
    return sum(point, kCloverEnergy, (slices_ - 1) / 2) / (slices_ % 2 == 0 ? 2 : 1);
  }

 private:
  [[nodiscard]] double sum(std::size_t point, SliceValue value, std::size_t margin) const;

  std::size_t slices_;
  std::size_t margin_;
  std::span<const double> numbers_;
};

/// The flows that enter an average, each cut to the flow times `t`.
struct FlowSamples : Samples {
  FlowSettings settings;  ///< The settings, with every default resolved.
  std::vector<double> t;
};

/// The flow time at which the flow's radius sqrt(8 t) is the shortest spatial extent.
double time_across(const Theory& theory);

/// The members of `FlowResult` that describe the coupling, for a theory that has one.
struct FlowCoupling {
  stats::Estimate coupling;
  double time;
  double norm;
  std::uint64_t charged = 0;  ///< The configurations that are left out for their charge.
};
FlowCoupling flow_coupling(const Theory& theory, const FlowSamples& samples);

/// Computes the curves and scales, and warns of doubtful ones.
FlowResult average_flows(const Theory& theory, const FlowSamples& samples, const io::Log& log);

}  // namespace lockstep::gauge
