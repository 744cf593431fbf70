/// Runs kernels on the host's threads.
#pragma once

#include <cstdint>
#include <functional>

#include "lockstep/exec/device.hpp"
#include "lockstep/exec/region.hpp"

namespace lockstep::exec {

/// Splits [0, count) among the device's host threads and calls `work(begin, end)` for each part.
/// If any throw, one of their exceptions is thrown on, once all have ended.
void parallel_for(const Device& device, std::int64_t count,
                  const std::function<void(std::int64_t, std::int64_t)>& work);

/// Items [0, count), to be taken `size` at a time.
struct Grains {
  std::uint64_t count;
  std::uint64_t size;
};

/// For items of uneven cost: each thread calls `work(thread, begin, end)` for the next grain, until
/// none is left.
void in_grains(const Device& device, const Grains& grains,
               const std::function<void(int, std::uint64_t, std::uint64_t)>& work);

#ifdef __x86_64__
namespace detail {

/// Whether the processor has AVX2 and FMA. A test clears it, to run what other processors do.
bool& uses_avx2();

/// Compiles `work`, and all that it calls, for those instructions.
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
  if (detail::uses_avx2()) {
    detail::run_with_avx2(work);
    return;
  }
#endif
  work();
}

/// Rows of a region: lines of sites along x.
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
