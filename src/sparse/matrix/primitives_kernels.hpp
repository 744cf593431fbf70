/// Defines the primitives that take no kernel of the caller's.
#pragma once

#include "sparse/matrix/primitives.hpp"

namespace lockstep::sparse {

template <class Launcher>
Array filled(Launcher launcher, Index size, int width, Word word) {
  return tabulate(launcher, size, width, [word] LOCKSTEP_KERNEL(Index) { return word; });
}

template <class Launcher>
Array identity(Launcher launcher, Index size) {
  return tabulate(launcher, size, kOffsetBytes, [] LOCKSTEP_KERNEL(Index i) { return i; });
}

template <class Launcher>
Array gather(Launcher launcher, const Array& source, const Array& offsets) {
  if (source.is_constant()) {
    return Array::constant(offsets.size(), source.view().constant);
  }
  return tabulate(
      launcher, offsets.size(), source.width(),
      [from = source.view(), at = offsets.view()] LOCKSTEP_KERNEL(Index i) { return from[at[i]]; });
}

template <class Launcher>
void scatter(Launcher launcher, const Array& source, const Array& offsets, const Array& target) {
  launcher.for_each_uneven(
      offsets.size(), [from = source.view(), at = offsets.view(),
                       to = target.view()] LOCKSTEP_KERNEL(Index i) { to.set(at[i], from[i]); });
}

template <class Launcher>
Array concatenate(Launcher launcher, const std::vector<Array>& parts, int width) {
  Index size = 0;
  for (const Array& part : parts) {
    size += part.size();
  }
  Array all(*launcher.device, size, width);
  Index start = 0;
  for (const Array& part : parts) {
    launcher.for_each_uneven(part.size(),
                             [from = part.view(), to = all.view(), start] LOCKSTEP_KERNEL(Index i) {
                               to.set(start + i, from[i]);
                             });
    start += part.size();
  }
  return all;
}

template <class Launcher>
Word largest(Launcher launcher, const Array& words) {
  return launcher.fold(words.size(), FoldMax{},
                       [all = words.view()] LOCKSTEP_KERNEL(Index i) { return all[i]; });
}

template <class Launcher>
Array sort_with_permutation(Launcher launcher, Array& keys, Index bound) {
  Array permutation = identity(launcher, keys.size());
  exec::sort_pairs(*launcher.device, keys, permutation, bits_below(bound));
  return permutation;
}

template <class Launcher>
Array run_starts(Launcher launcher, const Array& sorted) {
  return offsets_where(launcher, sorted.size(), [keys = sorted.view()] LOCKSTEP_KERNEL(Index i) {
    return i == 0 || keys[i] != keys[i - 1];
  });
}

template <class Launcher>
std::vector<Index> lower_bounds(Launcher launcher, const Array& sorted,
                                const std::vector<Index>& targets) {
  const Array on_device(*launcher.device, targets, sizeof(Index));
  const Array bounds = tabulate(
      launcher, on_device.size(), kOffsetBytes,
      [keys = sorted.view(), size = sorted.size(), target = on_device.view()] LOCKSTEP_KERNEL(
          Index i) { return keys.lower_bound(0, size, target[i]); });
  return bounds.download();
}

template <class Launcher>
Unique unique_keys(Launcher launcher, Array keys, Index bound) {
  const Array permutation = sort_with_permutation(launcher, keys, bound);
  const Index size = keys.size();
  const Array run_numbers = prefix_sums(launcher, size, kOffsetBytes,
                                        [sorted = keys.view(), size] LOCKSTEP_KERNEL(Index i) {
                                          return i + 1 < size && sorted[i + 1] != sorted[i];
                                        });
  Unique unique{gather(launcher, keys, run_starts(launcher, keys)),
                Array(*launcher.device, size, kOffsetBytes)};
  scatter(launcher, run_numbers, permutation, unique.inverse);
  return unique;
}

template Array filled(UnitLauncher, Index, int, Word);
template Array identity(UnitLauncher, Index);
template Array gather(UnitLauncher, const Array&, const Array&);
template void scatter(UnitLauncher, const Array&, const Array&, const Array&);
template Array concatenate(UnitLauncher, const std::vector<Array>&, int);
template Word largest(UnitLauncher, const Array&);
template Array sort_with_permutation(UnitLauncher, Array&, Index);
template Array run_starts(UnitLauncher, const Array&);
template std::vector<Index> lower_bounds(UnitLauncher, const Array&, const std::vector<Index>&);
template Unique unique_keys(UnitLauncher, Array, Index);

}  // namespace lockstep::sparse
