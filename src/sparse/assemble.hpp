/// Builds a matrix from entries in any order, on any ranks.
#pragma once

#include <string>

#include "comm/transport/shuffle.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/trace.hpp"
#include "lockstep/sparse/semiring.hpp"
#include "sparse/compress.hpp"
#include "sparse/engine.hpp"

namespace lockstep::sparse {

/// Sorts stably by `keys`, which are the entries' rows or columns; `others` are the other of those.
template <class On>
void sort_entries(const On& on, Array& keys, Word bound, Array& others, Array& values) {
  if (values.is_constant() && others.width() == kOffsetBytes) {
    exec::sort_pairs(on.context->device(), keys, others, bits_below(bound));
    return;
  }
  const Array places = sort(on, keys, bound);
  others = gather(on, others, places);
  values = gather(on, values, places);
}

/// Column ids that give the ranks equal shares of the entries, found by a search on all at once.
template <class On>
std::vector<Word> balanced_bounds(const On& on, const Array& sorted_columns, Word dimension) {
  constexpr Word kProbes = 32;
  const comm::Communicator& ranks = on.context->ranks();
  const Word parts = ranks.size();
  const Word total = ranks.sum(sorted_columns.size());
  std::vector<Word> low(parts);  // Each bound lies in [low, high].
  std::vector<Word> high(parts, dimension);
  high[0] = 0;
  while (low != high) {
    std::vector<Word> probes(parts * kProbes);
    for (Word i = 0; i < probes.size(); ++i) {
      const Word r = i / kProbes;
      probes[i] = low[r] + share(high[r] - low[r], i % kProbes, kProbes);
    }
    std::vector<Word> below = count_below(on, sorted_columns, probes);
    ranks.sum(below);
    for (Word i = 0; i < probes.size(); ++i) {
      const Word r = i / kProbes;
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

/// Takes entries that are sorted by column to their owners, where they arrive in the ranks' order.
template <class On>
void send_to_owners(const On& on, Entries& entries, const std::vector<Word>& bounds) {
  const comm::Shuffle shuffle(*on.context, count_below(on, entries.columns, bounds));
  for (Array* array : {&entries.rows, &entries.columns, &entries.values}) {
    *array = shuffle.forward(*array);
  }
}

/// Sums each run of duplicates in its order. The values are int64 or double.
template <class On>
Array sum_runs(const On& on, const Entries& entries, const Array& heads, Type type) {
  Array sums(on.context->device(), heads.size(), sizeof(Word));
  const Word overflowed =
      on.fold(heads.size(), Larger{},
              [type, runs = heads.size(), size = entries.size(), heads = heads.view(),
               values = entries.values.view(), sums = sums.view()] LOCKSTEP_KERNEL(Word run) {
                Word sum = values[heads[run]];
                Word wrapped = 0;
                for (Word p = heads[run] + 1; p < (run + 1 < runs ? heads[run + 1] : size); ++p) {
                  if (type == Type::fp64) {
                    sum = detail::to_bits(detail::from_bits<double>(sum) +
                                          detail::from_bits<double>(values[p]));
                  } else {
                    wrapped |= (~(sum ^ values[p]) & (sum ^ (sum + values[p]))) >> 63;
                    sum += values[p];
                  }
                }
                sums.set(run, sum);
                return wrapped * (heads[run] + 1);
              });
  on.context->ranks().together([&] {
    if (overflowed > 0) {
      throw InputError("the sum of the duplicates in row " +
                       std::to_string(entries.rows.at(overflowed - 1) + 1) + " and column " +
                       std::to_string(entries.columns.at(overflowed - 1) + 1) +
                       ", counted from 1, overflows int64");
    }
  });
  return sums;
}

LOCKSTEP_HD double chosen_duplicate(Given given, double x, double y) {
  if (given == Given::nonzero_of_duplicates) {
    return x != 0 ? x : y;
  }
  return given == Given::least_of_duplicates ? Min<double>::add(x, y) : Max<double>::add(x, y);
}

/// Keeps one value of each run of duplicates.
template <class On>
Array choose_in_runs(const On& on, const Entries& entries, const Array& heads, Given given) {
  return tabulate(on, heads.size(), sizeof(double),
                  [given, runs = heads.size(), size = entries.size(), heads = heads.view(),
                   values = entries.values.view()] LOCKSTEP_KERNEL(Word run) {
                    auto kept = detail::from_bits<double>(values[heads[run]]);
                    for (Word p = heads[run] + 1; p < (run + 1 < runs ? heads[run + 1] : size);
                         ++p) {
                      kept = chosen_duplicate(given, kept, detail::from_bits<double>(values[p]));
                    }
                    return detail::to_bits(kept);
                  });
}

template <class On>
void merge_duplicates(const On& on, Entries& entries, Type type, Given given) {
  const Array heads =
      where(on, entries.size(),
            [rows = entries.rows.view(), columns = entries.columns.view()] LOCKSTEP_KERNEL(Word p) {
              return p == 0 || rows[p] != rows[p - 1] || columns[p] != columns[p - 1];
            });
  if (on.context->ranks().any(heads.size() < entries.size())) {
    if (given == Given::duplicates_to_drop) {
      entries.values = gather(on, entries.values, heads);
    } else {
      entries.values = given == Given::duplicates_to_sum
                           ? sum_runs(on, entries, heads, type)
                           : choose_in_runs(on, entries, heads, given);
    }
    entries.rows = gather(on, entries.rows, heads);
    entries.columns = gather(on, entries.columns, heads);
  }
}

/// Takes the entries to their owners, and sorts them. Returns the shape and owners, for
/// `make_matrix`.
template <class On>
MatrixData arrange(const On& on, Entries& entries, Shape shape, Type type, Given given) {
  const exec::TraceRange range("sparse.arrange");
  MatrixData like{.shape = shape, .bounds = {0, shape.columns}};
  if (on.context->ranks().size() > 1) {
    sort_entries(on, entries.columns, shape.columns, entries.rows, entries.values);
    like.bounds = balanced_bounds(on, entries.columns, shape.columns);
    send_to_owners(on, entries, like.bounds);
  }
  if (given != Given::in_order) {
    sort_entries(on, entries.rows, shape.rows, entries.columns, entries.values);
  }
  sort_entries(on, entries.columns, shape.columns, entries.rows, entries.values);
  if (given != Given::in_order) {
    merge_duplicates(on, entries, type, given);
  }
  return like;
}

template <class On>
Matrix assemble(const On& on, Entries entries, Shape shape, Type type, Given given) {
  const MatrixData like = arrange(on, entries, shape, type, given);
  return make_matrix(on, like, type, std::move(entries));
}

/// The symmetric matrix of a lower triangle's sorted entries. With the mirror images first, each
/// column's rows are in order.
template <class On>
Matrix mirrored(const On& on, Entries lower, Shape shape, Type type) {
  const int width = index_width(shape.rows);
  Entries both{
      join(on, {lower.columns, lower.rows}, width), join(on, {lower.rows, lower.columns}, width),
      lower.values.is_constant() ? Array::constant(2 * lower.size(), lower.values.view().constant)
                                 : join(on, {lower.values, lower.values}, lower.values.width())};
  lower = {};
  return assemble(on, std::move(both), shape, type, Given::in_order);
}

}  // namespace lockstep::sparse
