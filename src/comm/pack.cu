/// Bound by memory latency. Each block takes the place of one of the stencil's, so few blocks run,
/// each with many loads in flight, and the rest of the GPU goes on computing.
#include "comm/pack.hpp"
#include "lockstep/exec/cuda.cuh"

namespace lockstep::comm {
namespace {

/// The words in flight fill the registers that one block of the Wilson force leaves free.
constexpr int kThreads = 512;
constexpr int kValuesInFlight = 1;
constexpr int kWordsInFlight = 6;
/// On an H100, these keep up with that force, and more slow it down.
constexpr std::int64_t kMostBlocks = 24;

/// A word, as one load or store takes it.
template <class W>
using Native =
    std::conditional_t<sizeof(W) == 16, double2, std::conditional_t<sizeof(W) == 8, double, float>>;

using Values = std::array<ValueIndex, kValuesInFlight>;

/// Items i, i + stride, and so on.
__device__ __forceinline__ Values listed(const Packing& packing, std::int64_t i, int stride) {
  Values values;
  LOCKSTEP_UNROLL
  for (ValueIndex& value : values) {
    value = i < packing.count ? packing.values[i] : kNoValue;
    i += stride;
  }
  return values;
}

/// Calls `visit(k, from, to)` for the k-th word in flight. Those of each value begin at `first`.
template <class W, class Visit>
__device__ __forceinline__ void each_word(const Pack<W>& pack, std::int64_t i, int stride,
                                          const Values& values, int first, const Visit& visit) {
  LOCKSTEP_UNROLL
  for (int v = 0; v < kValuesInFlight; ++v, i += stride) {
    const auto [from, to] = pack.ends(i, values[v]);
    LOCKSTEP_UNROLL
    for (int w = 0; w < kWordsInFlight; ++w) {
      if (values[v] != kNoValue && first + w < pack.packing.format.words) {
        const std::ptrdiff_t offset = (std::ptrdiff_t{first} + w) * kSitesPerGroup;
        visit(v * kWordsInFlight + w, reinterpret_cast<const Native<W>*>(from + offset),
              reinterpret_cast<Native<W>*>(to + offset));
      }
    }
  }
}

template <class W>
__global__ __launch_bounds__(kThreads, 2) void run_pack(const __grid_constant__ Pack<W> pack) {
  const auto stride = static_cast<int>(gridDim.x * kThreads);
  const int step = kValuesInFlight * stride;
  std::int64_t i = blockIdx.x * kThreads + threadIdx.x;
  for (Values next = listed(pack.packing, i, stride); i < pack.packing.count; i += step) {
    const Values values = next;
    next = listed(pack.packing, i + step, stride);  // So the list adds no wait of its own.
    for (int first = 0; first < pack.packing.format.words; first += kWordsInFlight) {
      std::array<Native<W>, std::size_t{kValuesInFlight} * kWordsInFlight> held{};
      each_word(pack, i, stride, values, first,
                [&](int k, const auto* from, auto* /*to*/) { held[k] = __ldcs(from); });
      each_word(pack, i, stride, values, first,
                [&](int k, const auto* /*from*/, auto* to) { *to = held[k]; });
    }
  }
}

}  // namespace

void launch_on_gpu(exec::Device& device, const Packing& packing) {
  const auto blocks =
      static_cast<unsigned>(std::min(kMostBlocks, (packing.count - 1) / kThreads + 1));
  with_pack_kernel(packing, [&](const auto& kernel) {
    run_pack<<<blocks, kThreads, 0, exec::Cuda{&device}.queue(exec::Stream::transfer)>>>(kernel);
  });
  exec::check_launch();
}

}  // namespace lockstep::comm
