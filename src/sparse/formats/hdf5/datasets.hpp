/// The kernels that check and narrow HDF5 datasets of 64-bit words, once those are on the device.
#pragma once

#include "reduce/digest_terms.hpp"
#include "sparse/matrix/storage.hpp"

namespace lockstep::sparse {

/// The sum of the checksum's terms, for words of which the first is at `position` in their dataset.
template <class Launcher>
Word checksum_terms(Launcher launcher, const Array& words, reduce::DigestTerms terms,
                    Index position, bool are_reals);

/// Subtracts `first_id` from the ids, and returns the highest index. That of an id below `first_id`
/// is huge. The indices are written to `narrow`, counted from `new_first_id`.
template <class Launcher>
Index narrow_ids(Launcher launcher, const Array& ids, Index first_id, const Array& narrow,
                 Index new_first_id);

template <class Launcher>
bool has_zero(Launcher launcher, const Array& words);

/// The entries whose values, which are doubles or int64, are not zero.
template <class Launcher>
Coo without_zeros(Launcher launcher, const Coo& entries, bool are_reals);

/// The rows of the entries that are on the diagonal.
template <class Launcher>
Array diagonal_rows(Launcher launcher, const Coo& entries);

}  // namespace lockstep::sparse
