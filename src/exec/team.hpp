/// Threads that work together on data in shared memory: a block of the GPU, or one CPU thread.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lockstep/exec/portable.hpp"

namespace lockstep::exec {

/// The shared memory that any GPU gives a block without being asked for more.
inline constexpr std::size_t kMaxTeamBytes = std::size_t{48} << 10;

/// A kernel for teams is a sequence of parallel loops, written once for both back ends. Every
/// thread of the team runs the code between the loops, and each loop ends with a barrier.
struct Team {
  /// The team's shared memory, which starts with unknown contents.
  void* shared;

  /// Calls `work(i)` for each i below `count`.
  template <class Work>
  static LOCKSTEP_HD void each(int count, const Work& work) {
#ifdef __CUDA_ARCH__
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
      work(i);
    }
    __syncthreads();
#else
    for (int i = 0; i < count; ++i) {
      work(i);
    }
#endif
  }

  /// Calls `work(row, lane)` for each row and lane. Lanes are neighbouring threads of the GPU, and
  /// vector lanes of the CPU. There may be as many as 2^`lane_bits`, which is at most a warp.
  template <int kUnroll = 1, class Work>
  static LOCKSTEP_HD void each(int rows, int lanes, [[maybe_unused]] int lane_bits,
                               const Work& work) {
#ifdef __CUDA_ARCH__
    if (const int lane = threadIdx.x & ((1 << lane_bits) - 1); lane < lanes) {
      LOCKSTEP_UNROLL_BY(kUnroll)
      for (int row = threadIdx.x >> lane_bits; row < rows; row += blockDim.x >> lane_bits) {
        work(row, lane);
      }
    }
    __syncthreads();
#else
    for (int row = 0; row < rows; ++row) {
      LOCKSTEP_INDEPENDENT
      for (int lane = 0; lane < lanes; ++lane) {
        work(row, lane);
      }
    }
#endif
  }

  /// Starts to copy a number from device memory into the shared memory. A GPU from sm_80 on doesn't
  /// wait for it, so all of a loop's copies share one latency.
  template <class Number>
  static LOCKSTEP_HD void copy(Number& to, const Number& from) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(
                     static_cast<unsigned>(__cvta_generic_to_shared(&to))),
                 "l"(&from), "n"(sizeof(Number)));
#else
    to = from;
#endif
  }

  /// Waits for the copies of all of the team's threads.
  static LOCKSTEP_HD void await_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
    __syncthreads();
#endif
  }

  /// Adds to a word of the shared memory that other threads of the team may add to as well.
  static LOCKSTEP_HD void add(std::uint32_t& word, std::uint32_t amount) {
#ifdef __CUDA_ARCH__
    atomicAdd(&word, amount);
#else
    word += amount;
#endif
  }

  static LOCKSTEP_HD void add(std::uint64_t& word, std::uint64_t amount) {
#ifdef __CUDA_ARCH__
    atomicAdd(reinterpret_cast<unsigned long long*>(&word), amount);
#else
    word += amount;
#endif
  }
};

}  // namespace lockstep::exec
