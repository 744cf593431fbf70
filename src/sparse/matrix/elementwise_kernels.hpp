/// Defines the element-wise operations. The second matrix is brought to the first's partition, and
/// each entry of one is then searched for in the other.
#pragma once

#include <string>
#include <utility>

#include "lockstep/error.hpp"
#include "sparse/matrix/assemble.hpp"
#include "sparse/matrix/compress.hpp"
#include "sparse/matrix/elementwise.hpp"
#include "sparse/matrix/operators.hpp"
#include "sparse/matrix/primitives.hpp"

namespace lockstep::sparse {

template <class Launcher>
Csc repartitioned(Launcher launcher, const MatrixData& matrix,
                  const std::vector<Index>& partition) {
  if (partition == matrix.partition) {
    return matrix.local;
  }
  Coo entries = expand(launcher, matrix);
  send_to_owners(launcher, {matrix.context, matrix.shape, partition}, entries);
  return compress(launcher, entries);
}

template <class Launcher>
Array find_entries(Launcher launcher, const Coo& entries, const Csc& columns) {
  return tabulate(launcher, entries.size(), kOffsetBytes,
                  [view = columns.view(), rows = entries.rows.view(),
                   ids = entries.columns.view()] LOCKSTEP_KERNEL(Index p) {
                    return view.find(view.slot(ids[p]), rows[p]);
                  });
}

/// The offsets of the entries that `find_entries` has found, or of those that it hasn't.
template <class Launcher>
Array offsets_found(Launcher launcher, const Array& matches, bool wanted) {
  return offsets_where(launcher, matches.size(),
                       [wanted, matches = matches.data()] LOCKSTEP_KERNEL(Index p) {
                         return (matches[p] != detail::kNotFound) == wanted;
                       });
}

/// Applies the operator to each entry that has a match, with the match as its second value. With
/// null `matches`, every entry is the second value and the first is zero.
template <class Launcher>
Array apply_to_entries(Launcher launcher, const MatrixData& matrix, const Coo& entries, Operator op,
                       const Offset* matches, const Array& others) {
  Array results(*launcher.device, entries.size(), value_width(matrix.type));
  // The largest of these is the complement of the first offset that overflows.
  const Word overflow =
      launcher.fold(entries.size(), FoldMax{},
                    [op, matches, type = matrix.type, own = entries.values.view(),
                     others = others.view(), results = results.view()] LOCKSTEP_KERNEL(Index p) {
                      Outcome outcome{own[p], false};
                      if (matches == nullptr) {
                        outcome = apply_to_bits(op, 0, own[p], type);
                      } else if (matches[p] != detail::kNotFound) {
                        outcome = apply_to_bits(op, own[p], others[matches[p]], type);
                      }
                      results.set(p, outcome.bits);
                      return outcome.overflows ? ~p : 0;
                    });
  matrix.ranks().together([&] {
    if (overflow != 0) {
      throw InputError("the result overflows " + to_string(matrix.type) + " in row " +
                       std::to_string(entries.rows.at(~overflow) + 1) + " and column " +
                       std::to_string(entries.columns.at(~overflow) + 1) +
                       ", counted from 1; use type double");
    }
  });
  return results;
}

template <class Launcher>
Matrix combine(Launcher launcher, const Matrix& a, const Matrix& b, Operator op, Pattern pattern) {
  const MatrixData& first = a.data();
  const Csc second = repartitioned(launcher, b.data(), first.partition);
  Coo entries = expand(launcher, first);
  const Array matches = find_entries(launcher, entries, second);
  entries.values = apply_to_entries(launcher, first, entries, op, matches.data(), second.values);
  if (pattern == Pattern::both) {
    return make_matrix(launcher, first, first.type,
                       gather(launcher, entries, offsets_found(launcher, matches, true)));
  }
  Coo rest = expand(launcher, second, first.shape);
  rest = gather(launcher, rest,
                offsets_found(launcher, find_entries(launcher, rest, first.local), false));
  if (op == Operator::minus) {
    rest.values = apply_to_entries(launcher, first, rest, op, nullptr, {});
  }
  entries = Coo{concatenate(launcher, {entries.rows, rest.rows}, index_width(first.shape.rows)),
                concatenate(launcher, {entries.columns, rest.columns}, entries.columns.width()),
                concatenate(launcher, {entries.values, rest.values}, value_width(first.type))};
  return assemble(launcher, a.context(), std::move(entries), first.shape, first.type,
                  Assembly::first_duplicate);
}

template <class Launcher>
Matrix select(Launcher launcher, const Matrix& matrix, Keep keep, double value) {
  const Coo entries = expand(launcher, matrix.data());
  const Array kept = offsets_where(
      launcher, entries.size(),
      [keep, value, type = matrix.type(), rows = entries.rows.view(),
       columns = entries.columns.view(), values = entries.values.view()] LOCKSTEP_KERNEL(Index p) {
        return passes(keep, value, rows[p], columns[p], value_as<double>(values[p], type));
      });
  return make_matrix(launcher, matrix.data(), matrix.type(), gather(launcher, entries, kept));
}

template <class Launcher>
Matrix masked(Launcher launcher, const Matrix& matrix, const Matrix& mask, bool complement) {
  const Coo entries = expand(launcher, matrix.data());
  const Array matches = find_entries(launcher, entries,
                                     repartitioned(launcher, mask.data(), matrix.data().partition));
  return make_matrix(launcher, matrix.data(), matrix.type(),
                     gather(launcher, entries, offsets_found(launcher, matches, !complement)));
}

template Csc repartitioned(UnitLauncher, const MatrixData&, const std::vector<Index>&);
template Array find_entries(UnitLauncher, const Coo&, const Csc&);
template Matrix combine(UnitLauncher, const Matrix&, const Matrix&, Operator, Pattern);
template Matrix select(UnitLauncher, const Matrix&, Keep, double);
template Matrix masked(UnitLauncher, const Matrix&, const Matrix&, bool);

}  // namespace lockstep::sparse
