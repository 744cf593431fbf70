/// The heatbath's sampling for a link in each vector lane. The compiler vectorises the loops over
/// lanes.
#pragma once

#include "gauge/simd/simd_sites.hpp"
#include "gauge/update/heatbath_sampling.hpp"

namespace lockstep::gauge {

template <class T>
using SimdLinkRandom = LinkRandom<PerLane<T, std::uint64_t>>;

template <class T>
LinkRandom<> lane_of(const SimdLinkRandom<T>& rng, int lane) {
  return {rng.stream, rng.link[lane], rng.step, rng.first_draw};
}

/// All lanes make the first Kennedy-Pendleton proposal together. The few lanes that reject it, or
/// need Creutz's method, start again one by one.
template <class T>
SU2<Simd<T>> sample_su2(const Simd<T>& alpha, const SimdLinkRandom<T>& rng) {
  constexpr int kLanes = Simd<T>::kLanes;
  const std::array<T, kLanes> alphas = alpha.values();
  PerLane<T, T> d;
  PerLane<T, int> is_settled;
  LOCKSTEP_NO_UNROLL
  for (int lane = 0; lane < kLanes; ++lane) {
    const Proposal<T> first = kennedy_pendleton(alphas[lane], lane_of(rng, lane).words(1));
    d[lane] = first.distance;
    is_settled[lane] = first.is_rejected ? 0 : 1;
  }
  LOCKSTEP_NO_UNROLL
  for (int lane = 0; lane < kLanes; ++lane) {
    if (is_settled[lane] == 0 || alphas[lane] < kCrossover<T>) {
      d[lane] = sample_distance(alphas[lane], lane_of(rng, lane));
    }
  }
  PerLane<T, SU2<T>> drawn;
  LOCKSTEP_NO_UNROLL
  for (int lane = 0; lane < kLanes; ++lane) {
    drawn[lane] = su2_at_distance(d[lane], lane_of(rng, lane).words(0));
  }
  return interleaved(drawn);
}

template <class T>
U1<Simd<T>> sample_u1(const Simd<T>& alpha, const SimdLinkRandom<T>& rng) {
  const auto alphas = alpha.values();
  PerLane<T, U1<T>> drawn;
  LOCKSTEP_NO_UNROLL
  for (int lane = 0; lane < Simd<T>::kLanes; ++lane) {
    drawn[lane] = sample_u1(alphas[lane], lane_of(rng, lane));
  }
  return interleaved(drawn);
}

}  // namespace lockstep::gauge
