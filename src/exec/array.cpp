#include "exec/array.hpp"

#include <fmt/format.h>

#include "lockstep/error.hpp"

namespace lockstep::exec {
namespace {

Place checked(Word size) {
  constexpr Word kEndMarks = 8;  // A few words, such as a total, may follow the last place.
  if (size > kMostPlaces + kEndMarks) {
    throw InputError(fmt::format("a rank would hold {} items, and the limit is {}; use more ranks",
                                 size, kMostPlaces));
  }
  return static_cast<Place>(size);
}

}  // namespace

Array::Array(Device& device, Word size, int width) : device_(&device), size_(checked(size)) {
  memory_ = std::make_shared<Buffer<std::byte>>(device, size * width, Memory::pooled);
  view_ = {memory_->data(), width, 0};
}

Array::Array(Device& device, std::span<const Word> words, int width)
    : Array(device, words.size(), width) {
  std::vector<std::byte> narrowed(bytes());
  const View host{narrowed.data(), width, 0};
  for (Place i = 0; i < size_; ++i) {
    host.set(i, words[i]);
  }
  memory_->upload(narrowed);
}

Array Array::constant(Word size, Word word) {
  Array array;
  array.size_ = checked(size);
  array.view_.constant = word;
  return array;
}

Array Array::slice(Word begin, Word end) const {
  Array part = *this;
  part.view_.data = data<std::byte>() + begin * width();
  part.size_ = static_cast<Place>(end - begin);
  return part;
}

Array Array::clone() const {
  if (is_constant()) {
    return *this;
  }
  Array copy(*device_, size_, width());
  device_->copy(copy.view_.data, view_.data, bytes(), Stream::compute);
  return copy;
}

std::vector<Word> Array::download() const {
  std::vector<std::byte> narrow;
  if (bytes() > 0) {
    narrow = exec::download(*device_, std::span(data<std::byte>(), bytes()));
  }
  const View host{narrow.data(), width(), view_.constant};
  std::vector<Word> words(size_);
  for (Place i = 0; i < size_; ++i) {
    words[i] = host[i];
  }
  return words;
}

}  // namespace lockstep::exec
