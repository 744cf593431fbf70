/// Bound by memory latency. A block shuts the stencil kernel out of its multiprocessor, so few
/// blocks run, each with many loads in flight, and the rest of the GPU goes on computing.

#include "comm/pack.hpp"
#include "lockstep/exec/cuda.cuh"

namespace lockstep::comm {
namespace {

constexpr int kWarp = 32;
constexpr int kThreads = 1024;
constexpr int kLoadsInFlight = 6;
/// On an H100, 16 blocks only just keep up with the Wilson force, and more than 32 gain nothing.
constexpr std::int64_t kMostBlocks = 32;

/// A warp takes 8 sites and 4 words at a time: whole lines of the field, whole sectors of the
/// buffer.
constexpr int kWordLanes = kWarp / kSitesPerGroup;
constexpr int kBlockSites = kThreads / kWordLanes;

template <class Native, bool IntoField>
__global__ __launch_bounds__(kThreads) void move_sites(const __grid_constant__ Packing packing) {
  const int words = packing.format.words;
  const int word_lane = threadIdx.x % kWarp / kSitesPerGroup;
  const int block_site = threadIdx.x / kWarp * kSitesPerGroup + threadIdx.x % kSitesPerGroup;
  for (std::int64_t i = std::int64_t{blockIdx.x} * kBlockSites + block_site; i < packing.count;
       i += std::int64_t{gridDim.x} * kBlockSites) {
    Native* field = first_word(static_cast<Native*>(packing.field), packing.sites[i], words);
    Native* buffer = static_cast<Native*>(packing.buffer) + i * words;
    for (int first = word_lane; first < words; first += kLoadsInFlight * kWordLanes) {
      Native held[kLoadsInFlight];
#pragma unroll
      for (int k = 0; k < kLoadsInFlight; ++k) {
        if (const int w = first + k * kWordLanes; w < words) {
          held[k] = __ldcg(IntoField ? buffer + w : field + w * kSitesPerGroup);
        }
      }
#pragma unroll
      for (int k = 0; k < kLoadsInFlight; ++k) {
        if (const int w = first + k * kWordLanes; w < words) {
          *(IntoField ? field + w * kSitesPerGroup : buffer + w) = held[k];
        }
      }
    }
  }
}

template <class Native>
void launch(exec::Device& device, const Packing& packing) {
  const auto blocks =
      static_cast<unsigned>(std::min(kMostBlocks, (packing.count - 1) / kBlockSites + 1));
  const auto kernel = packing.into_field ? move_sites<Native, true> : move_sites<Native, false>;
  kernel<<<blocks, kThreads, 0, exec::Cuda{&device}.queue(exec::Stream::transfer)>>>(packing);
  exec::check_launch();
}

}  // namespace

void pack_cuda(exec::Device& device, const Packing& packing) {
  if (packing.format.word_bytes == sizeof(uint4)) {
    launch<uint4>(device, packing);
  } else if (packing.format.word_bytes == sizeof(uint2)) {
    launch<uint2>(device, packing);
  } else {
    launch<unsigned>(device, packing);
  }
}

}  // namespace lockstep::comm
