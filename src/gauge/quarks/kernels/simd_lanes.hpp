/// Runs the quarks' formulas with a site in each lane of an AVX2 register. The functions here
/// overload those that krylov/blocks.hpp has for one site.
///
/// Each lane has addresses of its own, so fields keep the GPU's layout. The words of the lanes are
/// transposed as they are loaded, before any 16-bit number is converted.
#pragma once

#include "exec/simd.hpp"
#include "gauge/quarks/kernels/checkerboard.hpp"
#include "lockstep/krylov/blocks.hpp"

namespace lockstep::exec {
namespace avx2 {

#define LOCKSTEP_AVX2 [[gnu::target("avx2,fma")]] inline

/// The inverses of `transpose`.
LOCKSTEP_AVX2 void scatter(const std::array<double*, 4>& lanes, int offset,
                           const std::array<Simd<double>, 2>& cells) {
  _mm256_storeu2_m128d(lanes[2] + offset, lanes[0] + offset,
                       _mm256_unpacklo_pd(cells[0].lanes, cells[1].lanes));
  _mm256_storeu2_m128d(lanes[3] + offset, lanes[1] + offset,
                       _mm256_unpackhi_pd(cells[0].lanes, cells[1].lanes));
}

LOCKSTEP_AVX2 void scatter(const std::array<float*, 8>& lanes, int offset,
                           const std::array<Simd<float>, 4>& cells) {
  constexpr int kLowPairs = 0x44;
  constexpr int kHighPairs = 0xee;
  const __m256 a = _mm256_unpacklo_ps(cells[0].lanes, cells[1].lanes);
  const __m256 b = _mm256_unpacklo_ps(cells[2].lanes, cells[3].lanes);
  const __m256 c = _mm256_unpackhi_ps(cells[0].lanes, cells[1].lanes);
  const __m256 d = _mm256_unpackhi_ps(cells[2].lanes, cells[3].lanes);
  _mm256_storeu2_m128(lanes[4] + offset, lanes[0] + offset, _mm256_shuffle_ps(a, b, kLowPairs));
  _mm256_storeu2_m128(lanes[5] + offset, lanes[1] + offset, _mm256_shuffle_ps(a, b, kHighPairs));
  _mm256_storeu2_m128(lanes[6] + offset, lanes[2] + offset, _mm256_shuffle_ps(c, d, kLowPairs));
  _mm256_storeu2_m128(lanes[7] + offset, lanes[3] + offset, _mm256_shuffle_ps(c, d, kHighPairs));
}

LOCKSTEP_AVX2 void split_halves(const __m256& cell, __m256& low, __m256& high) {
  constexpr int kHighHalves = 0xaa;
  const __m256i bits = _mm256_castps_si256(cell);
  const __m256i exponent = _mm256_set1_epi32(krylov::kFixedExponent);
  low = _mm256_castsi256_ps(_mm256_blend_epi16(bits, exponent, kHighHalves));
  high = _mm256_castsi256_ps(_mm256_or_si256(_mm256_srli_epi32(bits, 16), exponent));
}

LOCKSTEP_AVX2 void join_halves(__m256& low, const __m256& high) {
  constexpr int kHighHalves = 0xaa;
  low = _mm256_castsi256_ps(_mm256_blend_epi16(
      _mm256_castps_si256(low), _mm256_slli_epi32(_mm256_castps_si256(high), 16), kHighHalves));
}

LOCKSTEP_AVX2 void raise_to_magnitude(__m256& largest, const __m256& x) {
  const __m256 magnitude = _mm256_andnot_ps(_mm256_set1_ps(-0.0F), x);
  largest = _mm256_castsi256_ps(
      _mm256_max_epu32(_mm256_castps_si256(largest), _mm256_castps_si256(magnitude)));
}

LOCKSTEP_AVX2 void keep_sign(__m256& x) {
  x = _mm256_or_ps(_mm256_and_ps(_mm256_set1_ps(-0.0F), x), _mm256_set1_ps(1));
}

#undef LOCKSTEP_AVX2

}  // namespace avx2

inline math::Complex<Simd<float>> split_cell(const Simd<float>& cell) {
  math::Complex<Simd<float>> parts;
  avx2::split_halves(cell.lanes, parts.re.lanes, parts.im.lanes);
  return parts;
}

inline Simd<float> join_cell(Simd<float> re, const Simd<float>& im) {
  return avx2::join_halves(re.lanes, im.lanes), re;
}

inline Simd<float> larger_magnitude(Simd<float> largest, const Simd<float>& x) {
  return avx2::raise_to_magnitude(largest.lanes, x.lanes), largest;
}

inline Simd<float> sign_of(Simd<float> x) { return avx2::keep_sign(x.lanes), x; }

}  // namespace lockstep::exec

namespace lockstep::gauge {

/// An index for each lane of a `Simd<T>`.
template <class T>
struct LaneIndices {
  std::array<Site, exec::Simd<T>::kLanes> each;
};

/// The address of each lane's site. `Real` is const for a load.
template <class Real>
struct LaneAddresses {
  std::array<Real*, exec::Simd<std::remove_const_t<Real>>::kLanes> each;
};

/// A lane whose index is `kNowhere` gets a place of its thread's own, which nothing reads.
template <class Real, class T>
LaneAddresses<Real> address_of(Real* field, const LaneIndices<T>& sites, int words) {
  LaneAddresses<Real> addresses;
  for (std::size_t lane = 0; lane < sites.each.size(); ++lane) {
    addresses.each[lane] = krylov::address_of(field, sites.each[lane], words);
    if constexpr (!std::is_const_v<Real>) {
      constexpr std::size_t kMaxFaceWords = 6;
      thread_local std::array<T, kMaxFaceWords * comm::kSitesPerGroup * krylov::kCellsInWord<T>>
          unread;
      addresses.each[lane] = sites.each[lane] == kNowhere ? unread.data() : addresses.each[lane];
    }
  }
  return addresses;
}

template <comm::Access Policy, class T>
auto load_word(const LaneAddresses<const T>& addresses, int word) {
  std::array<exec::Simd<T>, krylov::kCellsInWord<T>> cells;
  const int offset = word * krylov::kCellsInWord<T> * comm::kSitesPerGroup;
  if constexpr (std::is_same_v<T, double>) {
    exec::avx2::transpose(addresses.each, offset, cells[0].lanes, cells[1].lanes);
  } else {
    exec::avx2::transpose(addresses.each, offset, cells[0].lanes, cells[1].lanes, cells[2].lanes,
                          cells[3].lanes);
  }
  return cells;
}

template <class T>
void store_word(const LaneAddresses<T>& addresses, int word,
                const std::array<exec::Simd<T>, krylov::kCellsInWord<T>>& cells) {
  exec::avx2::scatter(addresses.each, word * krylov::kCellsInWord<T> * comm::kSitesPerGroup, cells);
}

inline exec::Simd<float> load_scale(const float* scales, const LaneIndices<float>& sites) {
  std::array<float, exec::Simd<float>::kLanes> values{};
  for (std::size_t lane = 0; lane < values.size(); ++lane) {
    values[lane] = scales[sites.each[lane]];
  }
  return exec::Simd<float>(values);
}

inline void store_scale(float* scales, const LaneIndices<float>& sites,
                        const exec::Simd<float>& scale) {
  const auto values = scale.values();
  for (std::size_t lane = 0; lane < values.size(); ++lane) {
    scales[sites.each[lane]] = values[lane];
  }
}

/// The counterpart of `OneSite`. A site may fill several lanes.
template <class T>
struct LaneSites {
  using Real = exec::Simd<T>;
  static constexpr int kLanes = Real::kLanes;

  /// Each coordinate, and then the index, for all lanes. The loops over lanes so vectorise.
  std::array<std::array<int, kLanes>, kDirections + 1> numbers;

  void set(int lane, const QuarkSite& site) {
    for (int mu = 0; mu < kDirections; ++mu) {
      numbers[mu][lane] = site.x[mu];
    }
    numbers[kDirections][lane] = site.index;
  }
  QuarkSite operator[](int lane) const {
    return {{numbers[0][lane], numbers[1][lane], numbers[2][lane], numbers[kTime][lane]},
            numbers[kDirections][lane]};
  }

  template <class F>
  [[nodiscard]] LaneIndices<T> index(const F& f) const {
    LaneIndices<T> indices;
    LOCKSTEP_NO_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      indices.each[lane] = f((*this)[lane]);
    }
    return indices;
  }

  template <class F>
  [[nodiscard]] LaneAddresses<const T> address(const F& f) const {
    LaneAddresses<const T> addresses;
    LOCKSTEP_NO_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      addresses.each[lane] = f((*this)[lane]);
    }
    return addresses;
  }

  template <class F>
  [[nodiscard]] exec::LaneMask<T> holds(const F& f) const {
    unsigned bits = 0;
    LOCKSTEP_NO_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      bits |= static_cast<unsigned>(f((*this)[lane])) << lane;
    }
    return {bits};
  }

  template <class F>
  [[nodiscard]] Real real(const F& f) const {
    std::array<T, kLanes> values{};
    LOCKSTEP_NO_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      values[lane] = f((*this)[lane]);
    }
    return Real(values);
  }
};

}  // namespace lockstep::gauge
