/// Relaxed atomic operations on integers, for kernels of both back ends. The 32-bit operations
/// return the old value.
#pragma once

#include <atomic>
#include <cstdint>

#include "lockstep/exec/portable.hpp"

namespace lockstep::exec {

LOCKSTEP_HD std::uint32_t atomic_load(std::uint32_t& word) {
#ifdef __CUDA_ARCH__
  return *static_cast<volatile std::uint32_t*>(&word);
#else
  return std::atomic_ref(word).load(std::memory_order_relaxed);
#endif
}

LOCKSTEP_HD std::uint32_t atomic_add(std::uint32_t& word, std::uint32_t amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&word, amount);
#else
  return std::atomic_ref(word).fetch_add(amount, std::memory_order_relaxed);
#endif
}

LOCKSTEP_HD std::uint32_t atomic_or(std::uint32_t& word, std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return atomicOr(&word, bits);
#else
  return std::atomic_ref(word).fetch_or(bits, std::memory_order_relaxed);
#endif
}

LOCKSTEP_HD std::uint32_t atomic_exchange(std::uint32_t& word, std::uint32_t value) {
#ifdef __CUDA_ARCH__
  return atomicExch(&word, value);
#else
  return std::atomic_ref(word).exchange(value, std::memory_order_relaxed);
#endif
}

/// Compare-and-swap: stores `value` if `word` holds `expected`, and returns the old value.
LOCKSTEP_HD std::uint32_t atomic_replace(std::uint32_t& word, std::uint32_t expected,
                                         std::uint32_t value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(&word, expected, value);
#else
  std::atomic_ref(word).compare_exchange_strong(expected, value, std::memory_order_relaxed);
  return expected;
#endif
}

LOCKSTEP_HD void atomic_add(std::uint64_t& word, std::uint64_t value) {
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<unsigned long long*>(&word), value);
#else
  std::atomic_ref(word).fetch_add(value, std::memory_order_relaxed);
#endif
}

LOCKSTEP_HD void atomic_or(std::uint64_t& word, std::uint64_t value) {
#ifdef __CUDA_ARCH__
  atomicOr(reinterpret_cast<unsigned long long*>(&word), value);
#else
  std::atomic_ref(word).fetch_or(value, std::memory_order_relaxed);
#endif
}

LOCKSTEP_HD void atomic_max(std::uint64_t& word, std::uint64_t value) {
#ifdef __CUDA_ARCH__
  atomicMax(reinterpret_cast<unsigned long long*>(&word), value);
#else
  const std::atomic_ref shared(word);
  std::uint64_t seen = shared.load(std::memory_order_relaxed);
  while (seen < value && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
#endif
}

/// Lowers `word` to `value`, and returns whether this call changed it.
LOCKSTEP_HD bool atomic_lower(std::uint64_t& word, std::uint64_t value) {
#ifdef __CUDA_ARCH__
  return value < *static_cast<volatile std::uint64_t*>(&word) &&
         value < atomicMin(reinterpret_cast<unsigned long long*>(&word), value);
#else
  const std::atomic_ref shared(word);
  std::uint64_t seen = shared.load(std::memory_order_relaxed);
  while (value < seen && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
  return value < seen;
#endif
}

}  // namespace lockstep::exec
