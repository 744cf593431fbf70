/// Defines the masked SpGEMM: partitions the dot products among the ranks by work, gets their
/// columns, computes them, and returns the results to the mask's owners.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "comm/transport/shuffle.hpp"
#include "sparse/matrix/cast.hpp"
#include "sparse/matrix/compress.hpp"
#include "sparse/product/bucket_kernels.hpp"
#include "sparse/product/fetch.hpp"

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

inline void sum_over_ranks(const comm::Communicator& ranks, BucketCounts counts,
                           Workload& workload) {
  ranks.sum(counts.dots);
  workload.empty = counts.dots[detail::kEmpty];
  workload.both_short = counts.dots[detail::kBothShort];
  workload.merged = counts.dots[detail::kMerge];
  workload.looked_up = counts.dots[detail::kLookup];
  const auto total = static_cast<double>(ranks.sum(counts.work));
  const double max_work = ranks.max(static_cast<double>(counts.work));
  workload.imbalance = total > 0 ? max_work * ranks.size() / total : 1;
}

/// An operand without its values if the kernels read none, so that no values cross the network.
inline MatrixData operand_to_send(const SemiringKernels& kernels, MatrixData matrix) {
  if (!kernels.reads_values) {
    matrix.local.values = Array::constant(matrix.local.size(), 0);
  }
  return matrix;
}

template <class Launcher>
DotResults dot_products(Launcher launcher, const Matrix& a_matrix, const Matrix& b_matrix,
                        DotList list, const SemiringKernels& kernels, const Sharing& sharing,
                        Workload& workload) {
  const bool same = &a_matrix.data() == &b_matrix.data();
  const MatrixData a = operand_to_send(kernels, a_matrix.data());
  const MatrixData b = operand_to_send(kernels, b_matrix.data());
  workload.replicated = should_replicate(a, same ? nullptr : &b, sharing);

  std::optional<comm::Shuffle> shuffle;
  if (a.ranks().size() > 1) {
    const Array a_lengths = column_lengths(launcher, a, list.a);
    shuffle =
        partition_by_work(launcher, *a.context, a_lengths, column_lengths(launcher, b, list.b));
    list = {shuffle->forward(list.a), shuffle->forward(list.b)};
  }

  BucketCounts counts;
  DotResults all;
  if (workload.replicated) {
    const Csc whole = replicate(launcher, a);
    all = local_dot_products(launcher, whole, same ? whole : replicate(launcher, b), list, kernels,
                             counts);
    workload.batches = 1;
  } else {
    Batches tiles = plan_tiles(launcher, a, b, list, sharing.batch_entries);
    all = allocate_results(*launcher.device, list.size(), kernels.type);
    workload.batches =
        for_each_batch(launcher, a.ranks(), std::move(tiles), [&](const Array& offsets) {
          const FetchedColumns left = fetch_columns(launcher, a, gather(launcher, list.a, offsets));
          const FetchedColumns right =
              fetch_columns(launcher, b, gather(launcher, list.b, offsets));
          const DotResults batch = local_dot_products(launcher, left.columns, right.columns,
                                                      {left.ids, right.ids}, kernels, counts);
          scatter(launcher, batch.values, offsets, all.values);
          scatter(launcher, batch.absent, offsets, all.absent);
        });
  }
  sum_over_ranks(a.ranks(), counts, workload);
  return shuffle ? DotResults{shuffle->back(all.values), shuffle->back(all.absent)} : all;
}

template <class Launcher>
Product masked_spgemm(Launcher launcher, const Matrix& a, const Matrix& b, const Matrix& mask,
                      const SemiringKernels& kernels, const ProductOptions& options) {
  const exec::TraceRange range("sparse.multiply");
  Coo entries = expand(launcher, mask.data());
  if (options.mask_kind == MaskKind::valued) {
    entries =
        gather(launcher, entries,
               offsets_where(launcher, entries.size(),
                             [values = entries.values.view(), type = mask.type()] LOCKSTEP_KERNEL(
                                 Index p) { return value_as<bool>(values[p], type); }));
  }
  Workload workload;
  const DotResults found = dot_products(launcher, a, b, {entries.rows, entries.columns}, kernels,
                                        options.sharing, workload);
  entries.values = found.values;
  entries = gather(launcher, entries,
                   offsets_where(launcher, entries.size(),
                                 [absent = found.absent.view()] LOCKSTEP_KERNEL(Index p) {
                                   return absent[p] == 0;
                                 }));
  return {make_matrix(launcher, mask.data(), kernels.type, std::move(entries)), workload};
}

template DotResults dot_products(UnitLauncher, const Matrix&, const Matrix&, DotList,
                                 const SemiringKernels&, const Sharing&, Workload&);
template Product masked_spgemm(UnitLauncher, const Matrix&, const Matrix&, const Matrix&,
                               const SemiringKernels&, const ProductOptions&);

}  // namespace lockstep::sparse
