/// A program whose GPUs are host memory, since the linker replaces `exec::open_gpu`. It shows what
/// a context makes of them. The arguments are the kind of GPUs, the transport, and a task.
///
///   sound      each rank has a GPU of its own, with 10 GB free
///   one-bad    rank 1's GPU is present, but can't be opened
///   one-none   rank 1 has no GPU
///   slices     the ranks have slices of one GPU (MIG)
///   shared     the ranks share one GPU
#include <unistd.h>

#include <cstdio>
#include <string>
#include <vector>

#include "exec/device/machine.hpp"
#include "lockstep/comm/groups.hpp"
#include "lockstep/comm/world.hpp"
#include "tools/check/check.hpp"

namespace lockstep::test {
namespace {

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): `open_gpu` has no other way in.
std::string gpu_kind;
bool is_stuck = false;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

class MockGpu final : public exec::Device {
 public:
  MockGpu() : Device(exec::Backend::cuda, "mock GPU", 1) {}

  [[nodiscard]] std::uint64_t free_bytes() const override { return 10'000'000'000; }
  void* allocate(std::size_t bytes, exec::Memory memory) override {
    return host_->allocate(bytes, memory);
  }
  void release(void* pointer, exec::Memory memory) noexcept override {
    host_->release(pointer, memory);
  }
  void copy(void* to, const void* from, std::size_t bytes, exec::Stream stream) override {
    host_->copy(to, from, bytes, stream);
  }
  void synchronize(exec::Stream /*stream*/) override {
    counted([] {
      while (is_stuck) {
        pause();
      }
    });
  }
  [[nodiscard]] bool is_idle(exec::Stream /*stream*/) const override { return !is_stuck; }
  std::unique_ptr<exec::Event> make_event() override { return host_->make_event(); }
  [[nodiscard]] void* native(exec::Stream /*stream*/) const override { return nullptr; }
  [[nodiscard]] std::unique_ptr<Device> sibling() const override {
    return std::make_unique<MockGpu>();
  }

 private:
  std::unique_ptr<Device> host_ = exec::open_cpu(1);
};

/// Passes so many bytes round the ranks.
void pass_round(const comm::Context& context, std::size_t bytes, comm::Overlap overlap) {
  const int rank = context.ranks().rank();
  const int ranks = context.ranks().size();
  const exec::Buffer<std::byte> buffer(context.device(), 2 * bytes);
  const auto exchange = context.transport().connect(
      {buffer.data(), {{(rank + 1) % ranks, 0, bytes}}},
      {buffer.data(), {{(rank + ranks - 1) % ranks, bytes, bytes}}}, overlap);
  exchange->start();
  exchange->finish();
}

io::Json perform(const comm::Context& context, const std::string& task) {
  io::Report report{.json = {{"backend", to_string(context.device().backend())},
                             {"transport", context.transport().name()},
                             {"notices", context.notices()},
                             {"free_bytes", context.free_device_bytes()}}};
  if (task == "exchange") {
    pass_round(context, 100, comm::Overlap::none);
    pass_round(context, 200, comm::Overlap::with_kernels);
  } else if (task == "hang") {
    const exec::Buffer<std::uint64_t> word(context.device(), 1);
    std::uint64_t total = 0;
    is_stuck = true;
    context.transport().sum(word.data(), {&total, 1});
  } else if (task == "links") {
    tools::Findings findings;
    check_links(context, io::Log(), tools::gather_rank_info(context), report, findings);
    report.json["warnings"] = findings.warnings;
  } else if (task == "groups") {
    const comm::Groups groups(context, context.ranks().size());
    report.json["gpus"] = context.ranks().gather(groups.context().bus_id());
    report.json["ranks_for_12_gb"] = comm::ranks_to_hold(context, {.device = 12e9});
  }
  return report.json;
}

}  // namespace

/// The linker's option --wrap calls this function in place of `exec::open_gpu`.
// NOLINTNEXTLINE(misc-use-internal-linkage)
exec::Gpu open_mock_gpu(int first, int node_rank, int threads) asm("__wrap_" LOCKSTEP_OPEN_GPU);

exec::Gpu open_mock_gpu(int /*first*/, int node_rank, int /*threads*/) {
  if (node_rank == 1 && gpu_kind.starts_with("one-")) {
    return {.obstacle = "the mock's fault", .present = gpu_kind == "one-bad"};
  }
  const std::string own = std::to_string(node_rank);
  return {.device = std::make_unique<MockGpu>(),
          .bus_id = gpu_kind == "slices" || gpu_kind == "shared" ? "0" : own,
          .uuid = gpu_kind == "shared" ? "0" : own,
          .present = true};
}

}  // namespace lockstep::test

int main(int argc, char** argv) {
  using namespace lockstep;
  const std::vector<std::string> words(argv + 1, argv + argc);
  return comm::run_program("mock", [&](const comm::Communicator& ranks) {
    test::gpu_kind = words.at(0);
    const comm::Context context(
        ranks, {.transport = words.at(1) == "nccl" ? comm::TransportChoice::nccl
                                                   : comm::TransportChoice::automatic});
    const io::Json found = test::perform(context, words.at(2));
    ranks.on_root([&] { std::puts(found.dump().c_str()); });
    return 0;
  });
}
