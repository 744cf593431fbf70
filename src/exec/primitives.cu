#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "exec/primitives.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/cuda.cuh"

namespace lockstep::exec::gpu {
namespace {

/// A CUB call is made twice: to learn its need of memory, and then with that memory.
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
bool sort(Device& device, cub::DoubleBuffer<Key> keys, cub::DoubleBuffer<Place> tags, Place size,
          int bits) {
  run_cub(device, [&](void* memory, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceRadixSort::SortPairs(memory, bytes, keys, tags, size, 0, bits, stream);
  });
  return keys.selector == 1;
}

template <class T>
void scan(Device& device, T* words, Place size) {
  run_cub(device, [&](void* memory, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceScan::ExclusiveSum(memory, bytes, words, static_cast<int>(size), stream);
  });
}

}  // namespace

bool sort_pairs(Device& device, const Array& keys, const Array& tags, const Array& spare_keys,
                const Array& spare_tags, int bits) {
  const cub::DoubleBuffer<Place> both_tags(tags.data(), spare_tags.data());
  return keys.width() == kPlaceBytes
             ? sort<Place>(device, {keys.data(), spare_keys.data()}, both_tags, keys.size(), bits)
             : sort<Word>(device, {keys.data<Word>(), spare_keys.data<Word>()}, both_tags,
                          keys.size(), bits);
}

void exclusive_scan(Device& device, const Array& words) {
  if (words.width() == kPlaceBytes) {
    scan(device, words.data(), words.size());
  } else {
    scan(device, words.data<Word>(), words.size());
  }
}

Array flagged(Device& device, const Array& flags) {
  const Array places(device, Word{flags.size()} + 1, kPlaceBytes);  // The count comes last.
  run_cub(device, [&](void* memory, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceSelect::Flagged(
        memory, bytes, thrust::counting_iterator<Place>(0), flags.data<std::uint8_t>(),
        places.data(), places.data() + flags.size(), static_cast<int>(flags.size()), stream);
  });
  const Array chosen = places.slice(0, places.at(flags.size()));
  return chosen.size() < flags.size() / 4 ? chosen.clone() : chosen;
}

}  // namespace lockstep::exec::gpu
