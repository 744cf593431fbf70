/// Copies listed values between a field and a message buffer.
#pragma once

#include <cstdint>
#include <utility>

#include "lockstep/comm/field.hpp"
#include "lockstep/exec/launch.hpp"

namespace lockstep::comm {

/// A value's index in a field or message buffer, in the order of the values' first words in memory.
/// A message buffer interleaves its values' words as a field does.
using ValueIndex = std::uint32_t;

LOCKSTEP_HD ValueIndex value_index(Site site, int component, int components) {
  const auto index = static_cast<ValueIndex>(site);
  return (index / kSitesPerGroup * components + component) * kSitesPerGroup +
         index % kSitesPerGroup;
}

/// These two functions invert `value_index`.
LOCKSTEP_HD Site site_of_value(ValueIndex value, int components) {
  return static_cast<Site>(value / kSitesPerGroup / components * kSitesPerGroup +
                           value % kSitesPerGroup);
}

LOCKSTEP_HD int component_of_value(ValueIndex value, int components) {
  return static_cast<int>(value / kSitesPerGroup % components);
}

/// The source and destination indices of one value's copy.
struct alignas(2 * sizeof(ValueIndex)) IndexPair {
  ValueIndex from;
  ValueIndex to;
};

/// The arguments of a pack or an unpack: `count` copies from the array `from` to the array `to`.
struct Packing {
  const void* from;
  void* to;
  const IndexPair* pairs;
  std::int64_t count;
  SiteFormat format;
};

/// The pack kernel for words of type `W`. Item i copies the value that `pairs[i]` describes.
template <class W>
struct Pack {
  Packing packing;

  [[nodiscard]] LOCKSTEP_HD const W* source(IndexPair pair) const {
    return first_word(static_cast<const W*>(packing.from), pair.from, packing.format.words);
  }
  [[nodiscard]] LOCKSTEP_HD W* target(IndexPair pair) const {
    return first_word(static_cast<W*>(packing.to), pair.to, packing.format.words);
  }

  void operator()(std::int64_t i) const {
    const W* from = source(packing.pairs[i]);
    W* to = target(packing.pairs[i]);
    for (std::ptrdiff_t w = 0; w < packing.format.words; ++w) {
      to[w * kSitesPerGroup] = from[w * kSitesPerGroup];
    }
  }
};

/// The pack kernel for values that are stored whole. Item i copies four bytes.
struct PackWholeValues {
  Packing packing;

  [[nodiscard]] static bool applies_to(SiteFormat format) {
    return std::cmp_greater(format.word_bytes, sizeof(Word<16>));
  }
  [[nodiscard]] LOCKSTEP_HD std::int64_t pieces() const { return packing.format.word_bytes / 4; }

  LOCKSTEP_HD void operator()(std::int64_t i) const {
    const IndexPair pair = packing.pairs[i / pieces()];
    static_cast<Word<4>*>(packing.to)[pair.to * pieces() + i % pieces()] =
        static_cast<const Word<4>*>(packing.from)[pair.from * pieces() + i % pieces()];
  }
};

/// Calls `launch` with the kernel for the field's word size.
template <class Launch>
void with_pack_kernel(const Packing& packing, const Launch& launch) {
  if (packing.format.word_bytes == 16) {
    launch(Pack<Word<16>>{packing});
  } else if (packing.format.word_bytes == 8) {
    launch(Pack<Word<8>>{packing});
  } else {
    launch(Pack<Word<4>>{packing});
  }
}

inline void pack(exec::OpenMp launcher, const Packing& packing, exec::Stream /*stream*/) {
  if (const PackWholeValues whole{packing}; PackWholeValues::applies_to(packing.format)) {
    launcher.for_each(packing.count * whole.pieces(), whole);
    return;
  }
  with_pack_kernel(packing, [&](const auto& kernel) { launcher.for_each(packing.count, kernel); });
}

void pack(exec::Cuda launcher, const Packing& packing, exec::Stream stream);

}  // namespace lockstep::comm
