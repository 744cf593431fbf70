/// Defines the masked SpGEMM: chooses how the ranks share it, and computes it in ranges of equal
/// work unless a grid is better.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "comm/transport/shuffle.hpp"
#include "sparse/grid/grid_product.hpp"
#include "sparse/matrix/compress.hpp"
#include "sparse/matrix/values.hpp"
#include "sparse/product/bucket_kernels.hpp"
#include "sparse/product/fetch.hpp"
#include "sparse/product/gustavson/gustavson.hpp"

namespace lockstep::sparse {

/// Cuts the lists of all the ranks, in their order, into ranges of equal work. Such a range of the
/// mask needs few of B's columns, and keeps together the dot products that share one.
template <class Launcher>
comm::Shuffle partition_by_work(Launcher launcher, const comm::Context& context,
                                const Array& a_lengths, const Array& b_lengths) {
  const comm::Communicator& ranks = context.ranks();
  const Index size = a_lengths.size();
  const Array work_sums = prefix_sums(launcher, size, sizeof(Index),
                                      [a = a_lengths.view(), b = b_lengths.view()] LOCKSTEP_KERNEL(
                                          Index e) { return work_of(a[e], b[e]); });
  const std::vector<Index> offsets = ranks.offsets(work_sums.at(size));
  const Index work_before = offsets[ranks.rank()];
  std::vector<Index> cuts;
  for (int r = 0; r <= ranks.size(); ++r) {
    cuts.push_back(std::max(share(offsets.back(), r, ranks.size()), work_before) - work_before);
  }
  return {context, lower_bounds(launcher, work_sums.slice(0, size), cuts)};
}

/// Assigns the dot products to tiles, each of which needs one batch of A's columns and one of B's.
template <class Launcher>
Batches plan_tiles(Launcher launcher, const MatrixData& a, const MatrixData& b, const DotList& list,
                   Index batch_entries) {
  const Batches of_a = plan_batches(launcher, a, list.a, batch_entries);
  const Batches of_b = plan_batches(launcher, b, list.b, batch_entries);
  const Index count = of_a.count * of_b.count;
  return {
      tabulate(launcher, list.size(), exec::width_for(count),
               [stride = of_a.count, a = of_a.numbers.view(),
                b = of_b.numbers.view()] LOCKSTEP_KERNEL(Index e) { return b[e] * stride + a[e]; }),
      count};
}

/// Computes dot products from whole copies of the operands, with a slab for each batch.
template <class Launcher>
void compute_from_copies(Launcher launcher, const MatrixData& a, const MatrixData* b,
                         const DotList& list, const DotResults& results, DotRun& run) {
  const Csc left = replicate(launcher, a);
  const Csc right = b != nullptr ? replicate(launcher, *b) : left;
  const Index slab = dots_per_slab(*launcher.device);
  const Index batches = std::max<Index>(exec::ceil_div(a.ranks().max_whole(list.size()), slab), 1);
  for (Index batch = 0; batch < batches; ++batch) {
    run.report(batch, batches);
    const Index begin = std::min(batch * slab, list.size());
    const Index end = std::min(begin + slab, list.size());
    compute_dots(launcher, left, right, list.slice(begin, end), results.slice(begin, end), run);
  }
  run.workload.batches = batches;
}

/// Computes dot products from columns that are fetched in batches.
template <class Launcher>
void compute_from_fetches(Launcher launcher, const MatrixData& a, const MatrixData& b,
                          const DotList& list, const DotResults& results, DotRun& run) {
  const Rounds rounds = plan_rounds(
      launcher, a.ranks(), plan_tiles(launcher, a, b, list, run.options.sharing.batch_entries));
  for (Index round = 0; round < rounds.count(); ++round) {
    run.report(round, rounds.count());
    const Array offsets = rounds.items(round);
    const FetchedColumns left = fetch_columns(launcher, a, gather(launcher, list.a, offsets));
    const FetchedColumns right = fetch_columns(launcher, b, gather(launcher, list.b, offsets));
    const DotResults batch = allocate_results(*launcher.device, offsets.size(), run.kernels.type);
    compute_dots(launcher, left.columns, right.columns, {left.ids, right.ids}, batch, run);
    scatter(launcher, batch.values, offsets, results.values);
    scatter(launcher, batch.absent, offsets, results.absent);
  }
  run.workload.batches = rounds.count();
}

/// Divides the dot products into ranges of equal work. `b` is null if both operands are `a`.
template <class Launcher>
DotResults ranged_dot_products(Launcher launcher, const MatrixData& a, const MatrixData* b,
                               DotList list, DotRun& run) {
  const MatrixData& right = b != nullptr ? *b : a;
  run.workload.replicated = should_replicate(a, b, run.options.sharing);
  std::optional<comm::Shuffle> shuffle;
  if (a.ranks().size() > 1) {
    const Array a_lengths = column_lengths(launcher, a, list.a);
    shuffle =
        partition_by_work(launcher, *a.context, a_lengths, column_lengths(launcher, right, list.b));
    list = {shuffle->forward(list.a), shuffle->forward(list.b)};
  }
  const DotResults all = allocate_results(*launcher.device, list.size(), run.kernels.type);
  if (run.workload.replicated) {
    compute_from_copies(launcher, a, b, list, all, run);
  } else {
    compute_from_fetches(launcher, a, right, list, all, run);
  }
  run.report(run.workload.batches, run.workload.batches);
  return shuffle ? DotResults{shuffle->back(all.values), shuffle->back(all.absent)} : all;
}

/// This rank's terms of an operand's locality, for dot products that need the columns `ids`.
template <class Launcher>
Locality::Operand locality_of(Launcher launcher, const MatrixData& matrix, const Array& ids) {
  return {matrix.local.size(),
          launcher.fold(matrix.local.slots(), FoldSum{},
                        [local = matrix.local.view()] LOCKSTEP_KERNEL(Index slot) {
                          return squared_length(local.length(slot));
                        }),
          count_remote(launcher, matrix, ids)};
}

template <class Launcher>
DotResults dot_products(Launcher launcher, const Matrix& a_matrix, const Matrix& b_matrix,
                        DotList list, DotRun& run) {
  const MatrixData a = operand_to_send(run.kernels, a_matrix.data());
  const MatrixData b = operand_to_send(run.kernels, b_matrix.data());
  const MatrixData* other = &a_matrix.data() == &b_matrix.data() ? nullptr : &b;
  const bool on_grid = should_use_grid(a.ranks(), run.options.sharing, [&] {
    return Locality{list.size(), locality_of(launcher, a, list.a),
                    locality_of(launcher, b, list.b)};
  });
  return on_grid ? grid_dot_products(launcher, a, other, std::move(list), run)
                 : ranged_dot_products(launcher, a, other, std::move(list), run);
}

template <class Launcher>
Coo without_absent(Launcher launcher, const Coo& entries, const Array& absent) {
  return gather(
      launcher, entries,
      offsets_where(launcher, entries.size(),
                    [absent = absent.view()] LOCKSTEP_KERNEL(Index p) { return absent[p] == 0; }));
}

template <class Launcher>
Matrix all_pairs(Launcher launcher, const Matrix& a, const Matrix& b, Index bytes) {
  const Array rows = comm::concatenate(a.context(), nonempty_columns(launcher, a.data()));
  const Array ids = nonempty_columns(launcher, b.data());
  const Index height = rows.size();
  const Array columns = ids.slice(0, height > 0 ? ids.size() : 0);
  const Index size = height * columns.size();
  require_room_for_result(a.context(), {size, bytes, is_full(a.data()) ? "" : "up to "});
  Distribution distribution = b.data();
  distribution.shape.rows = a.shape().columns;
  return make_matrix(
      launcher, distribution, Type::boolean,
      compress_columns(launcher, columns,
                       tabulate(launcher, columns.size(), kOffsetBytes,
                                [height] LOCKSTEP_KERNEL(Index column) { return column * height; }),
                       tabulate(launcher, size, rows.width(),
                                [height, rows = rows.view()] LOCKSTEP_KERNEL(Index p) {
                                  return rows[p % height];
                                }),
                       Array::constant(size, 1)));
}

template <class Launcher>
Product masked_spgemm(Launcher launcher, const Matrix& a, const Matrix& b, const Matrix& mask,
                      const SemiringKernels& kernels, const ProductOptions& options) {
  const exec::TraceRange range("sparse.multiply");
  Coo entries = expand(launcher, mask.data());
  DotRun run{kernels, options};
  run.inner = b.shape().rows;
  run.are_full = is_full(a.data()) && is_full(b.data());
  const DotResults found = dot_products(launcher, a, b, {entries.rows, entries.columns}, run);
  const Workload workload = run.summed_workload(mask.data().ranks());
  if (run.are_full) {
    return {with_values(mask, kernels.type, found.values), workload};
  }
  entries.values = found.values;
  return {make_matrix(launcher, mask.data(), kernels.type,
                      without_absent(launcher, entries, found.absent)),
          workload};
}

template Coo without_absent(UnitLauncher, const Coo&, const Array&);
template Matrix all_pairs(UnitLauncher, const Matrix&, const Matrix&, Index);
template DotResults dot_products(UnitLauncher, const Matrix&, const Matrix&, DotList, DotRun&);
template Product masked_spgemm(UnitLauncher, const Matrix&, const Matrix&, const Matrix&,
                               const SemiringKernels&, const ProductOptions&);

}  // namespace lockstep::sparse
