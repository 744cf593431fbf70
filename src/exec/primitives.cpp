#include "exec/primitives.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "exec/dispatch.hpp"
#include "exec/share.hpp"
#include "lockstep/exec/openmp.hpp"

namespace lockstep::exec {
namespace {

/// An array's places, in one part for each thread that has enough to do.
class Parts {
 public:
  Parts(const Device& device, Word size)
      : device_(&device),
        size_(size),
        count_(std::clamp<Word>(size / kLeastPlaces, 1, device.threads())) {}

  [[nodiscard]] Word count() const { return count_; }

  /// Calls `work(part, begin, end)`.
  template <class Work>
  void each(const Work& work) const {
    parallel_for(*device_, static_cast<std::int64_t>(count_), [&](Word part, Word /*next*/) {
      work(part, share(size_, part, count_), share(size_, part + 1, count_));
    });
  }

 private:
  static constexpr Word kLeastPlaces = 1 << 14;

  const Device* device_;
  Word size_;
  Word count_;
};

/// One pass of a radix sort, on the bits [shift, shift + bits) of the keys.
template <class Key>
void sort_digit(const Parts& parts, const Key* keys, const Place* tags, Key* sorted_keys,
                Place* sorted_tags, int shift, int bits) {
  const Word digits = Word{1} << bits;
  std::vector<std::vector<Place>> next(parts.count(), std::vector<Place>(digits));
  parts.each([&](Word part, Word begin, Word end) {
    for (Word i = begin; i < end; ++i) {
      ++next[part][keys[i] >> shift & (digits - 1)];
    }
  });
  Place before = 0;
  for (Word digit = 0; digit < digits; ++digit) {
    for (std::vector<Place>& counts : next) {
      before += std::exchange(counts[digit], before);
    }
  }
  parts.each([&](Word part, Word begin, Word end) {
    for (Word i = begin; i < end; ++i) {
      const Place to = next[part][keys[i] >> shift & (digits - 1)]++;
      sorted_keys[to] = keys[i];
      sorted_tags[to] = tags[i];
    }
  });
}

template <class T>
void scan(const Parts& parts, T* words) {
  std::vector<T> before(parts.count() + 1);
  parts.each([&](Word part, Word begin, Word end) {
    before[part + 1] = std::accumulate(words + begin, words + end, T{0});
  });
  std::partial_sum(before.begin(), before.end(), before.begin());
  parts.each([&](Word part, Word begin, Word end) {
    T sum = before[part];
    for (Word i = begin; i < end; ++i) {
      sum += std::exchange(words[i], sum);
    }
  });
}

/// Returns whether the result is in the spares.
bool sort_on_cpu(const Device& device, Array keys, Array tags, Array spare_keys, Array spare_tags,
                 int bits) {
  constexpr int kMostDigitBits = 11;
  const int passes = (bits - 1) / kMostDigitBits + 1;
  const int digit_bits = (bits - 1) / passes + 1;
  const Parts parts(device, keys.size());
  bool is_swapped = false;
  for (int shift = 0; shift < bits; shift += digit_bits) {
    if (keys.width() == kPlaceBytes) {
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

void scan_on_cpu(const Device& device, const Array& words) {
  const Parts parts(device, words.size());
  if (words.width() == kPlaceBytes) {
    scan(parts, words.data());
  } else {
    scan(parts, words.data<Word>());
  }
}

Array flagged_on_cpu(Device& device, const Array& flags) {
  const Parts parts(device, flags.size());
  const auto* bytes = flags.data<std::uint8_t>();
  std::vector<Word> before(parts.count() + 1);
  parts.each([&](Word part, Word begin, Word end) {
    before[part + 1] = end - begin - std::count(bytes + begin, bytes + end, 0);
  });
  std::partial_sum(before.begin(), before.end(), before.begin());
  Array places(device, before.back(), kPlaceBytes);
  parts.each([&](Word part, Word begin, Word /*end*/) {
    // Every place is written, and only a flagged one is kept, so no branch can be mispredicted.
    for (Word to = before[part], i = begin; to < before[part + 1]; ++i) {
      places.data()[to] = static_cast<Place>(i);
      to += bytes[i] != 0 ? 1 : 0;
    }
  });
  return places;
}

}  // namespace

void sort_pairs(Device& device, Array& keys, Array& tags, int bits) {
  if (keys.size() < 2 || bits == 0) {
    return;
  }
  for (Array* array : {&keys, &tags}) {
    if (array->is_shared()) {
      *array = array->clone();
    }
  }
  Array spare_keys(device, keys.size(), keys.width());
  Array spare_tags(device, keys.size(), kPlaceBytes);
  if (on_backend(
          device, [&] { return sort_on_cpu(device, keys, tags, spare_keys, spare_tags, bits); },
          [&] { return gpu::sort_pairs(device, keys, tags, spare_keys, spare_tags, bits); })) {
    keys = std::move(spare_keys);
    tags = std::move(spare_tags);
  }
}

void exclusive_scan(Device& device, const Array& words) {
  if (!words.empty()) {
    on_backend(
        device, [&] { scan_on_cpu(device, words); }, [&] { gpu::exclusive_scan(device, words); });
  }
}

Array flagged(Device& device, const Array& flags) {
  if (flags.empty()) {
    return {device, 0, kPlaceBytes};
  }
  return on_backend(
      device, [&] { return flagged_on_cpu(device, flags); },
      [&] { return gpu::flagged(device, flags); });
}

}  // namespace lockstep::exec
