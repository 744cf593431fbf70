/// The processor that a rank computes on: its memory, and its queues of work.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace lockstep::exec {

enum class Backend : std::uint8_t { cpu, cuda };

/// Where a buffer lives. On the CPU back end all are ordinary memory.
enum class Memory : std::uint8_t {
  device,
  pinned,
  /// Device memory that is quick to get and is not zeroed. It is taken and given back in the
  /// compute stream's order, so other streams must wait for that one before they use it.
  pooled
};

/// Work in one stream runs in order. The CPU back end runs everything at once, as it is issued.
enum class Stream : std::uint8_t {
  compute,
  auxiliary,  ///< For a kernel that may start while the one before it drains.
  transfer
};

/// A point in a stream that others can wait for.
class Event {
 public:
  virtual ~Event() = default;

  virtual void record(Stream stream) = 0;
  /// Holds back what is issued to `stream` from now on.
  virtual void hold(Stream stream) = 0;
  /// Blocks the host.
  virtual void wait() = 0;
};

class Device {
 public:
  Device(Backend backend, std::string name, int threads)
      : backend_(backend), name_(std::move(name)), threads_(threads) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  [[nodiscard]] Backend backend() const { return backend_; }
  /// The model of the GPU or CPU.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Host threads that this rank may use, on either back end.
  [[nodiscard]] int threads() const { return threads_; }

  /// Free device memory, which other ranks on the same device count too.
  [[nodiscard]] virtual std::uint64_t free_bytes() const = 0;
  /// The most that buffers have held at one time, pinned ones left out.
  [[nodiscard]] std::uint64_t peak_bytes() const { return peak_bytes_; }
  /// `Buffer` reports here what it takes and gives back.
  void count_bytes(std::int64_t change) {
    held_bytes_ += change;
    peak_bytes_ = std::max(peak_bytes_, held_bytes_);
  }

  /// Zeroed memory, unless it is pooled. `Buffer` is the way to own it.
  virtual void* allocate(std::size_t bytes, Memory memory) = 0;
  virtual void release(void* pointer, Memory memory) noexcept = 0;

  /// Queues a copy between any two kinds of memory.
  virtual void copy(void* to, const void* from, std::size_t bytes, Stream stream) = 0;
  virtual void synchronize(Stream stream) = 0;
  virtual std::unique_ptr<Event> make_event() = 0;
  /// The `cudaStream_t`; null on the CPU.
  [[nodiscard]] virtual void* native(Stream stream) const = 0;

 private:
  Backend backend_;
  std::string name_;
  int threads_;
  std::uint64_t held_bytes_ = 0;
  std::uint64_t peak_bytes_ = 0;
};

/// "cpu" or "cuda".
std::string to_string(Backend backend);

}  // namespace lockstep::exec
