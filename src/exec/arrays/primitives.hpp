/// Sorting, scanning and selecting, by CUB on the GPU and by threads on the CPU.
#pragma once

#include "exec/arrays/array.hpp"
#include "lockstep/exec/cuda.hpp"

namespace lockstep::exec {

/// Sorts keys of 4 or 8 bytes stably, by their bits from `first_bit` up to `bits`, and moves the
/// 4-byte tags with them. Other copies of the arrays keep their order.
void sort_pairs(Device& device, Array& keys, Array& tags, int bits, int first_bit = 0);

/// Replaces each word of 4 or 8 bytes by the sum of the words before it.
void exclusive_scan(Device& device, const Array& words);

/// Returns the offsets of the non-zero bytes of `flags`, in ascending order (stream compaction).
Array flagged(Device& device, const Array& flags);

/// The GPU's versions of the functions above, for arrays that aren't empty. `radix_sort` returns
/// true if it leaves its result in the spare arrays.
bool radix_sort(Cuda launcher, const Array& keys, const Array& tags, const Array& spare_keys,
                const Array& spare_tags, int bits, int first_bit);
void prefix_sum(Cuda launcher, const Array& words);
Array compact(Cuda launcher, const Array& flags);

}  // namespace lockstep::exec
