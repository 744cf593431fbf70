/// Adds the terms of inner products to their accumulators, for the solvers' kernels and for those
/// of an operator that fuses them.
#pragma once

#include <algorithm>
#include <array>
#include <functional>

#include "lockstep/krylov/operator.hpp"

#ifdef __CUDACC__
#include "lockstep/reduce/sums.cuh"
#endif

namespace lockstep::krylov {

/// A host thread's part of one column's products.
class ThreadProducts {
 public:
  explicit ThreadProducts(const ProductSums& products)
      : products_(&products), parts_(products.count()) {}

  /// Adds `term(i)` for each wanted product i.
  template <class Term>
  void add(const Term& term) {
    unsigned rest = products_->wanted;
    for (reduce::ExactSum& part : parts_) {
      part.add(term(std::countr_zero(rest)));
      rest &= rest - 1;
    }
  }

  void merge(int column) const {
    if (!parts_.empty()) {
      products_->sums->merge(column * products_->count(), parts_);
    }
  }

 private:
  const ProductSums* products_;
  std::vector<reduce::ExactSum> parts_;
};

/// Shares [0, `items`) among the host's threads, unless the work is too short to wake them for.
inline void share_sites(const exec::Device& device, std::int64_t items, std::int64_t item_sites,
                        const std::function<void(std::int64_t, std::int64_t)>& work) {
  constexpr std::int64_t kFewestSharedSites = 1024;
  if (items * item_sites < kFewestSharedSites) {
    work(0, items);
  } else {
    exec::parallel_for(device, items, work);
  }
}

#ifdef __CUDACC__
/// A GPU kernel's handle on a `ProductSums`.
class WarpProducts {
 public:
  explicit WarpProducts(const ProductSums& products)
      : limbs_(products.wanted != 0 ? products.sums->limbs(0) : nullptr),
        wanted_(products.wanted) {}

  /// All threads of a warp make the call, for the same column.
  template <class T>
  __device__ __forceinline__ void add(int column, std::array<T, kProductTerms> terms) const {
    if (wanted_ == 0) {
      return;
    }
    const unsigned replica = (blockIdx.x + blockIdx.y + blockIdx.z) % reduce::kReplicas;
    std::int64_t* limbs =
        limbs_ + (column * __popc(wanted_) * kSlotLimbs + replica * reduce::kLimbs);
#if __CUDA_ARCH__ >= 800
    if constexpr (std::is_same_v<T, float>) {
      if (!__any_sync(exec::kWholeWarp, add_large_terms(limbs, terms))) {
        return;
      }
    }
#endif
    // The loop stays rolled, to spare the instruction cache, and so the terms are selected.
#pragma unroll 1
    for (unsigned rest = wanted_; rest != 0; rest &= rest - 1, limbs += kSlotLimbs) {
      T term = terms[0];
#pragma unroll
      for (int i = 1; i < kProductTerms; ++i) {
        term = __ffs(static_cast<int>(rest)) == i + 1 ? terms[i] : term;
      }
      reduce::detail::warp_add(limbs, term);
    }
  }

 private:
  static constexpr int kSlotLimbs = reduce::kReplicas * reduce::kLimbs;

#if __CUDA_ARCH__ >= 800
  /// A double holds the exact sum of 32 floats whose exponents differ by at most 24, and that sum
  /// costs a third of `warp_add`. Adds such terms, and zeroes them. Returns whether any is left.
  __device__ __forceinline__ bool add_large_terms(std::int64_t* limbs,
                                                  std::array<float, kProductTerms>& terms) const {
    constexpr unsigned kWindow = 24;
    const unsigned lane = threadIdx.x % exec::kWarp;
    bool has_small = false;
    double own = 0;
#pragma unroll
    for (int i = 0; i < kProductTerms; ++i) {
      if ((wanted_ >> i & 1U) != 0) {
        const unsigned exponent = __float_as_uint(std::abs(terms[i])) >> 23;
        const bool is_small = exponent + kWindow < __reduce_max_sync(exec::kWholeWarp, exponent);
        double total = is_small ? 0 : terms[i];
#pragma unroll
        for (int distance = exec::kWarp / 2; distance > 0; distance /= 2) {
          total += __shfl_xor_sync(exec::kWholeWarp, total, distance);
        }
        own = lane == i ? total : own;
        terms[i] = is_small ? terms[i] : 0;
        has_small = has_small || terms[i] != 0;
      }
    }
    if (own != 0) {
      const reduce::Digits digits = reduce::digits_of(own);
      limbs += __popc(wanted_ & ((1U << lane) - 1)) * kSlotLimbs + digits.first_limb;
#pragma unroll
      for (int i = 0; i < 3; ++i) {
        atomicAdd(reinterpret_cast<unsigned long long*>(limbs + i), digits.values[i]);
      }
    }
    return has_small;
  }
#endif

  std::int64_t* limbs_;
  unsigned wanted_;
};
#endif

}  // namespace lockstep::krylov
