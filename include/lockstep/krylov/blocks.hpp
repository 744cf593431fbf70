/// How a kernel loads and stores the block of complex numbers at a site, in each precision.
///
/// A block is a run of cells. A cell is a `double`, a `float`, or a `float` whose bits are the two
/// 16-bit parts of a complex number. The cells are moved in words of 16 bytes, and eight sites
/// interleave their words, as in a `comm::Field`.
///
/// The functions are templates on the type of the site's index and on the real type `T`. A CPU
/// kernel can so run several sites in a vector register, by overloading those of the first section.
#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <cstring>
#include <type_traits>

#include "lockstep/comm/field_view.hpp"
#include "lockstep/exec/complex.hpp"
#include "lockstep/exec/math.hpp"
#include "lockstep/krylov/vectors.hpp"

namespace lockstep::krylov {

using comm::Access;
using math::Complex;

inline constexpr int kWordBytes = 16;

template <Precision P>
using RealOf = std::conditional_t<P == Precision::fp64, double, float>;

template <class Real>
inline constexpr int kCellsInWord = kWordBytes / sizeof(Real);

/// The cells that hold so many complex numbers.
template <Precision P>
constexpr int cells_for(int entries) {
  return P == Precision::fixed16 ? entries : 2 * entries;
}

/// The largest integer of a 16-bit block. It leaves a bit spare, so that the sum of two entries is
/// exact in 16 bits too.
inline constexpr float kFixedRange = 16383;
/// An integer n from -32768 to 32767 is stored as the low 16 bits of the float n + `kFixedBias`.
inline constexpr float kFixedBias = 0x1p23F + 0x1p15F;
inline constexpr std::uint32_t kFixedExponent = 0x4b000000;

// The operations on one site.

template <class To, class From>
LOCKSTEP_HD To same_bits(const From& from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

template <class Real, std::integral Index>
LOCKSTEP_HD Real* address_of(Real* field, Index site, int words) {
  using Word = comm::Word<kWordBytes>;
  using Pointer = std::conditional_t<std::is_const_v<Real>, const Word*, Word*>;
  return reinterpret_cast<Real*>(comm::first_word(reinterpret_cast<Pointer>(field), site, words));
}

template <Access Policy, class Real>
LOCKSTEP_HD auto load_word(const Real* address, int word) {
  using Word = std::array<Real, kCellsInWord<Real>>;
  const Real* from = address + std::ptrdiff_t{word} * kCellsInWord<Real> * comm::kSitesPerGroup;
#ifdef __CUDA_ARCH__
  using Native = std::conditional_t<sizeof(Real) == sizeof(double), double2, float4>;
  const auto* native = reinterpret_cast<const Native*>(from);
  return same_bits<Word>(Policy == Access::shared ? __ldg(native) : __ldcs(native));
#else
  Word cells;
  std::memcpy(&cells, from, sizeof cells);
  return cells;
#endif
}

template <class Real>
LOCKSTEP_HD void store_word(Real* address, int word,
                            const std::array<Real, kCellsInWord<Real>>& cells) {
  Real* to = address + std::ptrdiff_t{word} * kCellsInWord<Real> * comm::kSitesPerGroup;
#ifdef __CUDA_ARCH__
  using Native = std::conditional_t<sizeof(Real) == sizeof(double), double2, float4>;
  *reinterpret_cast<Native*>(to) = same_bits<Native>(cells);
#else
  std::memcpy(to, &cells, sizeof cells);
#endif
}

template <std::integral Index>
LOCKSTEP_HD float load_scale(const float* scales, Index site) {
  return scales[site];
}

LOCKSTEP_HD void store_scale(float* scales, std::int64_t site, float scale) {
  scales[site] = scale;
}

/// Splits a cell into two floats, each an integer plus `kFixedBias`. No conversion instruction is
/// needed, and those run at a quarter of the rate.
LOCKSTEP_HD Complex<float> split_cell(float cell) {
  const auto bits = same_bits<std::uint32_t>(cell);
#ifdef __CUDA_ARCH__
  return {__uint_as_float(__byte_perm(bits, kFixedExponent, 0x7610)),
          __uint_as_float(__byte_perm(bits, kFixedExponent, 0x7632))};
#else
  return {same_bits<float>(kFixedExponent | (bits & 0xffffU)),
          same_bits<float>(kFixedExponent | bits >> 16U)};
#endif
}

LOCKSTEP_HD float join_cell(float re, float im) {
#ifdef __CUDA_ARCH__
  return __uint_as_float(__byte_perm(__float_as_uint(re), __float_as_uint(im), 0x5410));
#else
  return same_bits<float>((same_bits<std::uint32_t>(re) & 0xffffU) | same_bits<std::uint32_t>(im)
                                                                         << 16U);
#endif
}

/// The larger of |x| and `largest`, which isn't negative. A NaN is larger than any number.
LOCKSTEP_HD float larger_magnitude(float largest, float x) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(largest) : "f"(fabsf(x)));
  return largest;
#else
  const auto magnitude = same_bits<std::uint32_t>(std::abs(x));
  const auto other = same_bits<std::uint32_t>(largest);
  return same_bits<float>(magnitude > other ? magnitude : other);
#endif
}

// The blocks.

template <class T, std::size_t Count>
using Entries = std::array<Complex<T>, Count>;

/// `Count` complex numbers as they are stored. The scale is 1 unless they have 16 bits.
template <Precision P, class T, int Count>
struct StoredBlock {
  std::array<T, cells_for<P>(Count)> cells;
  T scale;

  /// Takes numbers that 16 bits can hold after the multiplication, with the scale 1.
  LOCKSTEP_HD static StoredBlock rounded(const Entries<T, Count>& entries, const T& multiplier) {
    using std::fma;
    StoredBlock block;
    block.scale = 1;
    LOCKSTEP_UNROLL
    for (std::size_t i = 0; i < Count; ++i) {
      if constexpr (P == Precision::fixed16) {
        block.cells[i] = join_cell(fma(entries[i].re, multiplier, T(kFixedBias)),
                                   fma(entries[i].im, multiplier, T(kFixedBias)));
      } else {
        block.cells[2 * i] = entries[i].re;
        block.cells[2 * i + 1] = entries[i].im;
      }
    }
    return block;
  }

  /// Takes any numbers. An infinity or a NaN comes through in the scale.
  LOCKSTEP_HD static StoredBlock of(const Entries<T, Count>& entries) {
    if constexpr (P == Precision::fixed16) {
      constexpr float kSmallest = 1e-30F;
      T largest = kSmallest;
      LOCKSTEP_UNROLL
      for (const Complex<T>& entry : entries) {
        largest = larger_magnitude(larger_magnitude(largest, entry.re), entry.im);
      }
      const T scale = largest * T(1 / kFixedRange);
      StoredBlock block = rounded(entries, math::portable::reciprocal_of_normal(scale));
      block.scale = scale;
      return block;
    } else {
      return rounded(entries, 1);
    }
  }

  /// The numbers in units of the scale. In 16 bits, each part still has `kFixedBias` added.
  [[nodiscard]] LOCKSTEP_HD Entries<T, Count> biased() const {
    Entries<T, Count> entries;
    LOCKSTEP_UNROLL
    for (std::size_t i = 0; i < Count; ++i) {
      if constexpr (P == Precision::fixed16) {
        entries[i] = split_cell(cells[i]);
      } else {
        entries[i] = {cells[2 * i], cells[2 * i + 1]};
      }
    }
    return entries;
  }

  /// The numbers in units of the scale.
  [[nodiscard]] LOCKSTEP_HD Entries<T, Count> unscaled() const {
    Entries<T, Count> entries = biased();
    if constexpr (P == Precision::fixed16) {
      LOCKSTEP_UNROLL
      for (Complex<T>& entry : entries) {
        entry = entry - Complex<T>{kFixedBias, kFixedBias};
      }
    }
    return entries;
  }

  [[nodiscard]] LOCKSTEP_HD Entries<T, Count> values() const {
    Entries<T, Count> entries = unscaled();
    if constexpr (P == Precision::fixed16) {
      LOCKSTEP_UNROLL
      for (Complex<T>& entry : entries) {
        entry = scale * entry;
      }
    }
    return entries;
  }
};

/// Loads cells `First` to `First + Count - 1` of a site that has `total` cells, in whole words of
/// `Real`s. Those past the total keep their value in `cells`. `address(word)` is that of the site.
template <Access Policy, class Real, int First = 0, class Address, class T, std::size_t Count>
LOCKSTEP_HD void load_cells(const Address& address, int total, std::array<T, Count>& cells) {
  constexpr int kInWord = kCellsInWord<Real>;
  LOCKSTEP_UNROLL
  for (int word = First / kInWord; word * kInWord < First + int{Count}; ++word) {
    if (word * kInWord < total) {
      const auto loaded = load_word<Policy>(address(word), word);
      LOCKSTEP_UNROLL
      for (int i = 0; i < kInWord; ++i) {
        if (const int k = word * kInWord + i - First; k >= 0 && k < int{Count}) {
          cells[k] = loaded[i];
        }
      }
    }
  }
}

/// Stores the first `total` cells, which must be whole words.
template <class Real, class Index, class T, std::size_t Count>
LOCKSTEP_HD void store_cells(Real* field, const Index& site, int total,
                             const std::array<T, Count>& cells) {
  constexpr int kInWord = kCellsInWord<Real>;
  const auto address = address_of(field, site, total / kInWord);
  LOCKSTEP_UNROLL
  for (int word = 0; word < int{Count} / kInWord; ++word) {
    if (word * kInWord < total) {
      std::array<T, kInWord> stored;
      LOCKSTEP_UNROLL
      for (int i = 0; i < kInWord; ++i) {
        stored[i] = cells[word * kInWord + i];
      }
      store_word(address, word, stored);
    }
  }
}

/// Loads `Count` numbers of a site that has `total`, from number `First` on. Any past the total are
/// zero. `Access::once` also suits a vector that the kernel overwrites.
template <Precision P, class T, int Count, Access Policy, int First = 0, class Index>
LOCKSTEP_HD StoredBlock<P, T, Count> load_block(const VectorsView& vectors, int column,
                                                const Index& site, int total = Count) {
  auto block = StoredBlock<P, T, Count>::rounded({}, 0);
  const RealOf<P>* field = vectors.numbers<RealOf<P>>(column);
  const int words = cells_for<P>(total) / kCellsInWord<RealOf<P>>;
  load_cells<Policy, RealOf<P>, cells_for<P>(First)>(
      [address = address_of(field, site, words)](int /*word*/) { return address; },
      cells_for<P>(total), block.cells);
  if constexpr (P == Precision::fixed16) {
    block.scale = load_scale(vectors.scales(column), site);
  }
  return block;
}

template <Precision P, class T, int Count, class Index>
LOCKSTEP_HD void store_block(const VectorsView& vectors, int column, const Index& site,
                             const StoredBlock<P, T, Count>& block, int total = Count) {
  store_cells(vectors.numbers<RealOf<P>>(column), site, cells_for<P>(total), block.cells);
  if constexpr (P == Precision::fixed16) {
    store_scale(vectors.scales(column), site, block.scale);
  }
}

/// Converts numbers to another precision.
template <class To, class From, std::size_t Count>
LOCKSTEP_HD Entries<To, Count> converted(const Entries<From, Count>& entries) {
  Entries<To, Count> result;
  LOCKSTEP_UNROLL
  for (std::size_t i = 0; i < Count; ++i) {
    result[i] = {static_cast<To>(entries[i].re), static_cast<To>(entries[i].im)};
  }
  return result;
}

/// Returns a x + y, for a real or a complex a.
template <class Factor, class T, std::size_t Count>
LOCKSTEP_HD Entries<T, Count> add_multiple(const Factor& a, const Entries<T, Count>& x,
                                           Entries<T, Count> y) {
  LOCKSTEP_UNROLL
  for (std::size_t i = 0; i < Count; ++i) {
    y[i] = mul_add(a, x[i], y[i]);
  }
  return y;
}

/// Returns a x, for a real or a complex a.
template <class Factor, class T, std::size_t Count>
LOCKSTEP_HD Entries<T, Count> multiple(const Factor& a, Entries<T, Count> x) {
  LOCKSTEP_UNROLL
  for (Complex<T>& entry : x) {
    entry = a * entry;
  }
  return x;
}

/// Returns the sum of conj(x) y.
template <class T, std::size_t Count>
LOCKSTEP_HD Complex<T> inner_product(const Entries<T, Count>& x, const Entries<T, Count>& y) {
  Complex<T> sum = conj(x[0]) * y[0];
  LOCKSTEP_UNROLL
  for (std::size_t i = 1; i < Count; ++i) {
    sum = mul_add(conj(x[i]), y[i], sum);
  }
  return sum;
}

}  // namespace lockstep::krylov
