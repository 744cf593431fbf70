/// The product of a matrix and a vector (SpMV), y = A'x, in the sliced ELLPACK format with sorted
/// lengths (SELL-C-sigma: Kreutzer, Hager, Wellein, Fehske and Bishop, 2014).
///
/// Each column is cut into *chunks* of at most `kChunkEntries`. One thread adds a chunk's terms by
/// ascending row, and another adds the sums of a column's chunks in their order. The chunks are
/// sorted by length, and the entries of a warp's chunks, which make a *slice*, are interleaved.
///
/// The GPU is bound by the gathers from x, each of which moves 32 bytes from the L2 cache. So the
/// matrix streams past the L1 cache, and x is ordered to keep its most used values there.
#pragma once

#include <array>

#include "lockstep/sparse/kernels/dot.hpp"

namespace lockstep::sparse::detail {

inline constexpr Offset kChunkEntries = 256;

struct SlicedProduct {
  Offset chunk_count;
  const Offset* slice_starts;
  const Offset* lengths;  ///< For each sorted chunk, its entries.
  const Offset* chunks;   ///< For each sorted chunk, its number before the sorting.
  OperandView a;          ///< Its rows are offsets in x, of 32 bits.

  OperandView x;
  const std::uint8_t* x_absent;  ///< Null if x is full. Then so are the other two such arrays.

  void* chunk_values;
  std::uint8_t* chunk_absent;

  Offset column_count;
  const Offset* first_chunks;  ///< Each column's first chunk, and then the number of chunks.
  void* values;
  std::uint8_t* absent;
};

/// Reads a value that won't be needed again, without giving it a place in the GPU's L1 cache.
template <class T>
LOCKSTEP_HD T read_once(const T* address) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 4) {
    std::uint32_t bits = 0;
    asm("ld.global.nc.L1::no_allocate.b32 %0, [%1];" : "=r"(bits) : "l"(address));
    return from_bits<std::conditional_t<Scalar<T>, T, std::int32_t>>(bits);
  } else if constexpr (sizeof(T) == 8) {
    std::uint64_t bits = 0;
    asm("ld.global.nc.L1::no_allocate.b64 %0, [%1];" : "=l"(bits) : "l"(address));
    return from_bits<T>(bits);
  } else {
    return *address;
  }
#else
  return *address;
#endif
}

/// The kernel that sums each chunk. A slice has `kHeight` chunks.
template <class S, Offset kHeight>
struct SumChunks {
  using Value = typename S::Value;
  /// The loads that a thread has in flight.
  static constexpr Offset kLoads = kHeight > 1 ? 8 : 1;

  SlicedProduct in;

  LOCKSTEP_HD void operator()(std::uint64_t chunk) const {
    const auto a = Column<Offset, Value>::in(
        in.a, in.slice_starts[chunk / kHeight] + chunk % kHeight, in.lengths[chunk]);
    const auto x = Column<Offset, Value>::in(in.x, 0, 0);
    Accumulator<S> sum;
    for (Offset first = 0; first < a.length; first += kLoads) {
      std::array<Offset, kLoads> rows;
      std::array<Value, kLoads> terms;
      LOCKSTEP_UNROLL
      for (Offset i = 0; i < kLoads; ++i) {
        const Offset p = (first + i) * kHeight;
        const bool inside = first + i < a.length;
        rows[i] = inside ? read_once(a.rows + p) : 0;
        terms[i] = inside && a.values != nullptr ? read_once(a.values + p) : a.iso;
      }
      LOCKSTEP_UNROLL
      for (Offset i = 0; i < kLoads; ++i) {
        terms[i] = S::multiply(terms[i], x.value(rows[i]));
      }
      LOCKSTEP_UNROLL
      for (Offset i = 0; i < kLoads; ++i) {
        if (first + i < a.length && (in.x_absent == nullptr || in.x_absent[rows[i]] == 0)) {
          sum.add_unless_final(terms[i]);
        }
      }
    }
    sum.store_both(in.chunk_values, in.chunk_absent, in.chunks[chunk]);
  }
};

/// The kernel that adds the sums of each column's chunks.
template <class S>
struct SumColumns {
  SlicedProduct in;

  LOCKSTEP_HD void operator()(std::uint64_t column) const {
    const auto* sums = static_cast<const typename S::Value*>(in.chunk_values);
    const Offset end = in.first_chunks[column + 1];
    Accumulator<S> sum;
    LOCKSTEP_UNROLL_BY(8)
    for (Offset chunk = in.first_chunks[column]; chunk < end; ++chunk) {
      if (in.chunk_absent == nullptr || in.chunk_absent[chunk] == 0) {
        sum.add_unless_final(sums[chunk]);
      }
    }
    sum.store_both(in.values, in.absent, static_cast<Offset>(column));
  }
};

template <class S, class Launcher>
void multiply_sliced(exec::Device& device, const SlicedProduct& product) {
  const Launcher launcher{&device};
  launcher.for_each_uneven(product.chunk_count, SumChunks<S, Launcher::kWarpLanes>{product});
  launcher.for_each_uneven(product.column_count, SumColumns<S>{product});
}

}  // namespace lockstep::sparse::detail
