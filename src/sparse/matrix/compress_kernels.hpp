/// Defines the conversions between coordinate lists and compressed sparse columns.
#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <string>

#include "lockstep/error.hpp"
#include "lockstep/exec/atomic.hpp"
#include "sparse/matrix/compress.hpp"
#include "sparse/matrix/primitives.hpp"

namespace lockstep::sparse {

/// A column of the hypersparse form takes about as much memory as this many slots of ordinary CSC.
inline constexpr Index kHypersparseCost = 6;
inline constexpr Index kMaxHypersparseColumns = Index{1} << 29;

/// Fills the hash table that maps the ids of a hypersparse matrix's columns to their slots.
template <class Launcher>
void build_column_hash(Launcher launcher, Csc& columns) {
  if (columns.slots() > kMaxHypersparseColumns) {
    throw InputError("a rank would hold " + std::to_string(columns.slots()) +
                     " hypersparse columns, and the limit is 2^29; use more ranks");
  }
  columns.hash =
      filled(launcher, std::bit_ceil(2 * columns.slots()), kOffsetBytes, columns.slots());
  launcher.for_each_uneven(columns.slots(), [view = columns.view()] LOCKSTEP_KERNEL(Index slot) {
    const auto vacant = static_cast<Offset>(view.slots);
    Index cell = view.first_probe(view.ids[slot]);
    while (exec::atomic_replace(view.hash[cell], vacant, static_cast<Offset>(slot)) != vacant) {
      cell = view.next_probe(cell);
    }
  });
}

template <class Launcher>
Csc compress(Launcher launcher, const Coo& entries) {
  const Array starts = run_starts(launcher, entries.columns);
  return compress_columns(launcher, gather(launcher, entries.columns, starts), starts, entries.rows,
                          entries.values);
}

template <class Launcher>
Csc compress_columns(Launcher launcher, const Array& ids, const Array& starts, const Array& rows,
                     const Array& values) {
  const Index nonempty = ids.size();
  const Index first = nonempty > 0 ? ids.at(0) : 0;
  const Index span = nonempty > 0 ? ids.at(nonempty - 1) - first + 1 : 0;
  const bool hypersparse = span > std::min(kHypersparseCost * nonempty, exec::kMaxArraySize);
  const Index slots = hypersparse ? nonempty : span;
  Csc columns{.first_id = first, .rows = rows, .values = values};
  columns.starts = tabulate(
      launcher, slots + 2, kOffsetBytes,
      [=, ids = ids.view(), starts = starts.view(), end = rows.size()] LOCKSTEP_KERNEL(Index slot) {
        const Index next = hypersparse ? slot : ids.lower_bound(0, nonempty, first + slot);
        return next < nonempty ? starts[next] : end;
      });
  if (hypersparse) {
    columns.ids = ids;
    build_column_hash(launcher, columns);
  }
  return columns;
}

template <class Launcher>
Coo expand(Launcher launcher, const Csc& local, Shape shape) {
  // Each slot is counted at its last entry, and a scan then gives every entry's slot. Slot 0 is
  // never empty, so each slot ends just after some entry.
  const Array slots = filled(launcher, local.size(), kOffsetBytes, 0);
  launcher.for_each_uneven(local.slots(),
                           [starts = local.starts.data(), ends = slots.data()] LOCKSTEP_KERNEL(
                               Index slot) { exec::atomic_add(ends[starts[slot + 1] - 1], 1); });
  exec::exclusive_scan(*launcher.device, slots);
  return {local.rows,
          tabulate(launcher, local.size(), index_width(shape.columns),
                   [view = local.view(), slots = slots.data()] LOCKSTEP_KERNEL(Index p) {
                     return view.id(slots[p]);
                   }),
          local.values};
}

template <class Launcher>
Array iso_if_possible(Launcher launcher, const comm::Communicator& ranks, const Array& values) {
  if (values.is_constant()) {
    return values;
  }
  const Word first = ranks.min(values.empty() ? std::numeric_limits<std::int64_t>::max()
                                              : static_cast<std::int64_t>(values.at(0)));
  const Index others = launcher.fold(
      values.size(), FoldSum{},
      [first, all = values.view()] LOCKSTEP_KERNEL(Index p) { return all[p] != first; });
  return ranks.any(others > 0) ? values : Array::constant(values.size(), first);
}

template <class Launcher>
Matrix make_matrix(Launcher launcher, const Distribution& distribution, Type type, Csc columns) {
  const Index count = distribution.ranks().sum(columns.size());
  columns.values = count > 0 ? iso_if_possible(launcher, distribution.ranks(), columns.values)
                             : Array::constant(0, 0);
  return Matrix(std::make_shared<const MatrixData>(
      MatrixData{distribution, type, count, std::move(columns)}));
}

template <class Launcher>
Matrix make_full_matrix(Launcher launcher, const comm::Context& context, Index rows, Type type,
                        const Array& values) {
  const Index own = values.size() / rows;
  const std::vector<Index> partition = context.ranks().offsets(own);
  Csc columns;
  columns.first_id = partition[context.ranks().rank()];
  columns.starts = tabulate(
      launcher, own + 2, kOffsetBytes,
      [own, rows] LOCKSTEP_KERNEL(Index slot) { return (slot < own ? slot : own) * rows; });
  columns.rows = tabulate(launcher, values.size(), index_width(rows),
                          [rows] LOCKSTEP_KERNEL(Index p) { return p % rows; });
  columns.values = values;
  return make_matrix(launcher, {&context, {rows, partition.back()}, partition}, type,
                     std::move(columns));
}

template Csc compress_columns(UnitLauncher, const Array&, const Array&, const Array&, const Array&);
template Matrix make_full_matrix(UnitLauncher, const comm::Context&, Index, Type, const Array&);
template Csc compress(UnitLauncher, const Coo&);
template Coo expand(UnitLauncher, const Csc&, Shape);
template Array iso_if_possible(UnitLauncher, const comm::Communicator&, const Array&);
template Matrix make_matrix(UnitLauncher, const Distribution&, Type, Csc);

}  // namespace lockstep::sparse
