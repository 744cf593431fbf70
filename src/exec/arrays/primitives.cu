/// Radix sort, prefix sum and stream compaction on the GPU, by CUB.

#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "exec/arrays/primitives.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/cuda.cuh"

namespace lockstep::exec {
namespace {

/// Makes a CUB call twice: first to learn the size of its temporary storage, and then with that
/// storage.
template <class Call>
void run_cub(Device& device, const Call& call) {
  const auto checked = [&](void* memory, std::size_t& bytes) {
    const cudaError_t status = call(memory, bytes, Cuda{&device}.queue(Stream::compute));
    if (status != cudaSuccess) {
      throw Error(std::string("CUDA could not sort or scan: ") + cudaGetErrorString(status));
    }
  };
  std::size_t bytes = 0;
  checked(nullptr, bytes);
  const Buffer<std::byte> memory(device, bytes + 1, Memory::pooled);
  checked(memory.data(), bytes);
}

template <class Key>
bool sort(Device& device, cub::DoubleBuffer<Key> keys, cub::DoubleBuffer<Offset> tags, Offset size,
          int bits, int first_bit) {
  run_cub(device, [&](void* memory, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceRadixSort::SortPairs(memory, bytes, keys, tags, size, first_bit, bits,
                                           stream);
  });
  return keys.selector == 1;
}

template <class T>
void scan(Device& device, T* words, Offset size) {
  run_cub(device, [&](void* memory, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceScan::ExclusiveSum(memory, bytes, words, static_cast<int>(size), stream);
  });
}

}  // namespace

bool radix_sort(Cuda launcher, const Array& keys, const Array& tags, const Array& spare_keys,
                const Array& spare_tags, int bits, int first_bit) {
  const cub::DoubleBuffer<Offset> both_tags(tags.data(), spare_tags.data());
  return keys.width() == kOffsetBytes
             ? sort<Offset>(*launcher.device, {keys.data(), spare_keys.data()}, both_tags,
                            keys.size(), bits, first_bit)
             : sort<Word>(*launcher.device, {keys.data<Word>(), spare_keys.data<Word>()}, both_tags,
                          keys.size(), bits, first_bit);
}

void prefix_sum(Cuda launcher, const Array& words) {
  if (words.width() == kOffsetBytes) {
    scan(*launcher.device, words.data(), words.size());
  } else {
    scan(*launcher.device, words.data<Word>(), words.size());
  }
}

Array compact(Cuda launcher, const Array& flags) {
  const Array offsets(*launcher.device, Word{flags.size()} + 1,
                      kOffsetBytes);  // The count comes last.
  run_cub(*launcher.device, [&](void* memory, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceSelect::Flagged(
        memory, bytes, thrust::counting_iterator<Offset>(0), flags.data<std::uint8_t>(),
        offsets.data(), offsets.data() + flags.size(), static_cast<int>(flags.size()), stream);
  });
  const Array chosen = offsets.slice(0, offsets.at(flags.size()));
  return chosen.size() < flags.size() / 4 ? chosen.clone() : chosen;
}

}  // namespace lockstep::exec
