/// Declares the GPU launcher, for any compiler. `cuda.cuh` defines its members, for nvcc.
#pragma once

#include <cstdint>

#include "lockstep/exec/device.hpp"
#include "lockstep/exec/region.hpp"

struct CUstream_st;  // NOLINT(readability-identifier-naming): CUDA's own name.

namespace lockstep::exec {

inline constexpr int kWarp = 32;

/// The GPU launcher, with the members of `OpenMp`. Launches are queued and return at once; only
/// `fold` waits for its result.
struct Cuda {
  static constexpr int kWarpLanes = kWarp;

  Device* device;

  template <class Kernel>
  void for_each(std::int64_t count, const Kernel& kernel, Stream stream = Stream::compute) const;

  template <class Kernel>
  void for_each_uneven(std::uint64_t count, const Kernel& kernel) const {
    for_each(static_cast<std::int64_t>(count), kernel);
  }

  template <class Operation, class Kernel>
  [[nodiscard]] std::uint64_t fold(std::uint64_t count, Operation operation,
                                   const Kernel& kernel) const;

  template <class Kernel>
  void for_each_site(const Region& region, const Kernel& kernel,
                     Stream stream = Stream::compute) const;

  /// Launches a kernel in which a warp's threads work together. Every thread of every tile calls
  /// `body(x, lane, inside)`, where `inside` tells whether site `x` lies in the region.
  template <class Body>
  void for_each_tile(const Region& region, const Body& body, Stream stream = Stream::compute) const;

  /// The `cudaStream_t` of a stream.
  [[nodiscard]] CUstream_st* queue(Stream stream) const {
    return static_cast<CUstream_st*>(device->native(stream));
  }
};

}  // namespace lockstep::exec
