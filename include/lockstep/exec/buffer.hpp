/// An owning array in device or pinned memory.
#pragma once

#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "lockstep/exec/device.hpp"

namespace lockstep::exec {

namespace detail {

/// Maps the pages of a large range in advance, on all host threads, as huge pages where the system
/// allows.
void populate(const Device& device, void* memory, std::size_t bytes);

}  // namespace detail

/// Returns a vector of zeros on the host. For a large vector this is several times as fast as the
/// constructor, which takes a page fault for each 4 kB.
template <class T>
std::vector<T> host_vector(const Device& device, std::size_t size) {
  std::vector<T> values;
  values.reserve(size);
  detail::populate(device, values.data(), size * sizeof(T));
  values.resize(size);
  return values;
}

/// Copies device memory to the host, after all work queued in the compute stream, and waits. The
/// memory of `copy` is reused if it is large enough.
template <class T>
void download(Device& device, std::span<T> values, std::vector<std::remove_const_t<T>>& copy) {
  if (copy.capacity() < values.size()) {
    copy = host_vector<std::remove_const_t<T>>(device, values.size());
  }
  copy.resize(values.size());
  device.copy(copy.data(), values.data(), values.size_bytes(), Stream::compute);
  device.synchronize(Stream::compute);
}

template <class T>
std::vector<std::remove_const_t<T>> download(Device& device, std::span<T> values) {
  std::vector<std::remove_const_t<T>> copy;
  download(device, values, copy);
  return copy;
}

/// Fills device memory from the host, after all work queued in the compute stream, and waits.
template <class T>
void upload(Device& device, std::span<T> to, const T* values) {
  device.copy(to.data(), values, to.size_bytes(), Stream::compute);
  device.synchronize(Stream::compute);
}

/// An owning array in a device's memory. The elements start as zeros, except in pooled memory. The
/// device must outlive the buffer.
template <class T>
  requires std::is_trivially_copyable_v<T>
class Buffer {
 public:
  Buffer(Device& device, std::size_t size, Memory memory = Memory::device)
      : size_(size),
        data_(size == 0 ? nullptr : allocate(device, size * sizeof(T), memory),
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
  [[nodiscard]] std::span<T> span() const { return {data(), size_}; }

  /// Copies `size()` values from the host, after all work queued in the compute stream, and waits.
  void upload(std::span<const T> values) { exec::upload(device(), span(), values.data()); }

  /// Copies the values to the host, after all work queued in the compute stream, and waits.
  [[nodiscard]] std::vector<T> download() const { return exec::download(device(), span()); }
  void download(std::vector<T>& copy) const { exec::download(device(), span(), copy); }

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

  static T* allocate(Device& device, std::size_t bytes, Memory memory) {
    device.require_below_limit(memory == Memory::pinned ? 0 : bytes);
    return static_cast<T*>(device.allocate(bytes, memory));
  }

  [[nodiscard]] Device& device() const { return *data_.get_deleter().device; }

  std::size_t size_;
  std::unique_ptr<T, Release> data_;
};

}  // namespace lockstep::exec
