/// The GPU kernel that packs and unpacks halo messages.
///
/// The kernel is bound by memory latency. Each of its blocks displaces a block of the stencil
/// kernel that runs at the same time. So few blocks run, each with many loads in flight, and the
/// rest of the GPU goes on computing.
#include <algorithm>
#include <array>

#include "comm/halo/pack.hpp"
#include "lockstep/exec/cuda.cuh"

namespace lockstep::comm {
namespace {

constexpr int kThreads = 512;
/// Each thread loads this many words at once, which is one SU(3) link. Fewer threads with two to
/// four links each are no faster.
constexpr int kWordsInFlight = 6;
/// On an H100, 19 blocks keep up with the Wilson force kernel, and more than 24 slow that kernel
/// down.
constexpr std::int64_t kMaxBlocks = 24;

/// Copies one value with streaming loads, which leave the caches to the stencil kernel.
template <class Bits>
__device__ __forceinline__ void copy_value(const Bits* from, Bits* to, int words) {
  for (std::ptrdiff_t first = 0; first < words; first += kWordsInFlight) {
    std::array<Bits, kWordsInFlight> held{};
    LOCKSTEP_UNROLL
    for (int k = 0; k < kWordsInFlight; ++k) {
      if (first + k < words) {
        held[k] = __ldcs(from + (first + k) * kSitesPerGroup);
      }
    }
    LOCKSTEP_UNROLL
    for (int k = 0; k < kWordsInFlight; ++k) {
      if (first + k < words) {
        to[(first + k) * kSitesPerGroup] = held[k];
      }
    }
  }
}

template <class W>
__global__ __launch_bounds__(kThreads, 2) void run_pack(const __grid_constant__ Pack<W> pack) {
  using Bits = detail::GpuWord<sizeof(W)>;
  const Packing& packing = pack.packing;
  const auto listed = [&](std::int64_t i) {
    return i < packing.count ? packing.pairs[i] : IndexPair{};
  };
  const std::int64_t stride = std::int64_t{gridDim.x} * kThreads;
  std::int64_t i = std::int64_t{blockIdx.x} * kThreads + threadIdx.x;
  for (IndexPair next = listed(i); i < packing.count; i += stride) {
    const IndexPair pair = next;
    next = listed(i + stride);  // Prefetching the next indices hides their latency.
    copy_value(reinterpret_cast<const Bits*>(pack.source(pair)),
               reinterpret_cast<Bits*>(pack.target(pair)), packing.format.words);
  }
}

}  // namespace

void pack(exec::Cuda launcher, const Packing& packing, exec::Stream stream) {
  if (const PackWholeValues whole{packing}; PackWholeValues::applies_to(packing.format)) {
    launcher.for_each(packing.count * whole.pieces(), whole, stream);
    return;
  }
  const auto blocks =
      static_cast<unsigned>(std::min(kMaxBlocks, (packing.count - 1) / kThreads + 1));
  with_pack_kernel(packing, [&](const auto& kernel) {
    run_pack<<<blocks, kThreads, 0, launcher.queue(stream)>>>(kernel);
  });
  exec::check_launch();
}

}  // namespace lockstep::comm
