/// The GPU kernels of dot products with full and bitmap operands.
#pragma once

#include "lockstep/sparse/kernels/dense.hpp"
#include "lockstep/sparse/kernels/warp.cuh"

namespace lockstep::sparse::detail {

inline constexpr Offset kDenseWarps = 4;

template <class Value, int kWidth>
__device__ __forceinline__ Pack<Value, kWidth> load_pack(const OperandView& operand, Offset at) {
  if (operand.values != nullptr) {
    return *reinterpret_cast<const Pack<Value, kWidth>*>(static_cast<const Value*>(operand.values) +
                                                         at);
  }
  Pack<Value, kWidth> pack;
  pack.values.fill(from_bits<Value>(operand.iso));
  return pack;
}

/// Each lane adds the terms of one dot product. The kernel is bound by reading A's columns, so the
/// terms are formed by eight lanes to a column, whose loads coalesce, and are then transposed
/// through shared memory. `kWidth` divides the columns' length.
template <class S, int kWidth>
__global__ __launch_bounds__(kDenseWarps* kLanes) void multiply_full(
    const __grid_constant__ FullDots dots) {
  using Value = typename S::Value;
  constexpr int kPacks = 8;
  constexpr int kColumnsAtOnce = kWarp / kPacks;
  // The spare pack keeps the lanes of a transposed read in different banks.
  using Terms = std::array<std::array<Pack<Value, kWidth>, kPacks + 1>, kLanes>;
  __shared__ std::array<Terms, kDenseWarps> all_terms;

  Terms& terms = all_terms[threadIdx.x / kLanes];
  const int lane = static_cast<int>(own_lane());
  const Offset entry = blockIdx.x * blockDim.x + threadIdx.x;
  const Offset a_start = entry < dots.count ? dots.a.columns[entry] * dots.a.stride : 0;
  const Offset b_start = entry < dots.count ? dots.b.columns[entry] * dots.b.stride : 0;
  Accumulator<S> sum;
  for (Offset first = 0; first < dots.length; first += kPacks * kWidth) {
    const Offset row = min_offset(first + lane % kPacks * kWidth, dots.length - kWidth);
    std::array<Pack<Value, kWidth>, kPacks> a;
    LOCKSTEP_UNROLL
    for (int i = 0; i < kPacks; ++i) {
      const int owner = i * kColumnsAtOnce + lane / kPacks;
      a[i] = load_pack<Value, kWidth>(dots.a.view, from_lane(a_start, owner) + row);
    }
    LOCKSTEP_UNROLL
    for (int i = 0; i < kPacks; ++i) {
      const int owner = i * kColumnsAtOnce + lane / kPacks;
      auto pack = load_pack<Value, kWidth>(dots.b.view, from_lane(b_start, owner) + row);
      LOCKSTEP_UNROLL
      for (int k = 0; k < kWidth; ++k) {
        pack.values[k] = S::multiply(a[i].values[k], pack.values[k]);
      }
      terms[owner][lane % kPacks] = pack;
    }
    __syncwarp();
    LOCKSTEP_UNROLL
    for (int i = 0; i < kPacks; ++i) {
      if (first + i * kWidth < dots.length) {
        const Pack<Value, kWidth> pack = terms[lane][i];
        LOCKSTEP_UNROLL
        for (const Value term : pack.values) {
          sum.add_unless_final(term);
        }
      }
    }
    __syncwarp();
  }
  if (entry < dots.count) {
    static_cast<Value*>(dots.values)[entry] = sum.value;
  }
}

/// Each lane walks along one short column. The whole warp then streams each of the longer ones.
template <class S>
__global__ __launch_bounds__(kDenseWarps* kLanes) void multiply_bitmap(
    const __grid_constant__ BitmapDots dots) {
  using Value = typename S::Value;
  __shared__ std::array<Stage<S>, kDenseWarps> stages;

  const Offset entry = blockIdx.x * blockDim.x + threadIdx.x;
  const Offset walked_slot = dots.walked_slots[min_offset(entry, dots.count - 1)];
  const Offset bitmap_slot = dots.bitmap_slots[min_offset(entry, dots.count - 1)];
  const Column<Offset, Value> walked = dots.walked_column<Value>(walked_slot);
  const bool is_long = entry < dots.count && walked.length > 2 * kLanes;
  Accumulator<S> own;
  if (entry < dots.count && !is_long) {
    own = BitmapColumn<S>(dots, bitmap_slot).dot(walked);
  }
  for (unsigned rest = __ballot_sync(kWholeWarp, is_long); rest != 0; rest &= rest - 1) {
    const int owner = __ffs(rest) - 1;
    const Accumulator<S> sum = stream_past(BitmapColumn<S>(dots, from_lane(bitmap_slot, owner)),
                                           dots.walked_column<Value>(from_lane(walked_slot, owner)),
                                           stages[threadIdx.x / kLanes]);
    if (own_lane() == static_cast<Offset>(owner)) {
      own = sum;
    }
  }
  if (entry < dots.count) {
    own.store_both(dots.values, dots.absent, entry);
  }
}

template <class S>
void full_dots_on_gpu(exec::Device& device, const FullDots& dots) {
  constexpr int kWidth = sizeof(typename S::Value) > 1 ? 16 / sizeof(typename S::Value) : 1;
  const auto is_aligned = [](const FullOperand& operand) {
    return reinterpret_cast<std::uintptr_t>(operand.view.values) % 16 == 0;
  };
  const bool has_packs = dots.length % kWidth == 0 && is_aligned(dots.a) && is_aligned(dots.b);
  const auto kernel = has_packs ? multiply_full<S, kWidth> : multiply_full<S, 1>;
  kernel<<<(dots.count - 1) / (kDenseWarps * kLanes) + 1, kDenseWarps * kLanes, 0,
           exec::Cuda{&device}.queue(exec::Stream::compute)>>>(dots);
  exec::check_launch();
}

template <class S>
void bitmap_dots_on_gpu(exec::Device& device, const BitmapDots& dots) {
  multiply_bitmap<S><<<(dots.count - 1) / (kDenseWarps * kLanes) + 1, kDenseWarps * kLanes, 0,
                       exec::Cuda{&device}.queue(exec::Stream::compute)>>>(dots);
  exec::check_launch();
}

}  // namespace lockstep::sparse::detail
