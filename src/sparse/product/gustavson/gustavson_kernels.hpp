/// Defines Gustavson's method around its two passes: the ranks' ranges, the operands in the form
/// that the kernels read, the pattern of C, and its tiles.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "lockstep/exec/trace.hpp"
#include "sparse/matrix/compress.hpp"
#include "sparse/matrix/elementwise.hpp"
#include "sparse/product/fetch.hpp"
#include "sparse/product/gustavson/gustavson.hpp"
#include "sparse/product/gustavson/symbolic.hpp"

namespace lockstep::sparse {

template <class Launcher>
Index count_terms(Launcher launcher, const Matrix& a, const Matrix& b) {
  const Array lengths = column_lengths(launcher, a.data(), b.data().local.rows);
  return a.data().ranks().sum(
      launcher.fold(lengths.size(), FoldSum{},
                    [lengths = lengths.data()] LOCKSTEP_KERNEL(Index p) { return lengths[p]; }));
}

/// Cuts B's columns into ranges of equal work, which is the terms and one for each entry of B.
template <class Launcher>
std::vector<Index> partition_by_terms(Launcher launcher, const MatrixData& a, const MatrixData& b) {
  const comm::Communicator& ranks = b.ranks();
  if (ranks.size() == 1) {
    return b.partition;
  }
  const Array lengths = column_lengths(launcher, a, b.local.rows);
  const Array before = prefix_sums(
      launcher, lengths.size(), sizeof(Index),
      [lengths = lengths.data()] LOCKSTEP_KERNEL(Index p) { return Index{lengths[p]} + 1; });
  const std::vector<Index> offsets = ranks.offsets(before.at(lengths.size()));
  const Array columns = expand(launcher, b).columns;
  std::vector<Index> partition(ranks.size() + 1);
  for (int r = 1; r < ranks.size(); ++r) {
    const Index cut = share(offsets.back(), r, ranks.size());
    if (cut >= offsets[ranks.rank()] && cut < offsets[ranks.rank() + 1]) {
      partition[r] =
          columns.at(lower_bounds(launcher, before, {cut - offsets[ranks.rank()] + 1})[0] - 1);
    }
  }
  ranks.sum(partition);
  partition.back() = b.shape.columns;
  return partition;
}

/// A rank's columns of B, with all the columns of A that they need.
struct LocalProduct {
  Csc a;  ///< Its rows have 32 bits, and are below `row_count`.
  Csc b;
  Array b_slots;
  Offset row_count = 0;
  /// The index that each row stands for, if rows are too far apart to keep their own.
  Array row_ids;

  [[nodiscard]] detail::OperandPatterns patterns() const {
    return {a.starts.data(), a.rows.data(), b_slots.data(), row_count};
  }
};

template <class Launcher>
LocalProduct gather_operands(Launcher launcher, const MatrixData& a, Csc b, bool replicates) {
  LocalProduct local;
  local.b = std::move(b);
  if (replicates) {
    local.a = replicate(launcher, a);
    local.b_slots = slots_of(launcher, local.a, local.b.rows);
  } else {
    FetchedColumns fetched = fetch_columns(launcher, a, local.b.rows);
    local.a = std::move(fetched.columns);
    local.b_slots = std::move(fetched.ids);
  }
  if (a.shape.rows > local.a.size() && local.a.size() > 0) {
    Unique rows = unique_keys(launcher, local.a.rows, a.shape.rows);
    local.a.rows = std::move(rows.inverse);
    local.row_ids = std::move(rows.keys);
  }
  local.row_count = local.row_ids.empty()
                        ? static_cast<Offset>(std::min(a.shape.rows, local.a.size()))
                        : local.row_ids.size();
  return local;
}

/// A column of C is no shorter than the mean of the columns of A that it adds up.
template <class Launcher>
Index least_entries(Launcher launcher, const SymbolicPass& pass) {
  return launcher.fold(pass.columns, FoldSum{}, [pass] LOCKSTEP_KERNEL(Index column) {
    const detail::Segment b = pass.b_column(column);
    return b.end > b.begin ? pass.terms(column) / (b.end - b.begin) : 0;
  });
}

/// The pattern of AB, with the rows' numbers. `size` says what an entry costs, and how its count is
/// to be worded.
template <class Launcher>
Csc find_pattern(Launcher launcher, const comm::Context& context, const LocalProduct& local,
                 const Array& terms_before, ResultSize size) {
  const SymbolicPass pass{local.patterns(), static_cast<Offset>(local.b.slots()),
                          local.b.starts.data(), terms_before.data<Index>()};
  // Counting takes long only with many terms, and a hopeless product is then refused before it.
  if (context.ranks().any(terms_before.at(local.b.size()) > exec::kMaxArraySize)) {
    require_room_for_result(context,
                            {least_entries(launcher, pass), size.entry_bytes, "at least "});
  }
  const RowCounts counted = count_rows(launcher, pass);
  const Offset* counts = counted.counts.data();
  size.own = launcher.fold(pass.columns, FoldSum{},
                           [counts] LOCKSTEP_KERNEL(Index column) { return counts[column]; });
  require_room_for_result(context, size);

  const Array starts = column_pointers(launcher, counted.counts);
  const Array rows(*launcher.device, size.own, kOffsetBytes);
  list_rows(launcher, pass, counted, {starts.data(), rows.data()});
  const Array used = offsets_where(launcher, pass.columns, [counts] LOCKSTEP_KERNEL(Index column) {
    return counts[column] > 0;
  });
  const Array ids = tabulate(
      launcher, used.size(), sizeof(Index),
      [b = local.b.view(), used = used.data()] LOCKSTEP_KERNEL(Index i) { return b.id(used[i]); });
  return compress_columns(launcher, ids, gather(launcher, starts, used), rows,
                          Array::constant(rows.size(), 0));
}

/// The entries of a mask that can get a term, with the rows' numbers.
template <class Launcher>
Csc pattern_of_mask(Launcher launcher, const LocalProduct& local, const Csc& mask, Shape shape) {
  Coo entries = expand(launcher, mask, shape);
  entries.values = Array::constant(entries.size(), 0);
  entries.rows = tabulate(
      launcher, entries.size(), kOffsetBytes,
      [count = local.row_count, is_numbered = !local.row_ids.empty(), ids = local.row_ids.view(),
       rows = entries.rows.view()] LOCKSTEP_KERNEL(Index p) {
        const Index number = is_numbered ? ids.lower_bound(0, count, rows[p]) : rows[p];
        return number < count && (!is_numbered || ids[number] == rows[p]) ? number
                                                                          : detail::kNotFound;
      });
  const Array kept = offsets_where(launcher, entries.size(),
                                   [rows = entries.rows.data()] LOCKSTEP_KERNEL(Index p) {
                                     return rows[p] != detail::kNotFound;
                                   });
  return compress(launcher, gather(launcher, entries, kept));
}

/// Cuts each column of C into tiles of equal size. The CPU takes whole columns.
template <class Launcher>
exec::Buffer<detail::ColumnTile> cut_into_tiles(Launcher launcher, const Csc& pattern,
                                                const Csc& b) {
  constexpr Index kMost = Launcher::kWarpLanes > 1 ? detail::kTileEntries : exec::kMaxArraySize;
  const CscView c = pattern.view();
  const Array before =
      prefix_sums(launcher, c.slots, kOffsetBytes, [c] LOCKSTEP_KERNEL(Index slot) {
        return exec::ceil_div<Index>(c.length(slot), Index{kMost});
      });
  exec::Buffer<detail::ColumnTile> tiles(*launcher.device, before.at(c.slots),
                                         exec::Memory::pooled);
  launcher.for_each_uneven(c.slots, [c, b = b.view(), before = before.data(),
                                     tiles = tiles.data()] LOCKSTEP_KERNEL(Index slot) {
    const Index count = before[slot + 1] - before[slot];
    const Index b_slot = b.slot(c.id(slot));
    const auto cut = [&](Index tile) {
      return static_cast<Offset>(c.starts[slot] + c.length(slot) * tile / count);
    };
    for (Index tile = 0; tile < count; ++tile) {
      tiles[before[slot] + tile] =
          detail::ColumnTile{{cut(tile), cut(tile + 1)}, {b.starts[b_slot], b.starts[b_slot + 1]}};
    }
  });
  return tiles;
}

/// Runs the numeric pass. The CPU's takes long enough to show its progress.
template <class Launcher>
DotResults compute_values(Launcher launcher, const LocalProduct& local, const Csc& pattern,
                          bool may_be_absent, DotRun& run) {
  constexpr Index kCpuBatches = 16;
  exec::Device& device = *launcher.device;
  const DotResults results{Array(device, pattern.size(), value_width(run.kernels.type)),
                           may_be_absent ? Array(device, pattern.size(), 1) : Array()};
  const auto tiles = cut_into_tiles(launcher, pattern, local.b);
  const Index batches = Launcher::kWarpLanes > 1 ? 1 : kCpuBatches;
  for (Index batch = 0; batch < batches; ++batch) {
    run.report(batch, batches);
    const Index first = share(tiles.size(), batch, batches);
    const auto count = static_cast<Offset>(share(tiles.size(), batch + 1, batches) - first);
    if (count > 0) {
      run.kernels.numeric_pass(
          device,
          {local.patterns(), view_of(local.a), view_of(local.b), tiles.data() + first, count,
           pattern.rows.data(), results.absent.data<std::uint8_t>(), results.values.data<void>()});
    }
  }
  run.report(batches, batches);
  return results;
}

template <class Launcher>
Product gustavson_spgemm(Launcher launcher, const Matrix& a_matrix, const Matrix& b_matrix,
                         const Matrix* mask, const SemiringKernels& kernels,
                         const ProductOptions& options) {
  const exec::TraceRange range("sparse.gustavson");
  const MatrixData a = operand_to_send(kernels, a_matrix.data());
  const MatrixData b = operand_to_send(kernels, b_matrix.data());
  const Shape shape{a.shape.rows, b.shape.columns};
  const Distribution distribution{a.context, shape, partition_by_terms(launcher, a, b)};
  DotRun run{kernels, options};
  run.workload.method = Method::gustavson;
  run.workload.batches = 1;
  run.workload.replicated = should_replicate(a, nullptr, options.sharing);
  const LocalProduct local = gather_operands(
      launcher, a, repartitioned(launcher, b, distribution.partition), run.workload.replicated);
  const Array terms_before = prefix_sums(launcher, local.b.size(), sizeof(Index),
                                         [patterns = local.patterns()] LOCKSTEP_KERNEL(Index p) {
                                           const detail::Segment column =
                                               patterns.a_column(static_cast<Offset>(p));
                                           return column.end - column.begin;
                                         });
  run.counts.work = terms_before.at(local.b.size());

  // Beside its row and value, an entry needs room for its column while it is hashed or written, and
  // for a second copy if a mask is yet to be applied.
  const Index entry_bytes =
      Index{mask != nullptr ? 2U : 1U} * (index_width(shape.rows) + value_width(kernels.type) +
                                          kOffsetBytes + index_width(shape.columns));
  const bool is_masked = mask != nullptr && !options.complement;
  Csc c = is_masked ? pattern_of_mask(launcher, local,
                                      repartitioned(launcher, mask->data(), distribution.partition),
                                      shape)
                    : find_pattern(launcher, *a.context, local, terms_before,
                                   {0, entry_bytes, mask != nullptr ? "up to " : ""});
  const DotResults found = compute_values(launcher, local, c, is_masked, run);
  c.values = found.values;
  if (!local.row_ids.empty()) {
    c.rows = gather(launcher, local.row_ids, c.rows);
  } else if (index_width(shape.rows) != kOffsetBytes) {
    c.rows = Array(*launcher.device, 0, index_width(shape.rows));
  }
  const Workload workload = run.summed_workload(a.ranks());
  if (is_masked) {
    return {make_matrix(launcher, distribution, kernels.type,
                        without_absent(launcher, expand(launcher, c, shape), found.absent)),
            workload};
  }
  const Matrix whole = make_matrix(launcher, distribution, kernels.type, std::move(c));
  return {mask != nullptr ? masked(launcher, whole, *mask, true) : whole, workload};
}

template Index count_terms(UnitLauncher, const Matrix&, const Matrix&);
template Product gustavson_spgemm(UnitLauncher, const Matrix&, const Matrix&, const Matrix*,
                                  const SemiringKernels&, const ProductOptions&);

}  // namespace lockstep::sparse
