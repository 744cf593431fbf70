/// Device arrays of unsigned integers (words) whose width is chosen at run time.
///
/// Code that only moves, sorts or compares its words then needs no version for each type.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "lockstep/exec/buffer.hpp"
#include "lockstep/exec/portable.hpp"

namespace lockstep::exec {

/// The bits of an element, whatever they stand for.
using Word = std::uint64_t;
/// A global index, or a count.
using Index = std::uint64_t;

/// A position in one rank's array.
using Offset = std::uint32_t;
inline constexpr int kOffsetBytes = sizeof(Offset);
inline constexpr Index kMaxArraySize = (Word{1} << 31) - 16;

/// Returns the width in bytes, 4 or 8, that holds values up to `largest`.
inline int width_for(Word largest) { return largest >> 32 == 0 ? 4 : 8; }

/// A kernel's view of an `Array`. With a `width` of 0, every element equals `constant`.
struct View {
  void* data;
  int width;
  Word constant;

  LOCKSTEP_HD Word operator[](Index i) const {
    if (width == 4) {
      return static_cast<const std::uint32_t*>(data)[i];
    }
    if (width == 8) {
      return static_cast<const Word*>(data)[i];
    }
    return width == 1 ? static_cast<const std::uint8_t*>(data)[i] : constant;
  }

  LOCKSTEP_HD void set(Index i, Word word) const {
    if (width == 4) {
      static_cast<std::uint32_t*>(data)[i] = static_cast<std::uint32_t>(word);
    } else if (width == 8) {
      static_cast<Word*>(data)[i] = word;
    } else if (width == 1) {
      static_cast<std::uint8_t*>(data)[i] = static_cast<std::uint8_t>(word);
    }
  }

  /// The first offset in the ascending range [begin, end) whose word is at least `word`.
  [[nodiscard]] LOCKSTEP_HD Index lower_bound(Index begin, Index end, Word word) const {
    while (begin < end) {
      const Index middle = begin + (end - begin) / 2;
      if ((*this)[middle] < word) {
        begin = middle + 1;
      } else {
        end = middle;
      }
    }
    return begin;
  }
};

/// A host copy of an array's words, at the array's width. Its memory is reused by later copies.
class HostWords {
 public:
  HostWords() = default;
  HostWords(std::span<const Word> words, int width) { assign(words, width); }

  void assign(std::span<const Word> words, int width);

  [[nodiscard]] Index size() const { return size_; }
  Word operator[](Index i) const {
    return View{const_cast<std::byte*>(bytes_.data()), width_, constant_}[i];
  }

 private:
  friend class Array;

  std::vector<std::byte> bytes_;
  Index size_ = 0;
  int width_ = 0;
  Word constant_ = 0;
};

/// An array of unsigned words of 1, 4 or 8 bytes, in pooled device memory. Copies of an array share
/// that memory.
class Array {
 public:
  Array() = default;
  /// Allocates an array without initialising it.
  Array(Device& device, Index size, int width);
  /// A device copy of host words.
  Array(Device& device, const HostWords& words);
  Array(Device& device, std::span<const Word> words, int width)
      : Array(device, HostWords(words, width)) {}

  /// Returns an array that repeats one word. Such an array has width 0, and takes no memory.
  static Array constant(Index size, Word word);

  [[nodiscard]] Offset size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] int width() const { return view_.width; }
  [[nodiscard]] bool is_constant() const { return view_.width == 0; }
  [[nodiscard]] Index bytes() const { return Word{size_} * width(); }
  [[nodiscard]] bool is_shared() const { return memory_.use_count() > 1; }

  [[nodiscard]] View view() const { return view_; }
  template <class T = Offset>
  [[nodiscard]] T* data() const {
    return static_cast<T*>(view_.data);
  }

  /// Returns the elements [begin, end), which share this array's memory.
  [[nodiscard]] Array slice(Index begin, Index end) const;
  /// Returns a copy that has memory of its own.
  [[nodiscard]] Array clone() const;

  /// These three functions wait for the compute stream.
  void download(HostWords& words) const;
  [[nodiscard]] std::vector<Word> download() const;
  [[nodiscard]] Word at(Index offset) const { return slice(offset, offset + 1).download()[0]; }

 private:
  Device* device_ = nullptr;
  std::shared_ptr<Buffer<std::byte>> memory_;
  View view_{};
  Offset size_ = 0;
};

}  // namespace lockstep::exec
