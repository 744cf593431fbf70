/// Between sorted entries and compressed columns.
#pragma once

#include <limits>
#include <string>

#include "lockstep/error.hpp"
#include "lockstep/exec/atomic.hpp"
#include "sparse/parallel.hpp"

namespace lockstep::sparse {

/// A hypersparse column costs about as much as this many slots of the sparse form.
inline constexpr Word kHypersparseCost = 6;

template <class On>
void hash_ids(const On& on, Columns& columns) {
  if (columns.slots() > Word{1} << 29) {
    throw InputError("a rank would hold " + std::to_string(columns.slots()) +
                     " hypersparse columns, and the limit is 2^29; use more ranks");
  }
  columns.hash = filled(on, std::bit_ceil(2 * columns.slots()), kOffsetBytes, columns.slots());
  on.for_each(columns.slots(), [view = columns.view()] LOCKSTEP_KERNEL(Word slot) {
    const auto vacant = static_cast<Offset>(view.slots);
    Word cell = view.home(view.ids[slot]);
    while (exec::atomic_replace(view.hash[cell], vacant, static_cast<Offset>(slot)) != vacant) {
      cell = view.after(cell);
    }
  });
}

/// From entries sorted by column and row, in whichever form is smaller.
template <class On>
Columns compress(const On& on, const Entries& entries) {
  const Array heads = run_starts(on, entries.columns);
  const Array ids = gather(on, entries.columns, heads);
  const Word used = ids.size();
  const Word first = used > 0 ? ids.at(0) : 0;
  const Word span = used > 0 ? ids.at(used - 1) - first + 1 : 0;
  const bool hypersparse = span > std::min(kHypersparseCost * used, exec::kMaxArraySize);
  const Word slots = hypersparse ? used : span;
  Columns columns{.first = first, .rows = entries.rows, .values = entries.values};
  columns.starts = tabulate(
      on, slots + 2, kOffsetBytes,
      [=, ids = ids.view(), heads = heads.view(), end = entries.size()] LOCKSTEP_KERNEL(Word slot) {
        const Word next = hypersparse ? slot : ids.lower_bound(0, used, first + slot);
        return next < used ? heads[next] : end;
      });
  if (hypersparse) {
    columns.ids = ids;
    hash_ids(on, columns);
  }
  return columns;
}

/// A rank's entries, with each one's column written out.
template <class On>
Entries expand(const On& on, const MatrixData& matrix) {
  const Columns& own = matrix.own;
  // Slot 0 is never empty, so each slot ends just after some entry.
  const Array slots = filled(on, own.size(), kOffsetBytes, 0);
  on.for_each(own.slots(), [starts = own.starts.data(), ends = slots.data()] LOCKSTEP_KERNEL(
                               Word slot) { exec::atomic_add(ends[starts[slot + 1] - 1], 1); });
  exec::exclusive_scan(on.context->device(), slots);
  return {own.rows,
          tabulate(on, own.size(), index_width(matrix.shape.columns),
                   [view = own.view(), slots = slots.data()] LOCKSTEP_KERNEL(Word p) {
                     return view.id(slots[p]);
                   }),
          own.values};
}

/// A constant array, if all ranks have one and the same value throughout.
template <class On>
Array iso_if_possible(const On& on, const Array& values) {
  if (values.is_constant()) {
    return values;
  }
  const comm::Communicator& ranks = on.context->ranks();
  const Word first = ranks.min(values.empty() ? std::numeric_limits<std::int64_t>::max()
                                              : static_cast<std::int64_t>(values.at(0)));
  const Word others =
      on.fold(values.size(), Add{},
              [first, all = values.view()] LOCKSTEP_KERNEL(Word p) { return all[p] != first; });
  return ranks.any(others > 0) ? values : Array::constant(values.size(), first);
}

/// A matrix with the shape and owners of `like`, from this rank's sorted entries.
template <class On>
Matrix make_matrix(const On& on, const MatrixData& like, Type type, Entries entries) {
  const Word count = on.context->ranks().sum(entries.size());
  entries.values = count > 0 ? iso_if_possible(on, entries.values) : Array::constant(0, 0);
  return Matrix(std::make_shared<const MatrixData>(
      MatrixData{on.context, like.shape, type, like.bounds, count, compress(on, entries)}));
}

}  // namespace lockstep::sparse
