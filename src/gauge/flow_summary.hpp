/// From each flow's time slices to totals, means and scales.
#pragma once

#include <span>

#include "lockstep/gauge/flow.hpp"

namespace lockstep::gauge {

/// The members of `FlowSlice`, as a record lists them.
enum SliceValue : std::uint8_t { kPlaquetteEnergy, kCloverEnergy, kCharge, kSliceValues };

/// One configuration's numbers: [t, time slice, `SliceValue`].
class FlowRecord {
 public:
  FlowRecord(const Theory& theory, int margin, std::span<const double> numbers)
      : slices_(theory.size[comm::kTime]), margin_(margin), numbers_(numbers) {}

  [[nodiscard]] std::size_t points() const { return numbers_.size() / (slices_ * kSliceValues); }

  /// Those before the flow's own end.
  [[nodiscard]] std::size_t measured_points() const;
  [[nodiscard]] double total(std::size_t point, SliceValue value) const {
    return sum(point, value, 0);
  }
  /// The mean over the slices between the margins.
  [[nodiscard]] double bulk_energy(std::size_t point, SliceValue value = kCloverEnergy) const {
    return sum(point, value, margin_) / static_cast<double>(slices_ - 2 * margin_);
  }

 private:
  [[nodiscard]] double sum(std::size_t point, SliceValue value, std::size_t margin) const;

  std::size_t slices_;
  std::size_t margin_;
  std::span<const double> numbers_;
};

/// Fills in a result that has its settings and times.
void summarise_flow(const Theory& theory, std::span<const double> records, FlowResult& result);

}  // namespace lockstep::gauge
