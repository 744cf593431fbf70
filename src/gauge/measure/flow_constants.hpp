/// The constants that the flow's engine shares with the host code that sizes and reads its arrays.
#pragma once

#include <cstdint>

namespace lockstep::gauge {

/// The stages of a Runge-Kutta step.
inline constexpr int kFlowStages = 3;

/// The members of `FlowSlice`, in the order in which sums and records hold them.
enum SliceValue : std::uint8_t { kPlaquetteEnergy, kCloverEnergy, kCharge, kSliceValues };

}  // namespace lockstep::gauge
