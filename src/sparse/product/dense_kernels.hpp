/// Computes dot products with dense operands, which need neither buckets nor searches. No other
/// rank takes part.
#pragma once

#include "sparse/product/fetch.hpp"
#include "sparse/product/spgemm.hpp"

namespace lockstep::sparse {

/// For each dot product, the offset of its column in a full operand, as a multiple of `stride`.
struct FullColumns {
  Array columns;
  Offset stride;
};

template <class Launcher>
FullColumns locate_full_columns(Launcher launcher, const Csc& operand, const Array& ids,
                                Index rows) {
  const bool has_no_gaps =
      operand.first_id == 0 && operand.hash.empty() && operand.size() == operand.slots() * rows;
  if (has_no_gaps && ids.width() == kOffsetBytes) {
    return {ids, static_cast<Offset>(rows)};
  }
  return {gather(launcher, operand.starts, slots_of(launcher, operand, ids)), 1};
}

/// Both operands must be full. No result is absent, and the flags are left as they are.
template <class Launcher>
void compute_full_dots(Launcher launcher, const Csc& a, const Csc& b, const DotList& list,
                       const DotResults& results, const DotRun& run) {
  const FullColumns left = locate_full_columns(launcher, a, list.a, run.inner);
  const FullColumns right = locate_full_columns(launcher, b, list.b, run.inner);
  run.kernels.full_dots(*launcher.device, {{view_of(a), left.columns.data(), left.stride},
                                           {view_of(b), right.columns.data(), right.stride},
                                           static_cast<Offset>(run.inner),
                                           static_cast<Offset>(list.size()),
                                           results.values.data<void>()});
}

/// The share of the places of an operand's columns that hold entries, if it is enough for a bitmap
/// to be smaller than the row indices. Otherwise, and for columns that are all short, it is 0.
inline double bitmap_density(const Csc& operand, Index rows) {
  constexpr Index kMinRows = 64;
  constexpr double kMinDensity = 0.125;
  const double places = static_cast<double>(operand.slots()) * static_cast<double>(rows);
  const auto entries = static_cast<double>(operand.size());
  return rows >= kMinRows && entries > 0 && entries >= kMinDensity * places &&
                 operand.rows.width() == kOffsetBytes
             ? entries / places
             : 0;
}

/// A `BitmapWord` for every 32 rows of each slot, the empty one included.
template <class Launcher>
Array make_bitmap(Launcher launcher, const Csc& operand, Index words_per_column) {
  using detail::BitmapWord;
  return tabulate(launcher, (operand.slots() + 1) * words_per_column, sizeof(BitmapWord),
                  [words_per_column, view = operand.view()] LOCKSTEP_KERNEL(Index word) {
                    const Index slot = word / words_per_column;
                    const Index low = word % words_per_column * BitmapWord::kRows;
                    const Index end = view.starts[slot + 1];
                    const Index first = view.rows.lower_bound(view.starts[slot], end, low);
                    Word bits = 0;
                    for (Index p = first; p < end && view.rows[p] < low + BitmapWord::kRows; ++p) {
                      bits |= Word{1} << view.rows[p] % BitmapWord::kRows;
                    }
                    return first << 32 | bits;
                  });
}

/// Makes a bitmap of the denser operand, and walks along the other's columns.
template <class Launcher>
void compute_bitmap_dots(Launcher launcher, const Csc& a, const Csc& b, const DotList& list,
                         const DotResults& results, const DotRun& run) {
  const bool a_is_bitmap = bitmap_density(a, run.inner) > bitmap_density(b, run.inner);
  const Csc& dense = a_is_bitmap ? a : b;
  const Csc& walked = a_is_bitmap ? b : a;
  const auto words_per_column = exec::ceil_div<Index>(run.inner, detail::BitmapWord::kRows);
  const Array words = make_bitmap(launcher, dense, words_per_column);
  const Array dense_slots = slots_of(launcher, dense, a_is_bitmap ? list.a : list.b);
  const Array walked_slots = slots_of(launcher, walked, a_is_bitmap ? list.b : list.a);
  run.kernels.bitmap_dots(
      *launcher.device, {view_of(walked), walked.starts.data(), walked_slots.data(), view_of(dense),
                         words.data<detail::BitmapWord>(), static_cast<Offset>(words_per_column),
                         dense_slots.data(), a_is_bitmap, static_cast<Offset>(list.size()),
                         results.absent.data<std::uint8_t>(), results.values.data<void>()});
}

/// Returns false, and does nothing, unless an operand is dense.
template <class Launcher>
bool compute_dense_dots(Launcher launcher, const Csc& a, const Csc& b, const DotList& list,
                        const DotResults& results, DotRun& run) {
  if (run.are_full) {
    compute_full_dots(launcher, a, b, list, results, run);
  } else if (bitmap_density(a, run.inner) > 0 || bitmap_density(b, run.inner) > 0) {
    compute_bitmap_dots(launcher, a, b, list, results, run);
  } else {
    return false;
  }
  run.counts.dots[BucketCounts::kDense] += list.size();
  run.counts.work += list.size() * run.inner;
  return true;
}

}  // namespace lockstep::sparse
