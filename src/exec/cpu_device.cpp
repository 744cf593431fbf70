#include <cstring>
#include <new>

#include "exec/machine.hpp"

namespace lockstep::exec {
namespace {

constexpr std::align_val_t kAlignment{128};

class CpuEvent final : public Event {
 public:
  // Work is done by the time that it has been issued.
  void record(Stream /*stream*/) override {}
  void hold(Stream /*stream*/) override {}
  void wait() override {}
};

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(int threads) : Device(Backend::cpu, cpu_model(), threads) {}

  [[nodiscard]] std::uint64_t free_bytes() const override { return free_host_bytes(); }

  void* allocate(std::size_t bytes, Memory memory) override {
    void* pointer = ::operator new(bytes, kAlignment);
    return memory == Memory::pooled ? pointer : std::memset(pointer, 0, bytes);
  }

  void release(void* pointer, Memory /*memory*/) noexcept override {
    ::operator delete(pointer, kAlignment);
  }

  void copy(void* to, const void* from, std::size_t bytes, Stream /*stream*/) override {
    if (bytes > 0) {
      std::memcpy(to, from, bytes);
    }
  }

  void synchronize(Stream /*stream*/) override {}
  std::unique_ptr<Event> make_event() override { return std::make_unique<CpuEvent>(); }
  [[nodiscard]] void* native(Stream /*stream*/) const override { return nullptr; }
};

}  // namespace

std::unique_ptr<Device> open_cpu(int threads) { return std::make_unique<CpuDevice>(threads); }

}  // namespace lockstep::exec
