/// The masked product over all ranks: shard the dot products by work, do them, bring them home.
#pragma once

#include <optional>

#include "sparse/buckets.hpp"
#include "sparse/cast.hpp"
#include "sparse/engine.hpp"
#include "sparse/fetch.hpp"

namespace lockstep::sparse {

/// Cuts all the ranks' pairs, in their order, into stretches of equal work. A stretch of the mask
/// has few of B's columns, and each of those keeps all its entries together.
template <class On>
comm::Shuffle shard_by_work(const On& on, const Array& a_lengths, const Array& b_lengths) {
  const comm::Communicator& ranks = on.context->ranks();
  const Word size = a_lengths.size();
  const Array before = sums_before(
      on, size, sizeof(Word), [a = a_lengths.view(), b = b_lengths.view()] LOCKSTEP_KERNEL(Word e) {
        return work_of(a[e], b[e]);
      });
  const std::vector<Word> offsets = ranks.offsets(before.at(size));
  const Word own = offsets[ranks.rank()];
  std::vector<Word> cuts;
  for (int r = 0; r <= ranks.size(); ++r) {
    cuts.push_back(std::max(share(offsets.back(), r, ranks.size()), own) - own);
  }
  return {*on.context, count_below(on, before.slice(0, size), cuts)};
}

/// Tiles the pairs by a stretch of A's columns and one of B's.
template <class On>
Batches tiles_for(const On& on, const MatrixData& a, const MatrixData& b, const Pairs& pairs,
                  Word entries) {
  const Batches of_a = batches_for(on, a, pairs.a, entries);
  const Batches of_b = batches_for(on, b, pairs.b, entries);
  const Word count = of_a.count * of_b.count;
  return {
      tabulate(on, pairs.size(), exec::width_for(count),
               [stride = of_a.count, a = of_a.numbers.view(),
                b = of_b.numbers.view()] LOCKSTEP_KERNEL(Word e) { return b[e] * stride + a[e]; }),
      count};
}

inline void add_up(const comm::Communicator& ranks, Tally tally, Workload& workload) {
  ranks.sum(tally.entries);
  workload.empty = tally.entries[detail::kEmpty];
  workload.both_short = tally.entries[detail::kBothShort];
  workload.merged = tally.entries[detail::kMerge];
  workload.looked_up = tally.entries[detail::kLookUp];
  const auto total = static_cast<double>(ranks.sum(tally.work));
  const double most = ranks.max(static_cast<double>(tally.work));
  workload.imbalance = total > 0 ? most * ranks.size() / total : 1;
}

/// An operand as the kernels need it, with no values to send if they read none.
inline MatrixData operand_for(const Kernels& kernels, MatrixData matrix) {
  if (!kernels.reads_values) {
    matrix.own.values = Array::constant(matrix.own.size(), 0);
  }
  return matrix;
}

/// The dot product for each of this rank's pairs. The operands have the kernels' type.
template <class On>
Dots dots(const On& on, const Matrix& a_matrix, const Matrix& b_matrix, Pairs pairs,
          const Kernels& kernels, const Sharing& sharing, Workload& workload) {
  const bool same = &a_matrix.data() == &b_matrix.data();
  const MatrixData a = operand_for(kernels, a_matrix.data());
  const MatrixData b = operand_for(kernels, b_matrix.data());
  workload.replicated = replicates(a, same ? nullptr : &b, sharing);

  std::optional<comm::Shuffle> shuffle;
  if (on.context->ranks().size() > 1) {
    const Array a_lengths = lengths_of(on, a, pairs.a);
    shuffle = shard_by_work(on, a_lengths, lengths_of(on, b, pairs.b));
    pairs = {shuffle->forward(pairs.a), shuffle->forward(pairs.b)};
  }

  Tally tally;
  Dots all;
  if (workload.replicated) {
    const Columns whole = replicate(on, a);
    all = local_dots(on, whole, same ? whole : replicate(on, b), pairs, kernels, tally);
    workload.batches = 1;
  } else {
    Batches tiles = tiles_for(on, a, b, pairs, sharing.batch_entries);
    all = make_dots(on.context->device(), pairs.size(), kernels.type);
    workload.batches = for_each_batch(on, std::move(tiles), [&](const Array& places) {
      const Fetched left = fetch(on, a, gather(on, pairs.a, places));
      const Fetched right = fetch(on, b, gather(on, pairs.b, places));
      const Dots some =
          local_dots(on, left.columns, right.columns, {left.ids, right.ids}, kernels, tally);
      scatter(on, some.values, places, all.values);
      scatter(on, some.absent, places, all.absent);
    });
  }
  add_up(on.context->ranks(), tally, workload);
  return shuffle ? Dots{shuffle->back(all.values), shuffle->back(all.absent)} : all;
}

template <class On>
Product masked_product(const On& on, const Matrix& a, const Matrix& b, const Matrix& mask,
                       const Kernels& kernels, const ProductOptions& options) {
  const exec::TraceRange range("sparse.multiply");
  Entries entries = expand(on, mask.data());
  if (options.mask_kind == MaskKind::valued) {
    entries = gather(on, entries,
                     where(on, entries.size(),
                           [values = entries.values.view(), type = mask.type()] LOCKSTEP_KERNEL(
                               Word p) { return value_as<bool>(values[p], type); }));
  }
  Workload workload;
  const Dots found =
      dots(on, a, b, {entries.rows, entries.columns}, kernels, options.sharing, workload);
  entries.values = found.values;
  entries = gather(
      on, entries,
      where(on, entries.size(),
            [absent = found.absent.view()] LOCKSTEP_KERNEL(Word p) { return absent[p] == 0; }));
  return {make_matrix(on, mask.data(), kernels.type, std::move(entries)), workload};
}

}  // namespace lockstep::sparse
