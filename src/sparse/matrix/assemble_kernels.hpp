/// Defines assembly, as stable radix sorts by row and by column and an exchange between the ranks.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "comm/transport/shuffle.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/trace.hpp"
#include "lockstep/sparse/semiring.hpp"
#include "sparse/matrix/assemble.hpp"
#include "sparse/matrix/compress.hpp"
#include "sparse/matrix/primitives.hpp"

namespace lockstep::sparse {

template <class Launcher>
void sort_entries(Launcher launcher, Array& keys, BitRange bits, Array& others, Array& values) {
  if (bits.begin == bits.end) {
    return;
  }
  if (values.is_constant() && others.width() == kOffsetBytes) {
    exec::sort_pairs(*launcher.device, keys, others, bits.end, bits.begin);
    return;
  }
  Array permutation = identity(launcher, keys.size());
  exec::sort_pairs(*launcher.device, keys, permutation, bits.end, bits.begin);
  others = gather(launcher, others, permutation);
  values = gather(launcher, values, permutation);
}

template <class Launcher>
void sort_by_column(Launcher launcher, Coo& entries, Shape shape) {
  sort_entries(launcher, entries.columns, {0, bits_below(shape.columns)}, entries.rows,
               entries.values);
}

/// The ranks search for all the bounds together, with 32 probes for each in a round.
template <class Launcher>
std::vector<Index> balanced_partition(Launcher launcher, const comm::Communicator& ranks,
                                      const Array& sorted_columns, Index dimension, Index parts) {
  constexpr Index kProbes = 32;
  const Index total = ranks.sum(sorted_columns.size());
  std::vector<Index> low(parts);  // Each bound lies in [low, high].
  std::vector<Index> high(parts, dimension);
  high[0] = 0;
  while (low != high) {
    std::vector<Index> probes(parts * kProbes);
    for (Index i = 0; i < probes.size(); ++i) {
      const Index r = i / kProbes;
      probes[i] = low[r] + share(high[r] - low[r], i % kProbes, kProbes);
    }
    std::vector<Index> below = lower_bounds(launcher, sorted_columns, probes);
    ranks.sum(below);
    for (Index i = 0; i < probes.size(); ++i) {
      const Index r = i / kProbes;
      if (below[i] >= share(total, r, parts)) {
        high[r] = std::min(high[r], probes[i]);
      } else {
        low[r] = probes[i] + 1;
      }
    }
  }
  low.push_back(dimension);
  return low;
}

/// Sends entries that are sorted by column to the ranks that own those columns.
template <class Launcher>
void send_sorted(Launcher launcher, const Distribution& distribution, Coo& entries) {
  const comm::Shuffle shuffle(*distribution.context,
                              lower_bounds(launcher, entries.columns, distribution.partition));
  for (Array* array : {&entries.rows, &entries.columns, &entries.values}) {
    *array = shuffle.forward(*array);
  }
}

template <class Launcher>
void send_to_owners(Launcher launcher, const Distribution& distribution, Coo& entries) {
  sort_by_column(launcher, entries, distribution.shape);
  send_sorted(launcher, distribution, entries);
}

/// Sums each run of duplicates in its order, as int64 or double, and refuses a sum that overflows.
template <class Launcher>
Array sum_runs(Launcher launcher, const comm::Communicator& ranks, const Coo& entries,
               const Array& starts, Type type) {
  Array sums(*launcher.device, starts.size(), sizeof(Word));
  // One more than the offset of a run whose sum wraps, or 0 if none does.
  const Index overflowed = launcher.fold(
      starts.size(), FoldMax{},
      [type, runs = starts.size(), size = entries.size(), starts = starts.view(),
       values = entries.values.view(), sums = sums.view()] LOCKSTEP_KERNEL(Index run) {
        Word sum = values[starts[run]];
        Word wrapped = 0;
        for (Index p = starts[run] + 1; p < (run + 1 < runs ? starts[run + 1] : size); ++p) {
          if (type == Type::fp64) {
            sum = detail::to_bits(detail::from_bits<double>(sum) +
                                  detail::from_bits<double>(values[p]));
          } else {
            wrapped |= (~(sum ^ values[p]) & (sum ^ (sum + values[p]))) >> 63;
            sum += values[p];
          }
        }
        sums.set(run, sum);
        return wrapped * (starts[run] + 1);
      });
  ranks.together([&] {
    if (overflowed > 0) {
      throw InputError("the sum of the duplicates in row " +
                       std::to_string(entries.rows.at(overflowed - 1) + 1) + " and column " +
                       std::to_string(entries.columns.at(overflowed - 1) + 1) +
                       ", counted from 1, overflows int64");
    }
  });
  return sums;
}

LOCKSTEP_HD double kept_duplicate(Assembly assembly, double x, double y) {
  if (assembly == Assembly::nonzero_duplicate) {
    return x != 0 ? x : y;
  }
  return assembly == Assembly::min_duplicate ? Min<double>::add(x, y) : Max<double>::add(x, y);
}

/// Keeps one value of each run of duplicates.
template <class Launcher>
Array keep_one_of_runs(Launcher launcher, const Coo& entries, const Array& starts,
                       Assembly assembly) {
  return tabulate(launcher, starts.size(), sizeof(double),
                  [assembly, runs = starts.size(), size = entries.size(), starts = starts.view(),
                   values = entries.values.view()] LOCKSTEP_KERNEL(Index run) {
                    auto kept = detail::from_bits<double>(values[starts[run]]);
                    for (Index p = starts[run] + 1; p < (run + 1 < runs ? starts[run + 1] : size);
                         ++p) {
                      kept = kept_duplicate(assembly, kept, detail::from_bits<double>(values[p]));
                    }
                    return detail::to_bits(kept);
                  });
}

template <class Launcher>
void merge_duplicates(Launcher launcher, const comm::Communicator& ranks, Coo& entries, Type type,
                      Assembly assembly) {
  const Array starts = offsets_where(
      launcher, entries.size(),
      [rows = entries.rows.view(), columns = entries.columns.view()] LOCKSTEP_KERNEL(Index p) {
        return p == 0 || rows[p] != rows[p - 1] || columns[p] != columns[p - 1];
      });
  if (ranks.any(starts.size() < entries.size())) {
    if (assembly == Assembly::first_duplicate) {
      entries.values = gather(launcher, entries.values, starts);
    } else {
      entries.values = assembly == Assembly::sum_duplicates
                           ? sum_runs(launcher, ranks, entries, starts, type)
                           : keep_one_of_runs(launcher, entries, starts, assembly);
    }
    entries.rows = gather(launcher, entries.rows, starts);
    entries.columns = gather(launcher, entries.columns, starts);
  }
}

template <class Launcher>
Distribution distribute(Launcher launcher, const comm::Context& context, Coo& entries, Shape shape,
                        Type type, Assembly assembly) {
  const exec::TraceRange range("sparse.arrange");
  Distribution distribution{&context, shape, {0, shape.columns}};
  if (context.ranks().size() > 1) {
    sort_by_column(launcher, entries, shape);
    distribution.partition = balanced_partition(launcher, context.ranks(), entries.columns,
                                                shape.columns, context.ranks().size());
    send_sorted(launcher, distribution, entries);
  }
  if (assembly != Assembly::presorted) {
    sort_entries(launcher, entries.rows, {0, bits_below(shape.rows)}, entries.columns,
                 entries.values);
  }
  sort_by_column(launcher, entries, shape);
  if (assembly != Assembly::presorted) {
    merge_duplicates(launcher, context.ranks(), entries, type, assembly);
  }
  return distribution;
}

template <class Launcher>
Matrix assemble(Launcher launcher, const comm::Context& context, Coo entries, Shape shape,
                Type type, Assembly assembly) {
  const Distribution distribution = distribute(launcher, context, entries, shape, type, assembly);
  return make_matrix(launcher, distribution, type, entries);
}

template <class Launcher>
Matrix symmetrize(Launcher launcher, const comm::Context& context, Coo lower, Shape shape,
                  Type type) {
  const int width = index_width(shape.rows);
  // With the entries of L' first, each column's rows are already in order.
  Coo both{concatenate(launcher, {lower.columns, lower.rows}, width),
           concatenate(launcher, {lower.rows, lower.columns}, width),
           lower.values.is_constant()
               ? Array::constant(2 * lower.size(), lower.values.view().constant)
               : concatenate(launcher, {lower.values, lower.values}, lower.values.width())};
  lower = {};
  return assemble(launcher, context, std::move(both), shape, type, Assembly::presorted);
}

/// Joins and frees the chunks of one kind of index, and subtracts `first_id` from each index.
template <class Launcher>
Array join_indices(Launcher launcher, std::vector<Array>& chunks, Index dimension, Index first_id) {
  Array all = concatenate(launcher, chunks, index_width(dimension));
  chunks.clear();
  if (first_id > 0) {
    launcher.for_each_uneven(all.size(), [first_id, ids = all.view()] LOCKSTEP_KERNEL(Index p) {
      ids.set(p, ids[p] - first_id);
    });
  }
  return all;
}

template <class Launcher>
Coo join_chunks(Launcher launcher, CooChunks chunks, Shape shape) {
  Coo entries{join_indices(launcher, chunks.rows, shape.rows, chunks.first_id),
              join_indices(launcher, chunks.columns, shape.columns, chunks.first_id)};
  entries.values = chunks.has_values ? concatenate(launcher, chunks.values, sizeof(Word))
                                     : Array::constant(entries.size(), 1);
  return entries;
}

template Matrix assemble(UnitLauncher, const comm::Context&, Coo, Shape, Type, Assembly);
template Distribution distribute(UnitLauncher, const comm::Context&, Coo&, Shape, Type, Assembly);
template std::vector<Index> balanced_partition(UnitLauncher, const comm::Communicator&,
                                               const Array&, Index, Index);
template void sort_entries(UnitLauncher, Array&, BitRange, Array&, Array&);
template void send_to_owners(UnitLauncher, const Distribution&, Coo&);
template Matrix symmetrize(UnitLauncher, const comm::Context&, Coo, Shape, Type);
template Coo join_chunks(UnitLauncher, CooChunks, Shape);

}  // namespace lockstep::sparse
