/// The data-parallel primitives in which the sparse algorithms are written. None involves other
/// ranks.
///
/// An algorithm is a template on its launcher, `exec::OpenMp` or `exec::Cuda`. A plain header
/// declares it, and a header whose name ends in `_kernels.hpp` defines it and instantiates it for
/// `UnitLauncher`. Only the folder's cpu.cpp and cuda.cu include the definitions, so each algorithm
/// is compiled once for each back end.
#pragma once

#include <vector>

#include "exec/arrays/primitives.hpp"
#include "lockstep/exec/launch.hpp"
#include "sparse/matrix/storage.hpp"

/// Marks a lambda as a kernel. Such a lambda captures views and pointers, by value.
#ifdef __CUDACC__
#define LOCKSTEP_KERNEL __device__
#else
#define LOCKSTEP_KERNEL
#endif

namespace lockstep::sparse {

/// The launcher for which this translation unit instantiates kernels.
#ifdef __CUDACC__
using UnitLauncher = exec::Cuda;
#else
using UnitLauncher = exec::OpenMp;
#endif

/// Operations for a launcher's `fold`.
struct FoldSum {
  LOCKSTEP_HD Word operator()(Word x, Word y) const { return x + y; }
};

struct FoldMax {
  LOCKSTEP_HD Word operator()(Word x, Word y) const { return x < y ? y : x; }
};

/// The array whose element i is `element(i)`.
template <class Launcher, class Kernel>
Array tabulate(Launcher launcher, Index size, int width, const Kernel& element) {
  Array array(*launcher.device, size, width);
  launcher.for_each_uneven(size, [element, to = array.view()] LOCKSTEP_KERNEL(Index i) {
    to.set(i, static_cast<Word>(element(i)));
  });
  return array;
}

/// Stream compaction: the offsets i below `size` for which `holds(i)`, ascending.
template <class Launcher, class Kernel>
Array offsets_where(Launcher launcher, Index size, const Kernel& holds) {
  return exec::flagged(*launcher.device, tabulate(launcher, size, 1, holds));
}

/// The exclusive prefix sums of `term(i)`, followed by the total: `size` + 1 elements.
template <class Launcher, class Kernel>
Array prefix_sums(Launcher launcher, Index size, int width, const Kernel& term) {
  Array sums = tabulate(launcher, size + 1, width, [size, term] LOCKSTEP_KERNEL(Index i) {
    return i < size ? static_cast<Index>(term(i)) : 0;
  });
  exec::exclusive_scan(*launcher.device, sums);
  return sums;
}

/// A writable array whose every element is `word`.
template <class Launcher>
Array filled(Launcher launcher, Index size, int width, Word word);

/// The array whose element i is the offset i.
template <class Launcher>
Array identity(Launcher launcher, Index size);

/// The array whose element i is `source[offsets[i]]`.
template <class Launcher>
Array gather(Launcher launcher, const Array& source, const Array& offsets);

template <class Launcher>
Coo gather(Launcher launcher, const Coo& entries, const Array& offsets) {
  return {gather(launcher, entries.rows, offsets), gather(launcher, entries.columns, offsets),
          gather(launcher, entries.values, offsets)};
}

/// Sets `target[offsets[i]]` to `source[i]`.
template <class Launcher>
void scatter(Launcher launcher, const Array& source, const Array& offsets, const Array& target);

/// Copies the arrays end to end into a new one of the given width.
template <class Launcher>
Array concatenate(Launcher launcher, const std::vector<Array>& parts, int width);

/// The largest element, or 0 if there is none.
template <class Launcher>
Word largest(Launcher launcher, const Array& words);

/// Sorts keys that are below `bound`, stably, and returns the offset that each came from.
template <class Launcher>
Array sort_with_permutation(Launcher launcher, Array& keys, Index bound);

/// The offsets at which the runs of equal elements of a sorted array begin.
template <class Launcher>
Array run_starts(Launcher launcher, const Array& sorted);

/// For each target, the number of elements of a sorted array that are less than the target.
template <class Launcher>
std::vector<Index> lower_bounds(Launcher launcher, const Array& sorted,
                                const std::vector<Index>& targets);

struct Unique {
  Array keys;     ///< The different keys, ascending.
  Array inverse;  ///< For each given key, its offset in `keys`.
};

/// Removes the repeats from keys that are below `bound`.
template <class Launcher>
Unique unique_keys(Launcher launcher, Array keys, Index bound);

}  // namespace lockstep::sparse
