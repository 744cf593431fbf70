/// The processor that a rank computes on: its memory, and its queues of work.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace lockstep::exec {

enum class Backend : std::uint8_t { cpu, cuda };

/// Where a buffer lives. On the CPU back end, all three kinds are ordinary host memory.
enum class Memory : std::uint8_t {
  device,
  pinned,
  /// Device memory from a stream-ordered pool, which is quick to allocate and is not zeroed. The
  /// memory is allocated and freed in the compute stream's order, so another stream must wait for
  /// the compute stream before using it.
  pooled
};

/// A device's queues of work. Work in one stream runs in order. The CPU back end runs all work
/// immediately, as it is issued.
enum class Stream : std::uint8_t {
  compute,
  auxiliary,  ///< For a kernel that may start while the previous kernel drains.
  transfer
};

/// A point in a stream that other streams, or the host, can wait for.
class Event {
 public:
  virtual ~Event() = default;

  virtual void record(Stream stream) = 0;
  /// Makes all later work in `stream` wait for the recorded point, like `cudaStreamWaitEvent`.
  virtual void hold(Stream stream) = 0;
  /// Blocks the host until the recorded point is reached.
  virtual void wait() = 0;
};

/// One rank's GPU, or its share of the CPU: memory, streams and events.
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
  /// The number of host threads that this rank may use, on either back end.
  [[nodiscard]] int threads() const { return threads_; }

  /// The device's free memory, which this rank shares with any other ranks on the same device.
  [[nodiscard]] virtual std::uint64_t free_bytes() const = 0;
  /// The peak memory held by this device's buffers, not counting pinned memory.
  [[nodiscard]] std::uint64_t peak_bytes() const { return peak_bytes_; }
  /// Records an allocation or a release for `peak_bytes`. `Buffer` makes this call.
  void count_bytes(std::int64_t change) {
    held_bytes_ += change;
    peak_bytes_ = std::max(peak_bytes_, held_bytes_);
  }

  /// Allocates memory, which is zeroed unless it is pooled. Prefer `Buffer`, which owns its memory.
  virtual void* allocate(std::size_t bytes, Memory memory) = 0;
  virtual void release(void* pointer, Memory memory) noexcept = 0;

  /// Queues a copy between any two kinds of memory.
  virtual void copy(void* to, const void* from, std::size_t bytes, Stream stream) = 0;
  virtual void synchronize(Stream stream) = 0;
  virtual std::unique_ptr<Event> make_event() = 0;
  /// Returns a stream's `cudaStream_t`, or null on the CPU.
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
