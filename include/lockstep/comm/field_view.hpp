/// A kernel's access to a lattice field.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <type_traits>

#include "lockstep/comm/layout.hpp"

namespace lockstep::comm {

/// The unit in which fields are loaded, stored and exchanged: 4, 8 or 16 bytes.
template <int Bytes>
struct alignas(Bytes) Word {
  std::array<std::uint32_t, Bytes / 4> bits;
};

/// Returns the address of a site's first word in the field that starts at `field`. The site's other
/// words follow `kSitesPerGroup` apart (an array of structures of arrays), so that neighbouring
/// threads read whole cache lines and a value's words lie at constant offsets.
template <class W, class Index>
LOCKSTEP_HD W* first_word(W* field, Index site, int words_per_site) {
  // Unsigned arithmetic saves the GPU several instructions a load.
  const auto index = static_cast<std::make_unsigned_t<Index>>(site);
  const auto group_words = static_cast<unsigned>(words_per_site * kSitesPerGroup);
  return field + (std::uint64_t{index / kSitesPerGroup} * group_words + index % kSitesPerGroup);
}

/// How a kernel uses a value that it loads, which determines the GPU's cache policy.
enum class Access : std::uint8_t {
  shared,  ///< Other sites read the value too, and nothing writes to the field meanwhile.
  once  ///< No other site needs the value, so it shouldn't displace shared values from the cache.
};

namespace detail {

#ifdef __CUDACC__
/// The built-in type with which the GPU loads or stores a `Word` in one instruction.
template <int Bytes>
using GpuWord =
    std::conditional_t<Bytes == 16, double2, std::conditional_t<Bytes == 8, double, float>>;
#endif

/// Gives the library's own code the addresses of a view's words.
struct FieldWords {
  template <class View>
  static auto* at(const View& view, Site site, int component) {
    return view.at(site, component);
  }
};

}  // namespace detail

/// A type that a field can hold.
template <class Value>
concept FieldValue = std::is_trivially_copyable_v<Value> && sizeof(Value) % 4 == 0;

/// A non-owning handle by which a kernel loads and stores the `Components` values at each site of a
/// `Field`.
template <class Value, int Components = 1>
  requires FieldValue<Value>
class FieldView {
 public:
  static constexpr int kWordBytes = std::gcd(sizeof(Value), 16);
  static constexpr int kWordsPerValue = sizeof(Value) / kWordBytes;
  static constexpr int kWordsPerSite = kWordsPerValue * Components;

  LOCKSTEP_HD explicit FieldView(void* words) : words_(static_cast<Word<kWordBytes>*>(words)) {}

  template <Access Policy = Access::shared>
  [[nodiscard]] LOCKSTEP_HD Value load(Site site, int component = 0) const {
    const auto* from = at(site, component);
    std::array<Native, kWordsPerValue> words;
    LOCKSTEP_UNROLL
    for (std::ptrdiff_t w = 0; w < kWordsPerValue; ++w) {
#ifdef __CUDA_ARCH__
      const auto* word = reinterpret_cast<const Native*>(from + w * kSitesPerGroup);
      words[w] = Policy == Access::shared ? __ldg(word) : __ldcs(word);
#else
      words[w] = from[w * kSitesPerGroup];
#endif
    }
    Value value;
    std::memcpy(static_cast<void*>(&value), &words, sizeof value);
    return value;
  }

  LOCKSTEP_HD void store(Site site, int component, const Value& value) const {
    auto* to = at(site, component);
    std::array<Native, kWordsPerValue> words;
    std::memcpy(&words, &value, sizeof value);
    LOCKSTEP_UNROLL
    for (std::ptrdiff_t w = 0; w < kWordsPerValue; ++w) {
#ifdef __CUDA_ARCH__
      __stcs(reinterpret_cast<Native*>(to + w * kSitesPerGroup), words[w]);
#else
      to[w * kSitesPerGroup] = words[w];
#endif
    }
  }

 private:
  friend struct detail::FieldWords;

  /// Returns the address of a value's first word.
  [[nodiscard]] LOCKSTEP_HD Word<kWordBytes>* at(Site site, int component) const {
    constexpr int kComponentWords = kWordsPerValue * kSitesPerGroup;
#ifdef __CUDA_ARCH__
    // Each of the two offsets is one multiply-add of 32-bit numbers onto the address. The empty
    // statement stops the compiler from adding them first in 64 bits, which costs a stencil 4%.
    constexpr unsigned kSkipped = (kWordsPerSite - 1) * kSitesPerGroup;
    const auto index = static_cast<unsigned>(site);
    auto* group = reinterpret_cast<char*>(words_) +
                  std::uint64_t{index / kSitesPerGroup} * (kSkipped * kWordBytes);
    asm("" : "+l"(group));
    return reinterpret_cast<Word<kWordBytes>*>(group) +
           (index + static_cast<unsigned>(component * kComponentWords));
#else
    return first_word(words_ + std::ptrdiff_t{component} * kComponentWords, site, kWordsPerSite);
#endif
  }

#ifdef __CUDA_ARCH__
  using Native = detail::GpuWord<kWordBytes>;
#else
  using Native = Word<kWordBytes>;
#endif

  Word<kWordBytes>* words_;
};

/// The view of a value that declares `kIsStoredWhole`, which a field keeps in one piece. That suits
/// a large value, whose parts the threads of a warp share. The whole value counts as one word.
template <class Value, int Components>
  requires FieldValue<Value> && Value::kIsStoredWhole
class FieldView<Value, Components> {
 public:
  static constexpr int kWordBytes = sizeof(Value);
  static constexpr int kWordsPerValue = 1;
  static constexpr int kWordsPerSite = Components;

  LOCKSTEP_HD explicit FieldView(void* values) : values_(static_cast<Value*>(values)) {}

  template <Access Policy = Access::shared>
  [[nodiscard]] LOCKSTEP_HD Value load(Site site, int component = 0) const {
    return *address(site, component);
  }

  LOCKSTEP_HD void store(Site site, int component, const Value& value) const {
    *address(site, component) = value;
  }

  [[nodiscard]] LOCKSTEP_HD Value* address(Site site, int component) const {
    return first_word(values_ + std::ptrdiff_t{component} * kSitesPerGroup, site, Components);
  }

 private:
  Value* values_;
};

}  // namespace lockstep::comm
