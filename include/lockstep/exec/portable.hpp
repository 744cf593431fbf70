/// What a formula needs in order to compile for both the host and the device.
///
/// The library's build flags turn floating-point contraction off. A formula rounds exactly as it
/// is written, with `std::fma` where it wants one, so all its instantiations give the same bits.
#pragma once

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "-ffast-math, -Ofast and -ffinite-math-only break Lockstep's exact sums and its NaN checks"
#endif

#ifdef __CUDACC__
#define LOCKSTEP_HD __host__ __device__ __forceinline__
#else
#define LOCKSTEP_HD inline
#endif

#ifdef __CUDA_ARCH__
#define LOCKSTEP_UNROLL _Pragma("unroll")
#define LOCKSTEP_NO_UNROLL _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define LOCKSTEP_UNROLL
#define LOCKSTEP_NO_UNROLL
#else
#define LOCKSTEP_UNROLL _Pragma("GCC unroll 32")
#define LOCKSTEP_NO_UNROLL _Pragma("GCC unroll 1")
#endif

/// Put this before a loop of loads: the GPU unrolls it so many times, and so overlaps their waits.
#ifdef __CUDA_ARCH__
#define LOCKSTEP_PRAGMA(text) _Pragma(#text)
#define LOCKSTEP_UNROLL_BY(times) LOCKSTEP_PRAGMA(unroll times)
#else
#define LOCKSTEP_UNROLL_BY(times)
#endif

/// Put this before a short loop of independent iterations: the GPU unrolls the loop, and the CPU
/// vectorises it.
#ifdef __CUDACC__
#define LOCKSTEP_LANES LOCKSTEP_UNROLL
#else
#define LOCKSTEP_LANES LOCKSTEP_NO_UNROLL
#endif

/// Put this before a host loop whose iterations touch different memory, so that it vectorises
/// without tests for overlap.
#if defined(__CUDACC__) || defined(__clang__)
#define LOCKSTEP_INDEPENDENT
#else
#define LOCKSTEP_INDEPENDENT _Pragma("GCC ivdep")
#endif
