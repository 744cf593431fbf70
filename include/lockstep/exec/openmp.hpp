/// Runs kernels on the host's threads.
#pragma once

#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

#include "lockstep/exec/device.hpp"
#include "lockstep/exec/region.hpp"

namespace lockstep::exec {

/// Splits [0, count) evenly among the device's host threads, and calls `work(begin, end)` for each
/// part. If any calls throw, one of the exceptions is rethrown once all threads have ended.
void parallel_for(const Device& device, std::int64_t count,
                  const std::function<void(std::int64_t, std::int64_t)>& work);

/// The items [0, count), divided into chunks (grains) of `size` items.
struct Grains {
  std::uint64_t count;
  std::uint64_t size;
};

/// A dynamically scheduled loop, for items of uneven cost: each thread calls
/// `work(thread, begin, end)` for the next grain, until no grain is left.
void in_grains(const Device& device, const Grains& grains,
               const std::function<void(int, std::uint64_t, std::uint64_t)>& work);

/// Whether the processor has AVX2 and FMA, and the environment lacks LOCKSTEP_NO_AVX2.
bool uses_avx2();

#ifdef __x86_64__
namespace detail {

/// Compiles `work`, and all that it calls, for AVX2 and FMA.
template <class Work>
[[gnu::target("avx2,fma"), gnu::flatten]] void run_with_avx2(const Work& work) {
  work();
}

}  // namespace detail
#endif

/// Calls `work` compiled for the instructions that this processor has. Since every fused
/// multiply-add is written out, each version gives the same bits.
template <class Work>
void run_native(const Work& work) {
#ifdef __x86_64__
  if (uses_avx2()) {
    detail::run_with_avx2(work);
    return;
  }
#endif
  work();
}

/// Returns the number of rows in a region. A row is a line of sites along x.
inline std::int64_t row_count(const Region& region) {
  return std::int64_t{region.extent[1]} * region.extent[2] * region.extent[kTime];
}

/// Calls `visit(x)` for each site in rows [begin, end) of a region, with x fastest.
template <class Visit>
void visit_rows(const Region& region, std::int64_t begin, std::int64_t end, const Visit& visit) {
  const Coords& extent = region.extent;
  for (std::int64_t row = begin; row < end; ++row) {
    const std::int64_t plane = row / extent[1];
    Coords x{0, static_cast<int>(row % extent[1]), static_cast<int>(plane % extent[2]),
             region.time(static_cast<int>(plane / extent[2]))};
    for (; x[0] < extent[0]; ++x[0]) {
      visit(x);
    }
  }
}

/// The CPU launcher. `Cuda` has the same members.
struct OpenMp {
  /// How many neighbouring calls of a kernel run in step, and so can share the work of one item.
  static constexpr int kWarpLanes = 1;
  /// The chunk size of dynamically scheduled loops. A single chunk runs on the calling thread.
  static constexpr std::uint64_t kGrain = 1 << 12;

  Device* device;

  /// Calls `kernel(i)` for each i in [0, count).
  template <class Kernel>
  void for_each(std::int64_t count, const Kernel& kernel,
                Stream /*stream*/ = Stream::compute) const {
    parallel_for(*device, count, [&](std::int64_t begin, std::int64_t end) {
      run_native([&] {
        for (std::int64_t i = begin; i < end; ++i) {
          kernel(i);
        }
      });
    });
  }

  /// Like `for_each`, but dynamically scheduled, for items of uneven cost.
  template <class Kernel>
  void for_each_uneven(std::uint64_t count, const Kernel& kernel) const {
    in_grains(*device, {count, kGrain},
              [&](int /*thread*/, std::uint64_t begin, std::uint64_t end) {
                const Kernel local =
                    kernel;  // No store can change a local copy, so it stays in registers.
                for (std::uint64_t i = begin; i < end; ++i) {
                  local(i);
                }
              });
  }

  /// Reduces the 64-bit integers `kernel(i)`, for i in [0, count), on this rank alone. `operation`
  /// must be associative and commutative, with 0 as its identity.
  template <class Operation, class Kernel>
  [[nodiscard]] std::uint64_t fold(std::uint64_t count, Operation operation,
                                   const Kernel& kernel) const {
    std::vector<std::uint64_t> partials(device->threads());
    in_grains(*device, {count, kGrain}, [&](int thread, std::uint64_t begin, std::uint64_t end) {
      const Kernel local = kernel;
      std::uint64_t partial = partials[thread];
      for (std::uint64_t i = begin; i < end; ++i) {
        partial = operation(partial, local(i));
      }
      partials[thread] = partial;
    });
    return std::accumulate(partials.begin(), partials.end(), std::uint64_t{0}, operation);
  }

  /// Calls `kernel(x, lane)` for each site of the region and each of the kernel's lanes.
  template <class Kernel>
  void for_each_site(const Region& region, const Kernel& kernel,
                     Stream /*stream*/ = Stream::compute) const {
    parallel_for(*device, row_count(region), [&](std::int64_t begin, std::int64_t end) {
      run_native([&] {
        visit_rows(region, begin, end, [&](const Coords& x) {
          LOCKSTEP_NO_UNROLL
          for (int lane = 0; lane < Kernel::kShape.lanes; ++lane) {
            kernel(x, lane);
          }
        });
      });
    });
  }
};

}  // namespace lockstep::exec
