/// Allocates, copies and downloads arrays whose element width is chosen at run time.

#include "exec/arrays/array.hpp"

#include <fmt/format.h>

#include "lockstep/error.hpp"

namespace lockstep::exec {
namespace {

Offset checked(Index size) {
  constexpr Index kMaxTrailingWords =
      8;  // A few words, such as a total, may follow the last offset.
  if (size > kMaxArraySize + kMaxTrailingWords) {
    throw InputError(fmt::format("a rank would hold {} items, and the limit is {}; use more ranks",
                                 size, kMaxArraySize));
  }
  return static_cast<Offset>(size);
}

}  // namespace

void HostWords::assign(std::span<const Word> words, int width) {
  size_ = words.size();
  width_ = width;
  bytes_.resize(words.size() * width);
  const View view{bytes_.data(), width, 0};
  for (std::size_t i = 0; i < words.size(); ++i) {
    view.set(i, words[i]);
  }
}

Array::Array(Device& device, Index size, int width) : device_(&device), size_(checked(size)) {
  memory_ = std::make_shared<Buffer<std::byte>>(device, size * width, Memory::pooled);
  view_ = {memory_->data(), width, 0};
}

Array::Array(Device& device, const HostWords& words) : Array(device, words.size_, words.width_) {
  memory_->upload(words.bytes_);
}

Array Array::constant(Index size, Word word) {
  Array array;
  array.size_ = checked(size);
  array.view_.constant = word;
  return array;
}

Array Array::slice(Index begin, Index end) const {
  Array part = *this;
  part.view_.data = data<std::byte>() + begin * width();
  part.size_ = static_cast<Offset>(end - begin);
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

void Array::download(HostWords& words) const {
  words.size_ = size_;
  words.width_ = width();
  words.constant_ = view_.constant;
  if (bytes() > 0) {
    exec::download(*device_, std::span(data<std::byte>(), bytes()), words.bytes_);
  }
}

std::vector<Word> Array::download() const {
  HostWords host;
  download(host);
  std::vector<Word> words(size_);
  for (Offset i = 0; i < size_; ++i) {
    words[i] = host[i];
  }
  return words;
}

}  // namespace lockstep::exec
