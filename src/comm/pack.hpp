/// Copies listed values between a field and a message buffer.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "exec/dispatch.hpp"
#include "lockstep/comm/field.hpp"

namespace lockstep::comm {

/// site * components + component.
using ValueIndex = std::uint32_t;
/// Pads a message to whole groups.
inline constexpr ValueIndex kNoValue = std::numeric_limits<ValueIndex>::max();

struct Packing {
  void* field;
  void* buffer;  ///< Interleaves the listed values' words as a field does.
  const ValueIndex* values;
  std::int64_t count;
  SiteFormat format;
  bool into_field;
};

/// Item i copies the i-th listed value.
template <class W>
struct Pack {
  /// A value's first words.
  struct Ends {
    const W* from;
    W* to;
  };

  Packing packing;

  [[nodiscard]] LOCKSTEP_HD Ends ends(std::int64_t i, ValueIndex value) const {
    const int words = packing.format.words;
    const auto components = static_cast<ValueIndex>(packing.format.components);
    W* in_field = first_word(
        static_cast<W*>(packing.field) + std::int64_t{value % components} * words * kSitesPerGroup,
        static_cast<Site>(value / components), words * packing.format.components);
    W* in_buffer = first_word(static_cast<W*>(packing.buffer), i, words);
    return packing.into_field ? Ends{in_buffer, in_field} : Ends{in_field, in_buffer};
  }

  void operator()(std::int64_t i) const {
    if (const ValueIndex value = packing.values[i]; value != kNoValue) {
      const auto [from, to] = ends(i, value);
      for (std::ptrdiff_t w = 0; w < packing.format.words; ++w) {
        to[w * kSitesPerGroup] = from[w * kSitesPerGroup];
      }
    }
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

inline void launch_on_cpu(exec::Device& device, const Packing& packing) {
  with_pack_kernel(
      packing, [&](const auto& kernel) { exec::OpenMp{&device}.for_each(packing.count, kernel); });
}

/// Queues the copy in the transfer stream.
void launch_on_gpu(exec::Device& device, const Packing& packing);

}  // namespace lockstep::comm
