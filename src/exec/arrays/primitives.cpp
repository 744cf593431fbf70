/// Radix sort, prefix sum and stream compaction on host threads, and the choice of back end for
/// each.

#include "exec/arrays/primitives.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "exec/share.hpp"
#include "lockstep/exec/launch.hpp"
#include "lockstep/exec/openmp.hpp"

namespace lockstep::exec {
namespace {

/// Divides an array's offsets into one contiguous part for each thread. A short array gets fewer
/// parts.
class Parts {
 public:
  Parts(const Device& device, Index size)
      : device_(&device),
        size_(size),
        count_(std::clamp<Word>(size / kMinPartSize, 1, device.threads())) {}

  [[nodiscard]] Index count() const { return count_; }

  /// Calls `work(part, begin, end)`.
  template <class Work>
  void each(const Work& work) const {
    parallel_for(*device_, static_cast<std::int64_t>(count_), [&](Index part, Index /*next*/) {
      work(part, share(size_, part, count_), share(size_, part + 1, count_));
    });
  }

 private:
  static constexpr Index kMinPartSize = 1 << 14;

  const Device* device_;
  Index size_;
  Index count_;
};

/// One pass of a radix sort, on the bits [shift, shift + bits) of the keys.
template <class Key>
void sort_digit(const Parts& parts, const Key* keys, const Offset* tags, Key* sorted_keys,
                Offset* sorted_tags, int shift, int bits) {
  const Index digits = Word{1} << bits;
  std::vector<std::vector<Offset>> next(parts.count(), std::vector<Offset>(digits));
  parts.each([&](Index part, Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      ++next[part][keys[i] >> shift & (digits - 1)];
    }
  });
  Offset before = 0;
  for (Index digit = 0; digit < digits; ++digit) {
    for (std::vector<Offset>& counts : next) {
      before += std::exchange(counts[digit], before);
    }
  }
  parts.each([&](Index part, Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const Offset to = next[part][keys[i] >> shift & (digits - 1)]++;
      sorted_keys[to] = keys[i];
      sorted_tags[to] = tags[i];
    }
  });
}

template <class T>
void scan(const Parts& parts, T* words) {
  std::vector<T> before(parts.count() + 1);
  parts.each([&](Index part, Index begin, Index end) {
    before[part + 1] = std::accumulate(words + begin, words + end, T{0});
  });
  std::partial_sum(before.begin(), before.end(), before.begin());
  parts.each([&](Index part, Index begin, Index end) {
    T sum = before[part];
    for (Index i = begin; i < end; ++i) {
      sum += std::exchange(words[i], sum);
    }
  });
}

/// A least-significant-digit radix sort. Returns whether the result is in the spare arrays.
bool radix_sort(OpenMp launcher, Array keys, Array tags, Array spare_keys, Array spare_tags,
                int bits, int first_bit) {
  constexpr int kMaxDigitBits = 11;
  const int passes = ceil_div(bits - first_bit, kMaxDigitBits);
  const int widest = ceil_div(bits - first_bit, passes);
  const Parts parts(*launcher.device, keys.size());
  bool is_swapped = false;
  for (int shift = first_bit; shift < bits; shift += widest) {
    const int digit_bits = std::min(widest, bits - shift);
    if (keys.width() == kOffsetBytes) {
      sort_digit(parts, keys.data(), tags.data(), spare_keys.data(), spare_tags.data(), shift,
                 digit_bits);
    } else {
      sort_digit(parts, keys.data<Word>(), tags.data(), spare_keys.data<Word>(), spare_tags.data(),
                 shift, digit_bits);
    }
    std::swap(keys, spare_keys);
    std::swap(tags, spare_tags);
    is_swapped = !is_swapped;
  }
  return is_swapped;
}

void prefix_sum(OpenMp launcher, const Array& words) {
  const Parts parts(*launcher.device, words.size());
  if (words.width() == kOffsetBytes) {
    scan(parts, words.data());
  } else {
    scan(parts, words.data<Word>());
  }
}

Array compact(OpenMp launcher, const Array& flags) {
  const Parts parts(*launcher.device, flags.size());
  const auto* bytes = flags.data<std::uint8_t>();
  std::vector<Word> before(parts.count() + 1);
  parts.each([&](Index part, Index begin, Index end) {
    before[part + 1] = end - begin - std::count(bytes + begin, bytes + end, 0);
  });
  std::partial_sum(before.begin(), before.end(), before.begin());
  Array offsets(*launcher.device, before.back(), kOffsetBytes);
  parts.each([&](Index part, Index begin, Index /*end*/) {
    // Every offset is written, and only a flagged one is kept, so no branch can be mispredicted.
    for (Index to = before[part], i = begin; to < before[part + 1]; ++i) {
      offsets.data()[to] = static_cast<Offset>(i);
      to += bytes[i] != 0 ? 1 : 0;
    }
  });
  return offsets;
}

}  // namespace

void sort_pairs(Device& device, Array& keys, Array& tags, int bits, int first_bit) {
  if (keys.size() < 2 || bits == first_bit) {
    return;
  }
  for (Array* array : {&keys, &tags}) {
    if (array->is_shared()) {
      *array = array->clone();
    }
  }
  Array spare_keys(device, keys.size(), keys.width());
  Array spare_tags(device, keys.size(), kOffsetBytes);
  if (with_launcher(device, [&](auto launcher) {
        return radix_sort(launcher, keys, tags, spare_keys, spare_tags, bits, first_bit);
      })) {
    keys = std::move(spare_keys);
    tags = std::move(spare_tags);
  }
}

void exclusive_scan(Device& device, const Array& words) {
  if (!words.empty()) {
    with_launcher(device, [&](auto launcher) { prefix_sum(launcher, words); });
  }
}

Array flagged(Device& device, const Array& flags) {
  if (flags.empty()) {
    return {device, 0, kOffsetBytes};
  }
  return with_launcher(device, [&](auto launcher) { return compact(launcher, flags); });
}

}  // namespace lockstep::exec
