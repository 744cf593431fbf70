/// The sum of a dot product whose terms the lanes of a warp find.
#pragma once

#include "lockstep/exec/cuda.cuh"
#include "lockstep/sparse/kernels/dot.hpp"

namespace lockstep::sparse::detail {

using exec::kWarp;
using exec::kWholeWarp;
static_assert(kLanes == kWarp);

__device__ __forceinline__ Offset own_lane() { return threadIdx.x % kLanes; }

/// The number of the lanes in a mask that are below this thread's.
__device__ __forceinline__ Offset lanes_below(unsigned mask) {
  return __popc(mask & ((1U << own_lane()) - 1));
}

template <class Value>
__device__ __forceinline__ Value from_lane(Value value, int lane) {
  return static_cast<Value>(__shfl_sync(kWholeWarp, +value, lane));  // There is no shuffle of bool.
}

/// Values that one instruction loads.
template <class Value, int kWidth = 16 / sizeof(Value)>
struct alignas(kWidth * sizeof(Value)) Pack {
  std::array<Value, kWidth> values;
};

/// Whether the order of the terms can change a sum, as rounding and signed zeros let it.
template <class S>
inline constexpr bool kNeedsOrder = std::floating_point<typename S::Value> && !kTakesFirst<S>;

/// The bytes of terms that a warp may take before it must add them up.
inline constexpr int kStagedBytes = 1024;
/// The packs of terms that a warp adds in one step. The last step is padded with the identity.
inline constexpr int kPacksPerStep = 2;

/// The shared memory in which a warp lines up its terms, if their order matters.
template <class S>
struct Stage {
  std::array<Pack<typename S::Value>, kNeedsOrder<S> ? kStagedBytes / 16 + kPacksPerStep : 1> packs;
};

/// A sum that the whole warp makes every call on. Where the order matters, the terms are compacted
/// into the stage, and every lane then adds all of them. Otherwise each lane has a partial sum.
template <class S>
class WarpSum {
 public:
  using Value = typename S::Value;

  explicit __device__ WarpSum(Stage<S>& stage) : stage_(&stage) {}

  /// Takes the terms of the lanes that have found one. Their rows ascend with the lane.
  __device__ __forceinline__ void take(bool found, Value term) {
    if constexpr (kNeedsOrder<S>) {
      const unsigned finders = __ballot_sync(kWholeWarp, found);
      if (found) {
        terms()[staged_ + lanes_below(finders)] = term;
      }
      staged_ += __popc(finders);
    } else if (found) {
      sum_.add(term);
    }
  }

  /// Adds up the terms that have been taken.
  __device__ __forceinline__ void drain() {
    if constexpr (kNeedsOrder<S>) {
      constexpr Offset kStep = std::size_t{kPacksPerStep} * 16 / sizeof(Value);
      if (own_lane() < kStep) {
        terms()[staged_ + own_lane()] = S::identity();
      }
      __syncwarp();
      const Pack<Value>* next = stage_->packs.data();
      LOCKSTEP_NO_UNROLL
      for (Offset done = 0; done < staged_; done += kStep) {
        LOCKSTEP_UNROLL
        for (int i = 0; i < kPacksPerStep; ++i) {
          const Pack<Value> pack = *next++;
          LOCKSTEP_UNROLL
          for (const Value term : pack.values) {
            sum_.add(term);
          }
        }
      }
      staged_ = 0;
      __syncwarp();
    }
  }

  /// Whether the sum has reached a terminal value.
  [[nodiscard]] __device__ __forceinline__ bool is_final() const {
    if constexpr (kNeedsOrder<S>) {
      return sum_.is_final();
    } else {
      return (kHasTerminal<S> || kTakesFirst<S>) && __any_sync(kWholeWarp, sum_.is_final());
    }
  }

  /// Returns the total in every lane.
  __device__ __forceinline__ Accumulator<S> total() {
    if constexpr (kNeedsOrder<S>) {
      drain();
      return sum_;
    } else {
      const unsigned finders = __ballot_sync(kWholeWarp, sum_.found);
      return {finders != 0 ? over_lanes(finders) : sum_.value, finders != 0};
    }
  }

 private:
  [[nodiscard]] __device__ Value* terms() const { return reinterpret_cast<Value*>(stage_); }

  [[nodiscard]] __device__ __forceinline__ Value over_lanes(unsigned finders) const {
    if constexpr (kTakesFirst<S>) {
      return from_lane(sum_.value, __ffs(finders) - 1);
#if __CUDA_ARCH__ >= 800
    } else if constexpr (std::derived_from<S, Plus<std::int32_t>>) {
      return __reduce_add_sync(kWholeWarp, sum_.value);
#endif
    } else {
      Value value = sum_.value;
      LOCKSTEP_UNROLL
      for (unsigned offset = kLanes / 2; offset > 0; offset /= 2) {
        value = S::add(value, static_cast<Value>(__shfl_xor_sync(kWholeWarp, +value, offset)));
      }
      return value;
    }
  }

  Stage<S>* stage_;
  Offset staged_ = 0;
  Accumulator<S> sum_;
};

/// A warp streams a column past a target that has `find_term`, with several loads in flight. It
/// adds up the terms of one step while it waits for the loads of the next.
template <class S, class Row, class Target>
__device__ __forceinline__ Accumulator<S> stream_past(const Target& target,
                                                      const Column<Row, typename S::Value>& column,
                                                      Stage<S>& stage) {
  using Value = typename S::Value;
  constexpr int kLoads = kReadsValues<S> && sizeof(Row) + sizeof(Value) <= 8 ? 8 : 4;
  static_assert(sizeof(Value) * kLoads * kWarp <= kStagedBytes);
  const int lane = static_cast<int>(own_lane());
  WarpSum<S> sum(stage);
  const Row* next_row = column.rows + lane;
  const bool has_values = kReadsValues<S> && column.values != nullptr;
  const auto* next_value = column.values + lane;
  int left = static_cast<int>(column.length);
  LOCKSTEP_NO_UNROLL
  for (; left > 0; left -= kLoads * kWarp) {
    std::array<Row, kLoads> rows;
    std::array<Value, kLoads> values;
    LOCKSTEP_UNROLL
    for (int i = 0; i < kLoads; ++i) {
      const bool inside = i * kWarp < left - lane;
      rows[i] = inside ? __ldg(&next_row[std::ptrdiff_t{i} * kWarp]) : ~Row{0};
      values[i] = inside && has_values ? next_value[std::ptrdiff_t{i} * kWarp] : column.iso;
    }
    next_row += std::ptrdiff_t{kLoads} * kWarp;
    next_value += std::ptrdiff_t{kLoads} * kWarp;
    sum.drain();
    LOCKSTEP_UNROLL
    for (int i = 0; i < kLoads; ++i) {
      if (i > 0 && i * kWarp >= left) {
        break;
      }
      Value term{};
      const bool found = target.find_term(rows[i], values[i], term);
      sum.take(found, term);
      if (sum.is_final()) {
        return sum.total();
      }
    }
  }
  return sum.total();
}

}  // namespace lockstep::sparse::detail
