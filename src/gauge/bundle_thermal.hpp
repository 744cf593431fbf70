/// The heatbath's draws for a bundle of links. The loops over lanes vectorise.
#pragma once

#include "gauge/bundle.hpp"
#include "gauge/thermal.hpp"

namespace lockstep::gauge {

template <class T>
using BundleDice = Dice<PerLane<T, std::uint64_t>>;

template <class T>
Dice<> lane_of(const BundleDice<T>& dice, int lane) {
  return {dice.stream, dice.link[lane], dice.step, dice.first_draw};
}

/// All lanes make the first attempt together. The few that it doesn't settle start again alone.
template <class T>
SU2<Simd<T>> thermal_su2(const Simd<T>& alpha, const BundleDice<T>& dice) {
  constexpr int kLanes = Simd<T>::kLanes;
  const std::array<T, kLanes> alphas = alpha.values();
  PerLane<T, T> d;
  PerLane<T, int> is_settled;
  LOCKSTEP_NO_UNROLL
  for (int lane = 0; lane < kLanes; ++lane) {
    const Attempt<T> first = kennedy_pendleton(alphas[lane], lane_of(dice, lane).words(1));
    d[lane] = first.distance;
    is_settled[lane] = first.is_rejected ? 0 : 1;
  }
  LOCKSTEP_NO_UNROLL
  for (int lane = 0; lane < kLanes; ++lane) {
    if (is_settled[lane] == 0 || alphas[lane] < kCrossover<T>) {
      d[lane] = thermal_distance(alphas[lane], lane_of(dice, lane));
    }
  }
  PerLane<T, SU2<T>> drawn;
  LOCKSTEP_NO_UNROLL
  for (int lane = 0; lane < kLanes; ++lane) {
    drawn[lane] = at_distance(d[lane], lane_of(dice, lane).words(0));
  }
  return interleaved(drawn);
}

template <class T>
U1<Simd<T>> thermal_u1(const Simd<T>& alpha, const BundleDice<T>& dice) {
  const auto alphas = alpha.values();
  PerLane<T, U1<T>> drawn;
  LOCKSTEP_NO_UNROLL
  for (int lane = 0; lane < Simd<T>::kLanes; ++lane) {
    drawn[lane] = thermal_u1(alphas[lane], lane_of(dice, lane));
  }
  return interleaved(drawn);
}

}  // namespace lockstep::gauge
