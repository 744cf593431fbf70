/// The CPU back end's `Device`: host memory, and streams that run their work immediately.

#include <sys/mman.h>

#include <cstring>
#include <map>
#include <new>

#include "exec/device/machine.hpp"

namespace lockstep::exec {
namespace {

constexpr std::align_val_t kAlignment{128};
/// Large arrays that come and go would leave the heap full of holes, so they get their own pages.
constexpr std::size_t kMinMappedBytes = 1 << 20;

class CpuEvent final : public Event {
 public:
  // CPU work is complete as soon as it is issued, so there is nothing to wait for.
  void record(Stream /*stream*/) override {}
  void hold(Stream /*stream*/) override {}
  void wait() override {}
};

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(int threads) : Device(Backend::cpu, cpu_model(), threads) {}

  [[nodiscard]] std::uint64_t free_bytes() const override { return free_host_bytes(); }

  void* allocate(std::size_t bytes, Memory memory) override {
    if (memory == Memory::pooled && bytes >= kMinMappedBytes) {
      void* pages =
          mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (pages == MAP_FAILED) {
        throw std::bad_alloc();
      }
      madvise(pages, bytes, MADV_HUGEPAGE);
      mapped_.emplace(pages, bytes);
      return pages;
    }
    void* pointer = ::operator new(bytes, kAlignment);
    return memory == Memory::pooled ? pointer : std::memset(pointer, 0, bytes);
  }

  void release(void* pointer, Memory /*memory*/) noexcept override {
    if (const auto mapping = mapped_.extract(pointer)) {
      munmap(pointer, mapping.mapped());
    } else {
      ::operator delete(pointer, kAlignment);
    }
  }

  void copy(void* to, const void* from, std::size_t bytes, Stream /*stream*/) override {
    if (bytes > 0) {
      std::memcpy(to, from, bytes);
    }
  }

  void synchronize(Stream /*stream*/) override { yield(); }
  [[nodiscard]] bool is_idle(Stream /*stream*/) const override { return true; }
  std::unique_ptr<Event> make_event() override { return std::make_unique<CpuEvent>(); }
  [[nodiscard]] void* native(Stream /*stream*/) const override { return nullptr; }
  [[nodiscard]] std::unique_ptr<Device> sibling() const override {
    return std::make_unique<CpuDevice>(threads());
  }

 private:
  std::map<void*, std::size_t> mapped_;
};

}  // namespace

std::unique_ptr<Device> open_cpu(int threads) { return std::make_unique<CpuDevice>(threads); }

}  // namespace lockstep::exec
