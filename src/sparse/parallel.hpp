/// The data-parallel steps that the sparse algorithms are written in.
///
/// `on` is the back end: `OnCpu` in cpu.cpp, or `OnGpu` in cuda.cu. It has a `context`, a
/// `for_each(count, kernel)`, and a `fold(count, operation, kernel)` that combines, from zero, the
/// words that the kernel returns. Nothing here involves other ranks.
#pragma once

#include "exec/arrays/primitives.hpp"
#include "sparse/storage.hpp"

/// Marks a lambda as a kernel. It captures views and pointers, by value.
#ifdef __CUDACC__
#define LOCKSTEP_KERNEL __device__
#else
#define LOCKSTEP_KERNEL
#endif

namespace lockstep::sparse {

struct Add {
  LOCKSTEP_HD Word operator()(Word x, Word y) const { return x + y; }
};

struct Larger {
  LOCKSTEP_HD Word operator()(Word x, Word y) const { return x < y ? y : x; }
};

/// The array of `word_at(i)`.
template <class On, class Kernel>
Array tabulate(const On& on, Word size, int width, const Kernel& word_at) {
  Array words(on.context->device(), size, width);
  on.for_each(size, [word_at, to = words.view()] LOCKSTEP_KERNEL(Word i) {
    to.set(i, static_cast<Word>(word_at(i)));
  });
  return words;
}

template <class On>
Array filled(const On& on, Word size, int width, Word word) {
  return tabulate(on, size, width, [word] LOCKSTEP_KERNEL(Word) { return word; });
}

/// The places below `size` for which `holds(i)`.
template <class On, class Kernel>
Array where(const On& on, Word size, const Kernel& holds) {
  return exec::flagged(on.context->device(), tabulate(on, size, 1, holds));
}

/// For each place up to and including `size`, the sum of `word_at` over those before it.
template <class On, class Kernel>
Array sums_before(const On& on, Word size, int width, const Kernel& word_at) {
  Array sums = tabulate(on, size + 1, width, [size, word_at] LOCKSTEP_KERNEL(Word i) {
    return i < size ? static_cast<Word>(word_at(i)) : 0;
  });
  exec::exclusive_scan(on.context->device(), sums);
  return sums;
}

template <class On>
Array gather(const On& on, const Array& words, const Array& places) {
  if (words.is_constant()) {
    return Array::constant(places.size(), words.view().constant);
  }
  return tabulate(
      on, places.size(), words.width(),
      [from = words.view(), at = places.view()] LOCKSTEP_KERNEL(Word i) { return from[at[i]]; });
}

template <class On>
Entries gather(const On& on, const Entries& entries, const Array& places) {
  return {gather(on, entries.rows, places), gather(on, entries.columns, places),
          gather(on, entries.values, places)};
}

/// Puts word i at `places[i]` of the target.
template <class On>
void scatter(const On& on, const Array& words, const Array& places, const Array& target) {
  on.for_each(places.size(),
              [from = words.view(), at = places.view(),
               to = target.view()] LOCKSTEP_KERNEL(Word i) { to.set(at[i], from[i]); });
}

/// The arrays end to end, in the given width.
template <class On>
Array join(const On& on, const std::vector<Array>& parts, int width) {
  Word size = 0;
  for (const Array& part : parts) {
    size += part.size();
  }
  Array all(on.context->device(), size, width);
  size = 0;
  for (const Array& part : parts) {
    on.for_each(part.size(), [from = part.view(), to = all.view(), size] LOCKSTEP_KERNEL(Word i) {
      to.set(size + i, from[i]);
    });
    size += part.size();
  }
  return all;
}

/// Sorts keys that are below `bound`, stably, and returns the place that each came from.
template <class On>
Array sort(const On& on, Array& keys, Word bound) {
  Array order = tabulate(on, keys.size(), kOffsetBytes, [] LOCKSTEP_KERNEL(Word i) { return i; });
  exec::sort_pairs(on.context->device(), keys, order, bits_below(bound));
  return order;
}

/// The places where a sorted array's word changes, the first included.
template <class On>
Array run_starts(const On& on, const Array& sorted) {
  return where(on, sorted.size(), [words = sorted.view()] LOCKSTEP_KERNEL(Word i) {
    return i == 0 || words[i] != words[i - 1];
  });
}

/// For each target, how many of the sorted words are below it.
template <class On>
std::vector<Word> count_below(const On& on, const Array& sorted, const std::vector<Word>& targets) {
  const Array asked(on.context->device(), targets, sizeof(Word));
  return tabulate(
             on, asked.size(), kOffsetBytes,
             [words = sorted.view(), size = sorted.size(), asked = asked.view()] LOCKSTEP_KERNEL(
                 Word i) { return words.lower_bound(0, size, asked[i]); })
      .download();
}

/// The different words of an array, ascending, and each given word's place among them.
struct Distinct {
  Array words;
  Array places;
};

template <class On>
Distinct distinct(const On& on, Array words, Word bound) {
  const Array places = sort(on, words, bound);
  const Word size = words.size();
  const Array ranked =
      sums_before(on, size, kOffsetBytes, [sorted = words.view(), size] LOCKSTEP_KERNEL(Word i) {
        return i + 1 < size && sorted[i + 1] != sorted[i];
      });
  Distinct result{gather(on, words, run_starts(on, words)),
                  Array(on.context->device(), size, kOffsetBytes)};
  scatter(on, ranked, places, result.places);
  return result;
}

}  // namespace lockstep::sparse
