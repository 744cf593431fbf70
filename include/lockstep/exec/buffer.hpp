/// An owning array in device or pinned memory.
#pragma once

#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "lockstep/exec/device.hpp"

namespace lockstep::exec {

/// Starts as zeros, unless it is pooled. The device must outlive it.
template <class T>
  requires std::is_trivially_copyable_v<T>
class Buffer {
 public:
  Buffer(Device& device, std::size_t size, Memory memory = Memory::device)
      : size_(size),
        data_(size == 0 ? nullptr : static_cast<T*>(device.allocate(size * sizeof(T), memory)),
              Release{&device, memory,
                      memory == Memory::pinned ? 0 : static_cast<std::int64_t>(size * sizeof(T))}) {
    device.count_bytes(data_.get_deleter().counted);
  }

  /// A device copy of `values`.
  Buffer(Device& device, std::span<const T> values) : Buffer(device, values.size()) {
    upload(values);
  }

  [[nodiscard]] T* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Copies `size()` values in, after all that the compute stream holds, and waits.
  void upload(std::span<const T> values) { copy(data(), values.data()); }

  /// Copies the values out, after all that the compute stream holds.
  [[nodiscard]] std::vector<T> download() const {
    std::vector<T> values(size_);
    copy(values.data(), data());
    return values;
  }

 private:
  struct Release {
    Device* device;
    Memory memory;
    std::int64_t counted;
    void operator()(T* pointer) const noexcept {
      device->release(pointer, memory);
      device->count_bytes(-counted);
    }
  };

  void copy(T* to, const T* from) const {
    Device& device = *data_.get_deleter().device;
    device.copy(to, from, size_ * sizeof(T), Stream::compute);
    device.synchronize(Stream::compute);
  }

  std::size_t size_;
  std::unique_ptr<T, Release> data_;
};

}  // namespace lockstep::exec
