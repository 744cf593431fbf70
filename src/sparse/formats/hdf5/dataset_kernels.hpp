/// Defines the kernels on HDF5 datasets.
#pragma once

#include "sparse/formats/hdf5/datasets.hpp"
#include "sparse/matrix/primitives.hpp"

namespace lockstep::sparse {

template <class Launcher>
Word checksum_terms(Launcher launcher, const Array& words, reduce::DigestTerms terms,
                    Index position, bool are_reals) {
  return launcher.fold(
      words.size(), FoldSum{},
      [words = words.data<Word>(), terms, position, are_reals] LOCKSTEP_KERNEL(Index p) {
        return terms.of_bits(position + p,
                             are_reals ? reduce::with_canonical_nan(words[p]) : words[p]);
      });
}

template <class Launcher>
Index narrow_ids(Launcher launcher, const Array& ids, Index first_id, const Array& narrow,
                 Index new_first_id) {
  return launcher.fold(ids.size(), FoldMax{},
                       [ids = ids.data<Word>(), first_id, to = narrow.view(),
                        new_first_id] LOCKSTEP_KERNEL(Index p) {
                         const Word index = ids[p] - first_id;
                         to.set(p, index + new_first_id);
                         return index;
                       });
}

template <class Launcher>
bool has_zero(Launcher launcher, const Array& words) {
  return launcher.fold(words.size(), FoldMax{}, [words = words.view()] LOCKSTEP_KERNEL(Index p) {
    return Word{words[p] == 0};
  }) > 0;
}

template <class Launcher>
Coo without_zeros(Launcher launcher, const Coo& entries, bool are_reals) {
  const Word magnitude = ~Word{0} >> (are_reals ? 1 : 0);
  return gather(launcher, entries,
                offsets_where(launcher, entries.size(),
                              [values = entries.values.view(), magnitude] LOCKSTEP_KERNEL(Index p) {
                                return (values[p] & magnitude) != 0;
                              }));
}

template <class Launcher>
Array diagonal_rows(Launcher launcher, const Coo& entries) {
  return gather(
      launcher, entries.rows,
      offsets_where(launcher, entries.size(),
                    [rows = entries.rows.view(), columns = entries.columns.view()] LOCKSTEP_KERNEL(
                        Index p) { return rows[p] == columns[p]; }));
}

template Word checksum_terms(UnitLauncher, const Array&, reduce::DigestTerms, Index, bool);
template Index narrow_ids(UnitLauncher, const Array&, Index, const Array&, Index);
template bool has_zero(UnitLauncher, const Array&);
template Coo without_zeros(UnitLauncher, const Coo&, bool);
template Array diagonal_rows(UnitLauncher, const Coo&);

}  // namespace lockstep::sparse
