/// The sparse algorithms on host threads.
#include <numeric>

#include "exec/dispatch.hpp"
#include "sparse/engine_on.hpp"

namespace lockstep::sparse {
namespace {

struct OnCpu {
  /// Calls that share the work of one item.
  static constexpr Word kLanes = 1;
  /// Threads take this many items at a time, and no fewer are worth waking them for.
  static constexpr Word kGrain = 1 << 12;

  const comm::Context* context;

  template <class Kernel>
  void for_each(Word count, const Kernel& kernel) const {
    exec::in_grains(context->device(), {count, kGrain}, [&](int /*thread*/, Word begin, Word end) {
      const Kernel own = kernel;  // No store can change a local copy, so it stays in registers.
      for (Word i = begin; i < end; ++i) {
        own(i);
      }
    });
  }

  template <class Operation, class Kernel>
  [[nodiscard]] Word fold(Word count, Operation operation, const Kernel& kernel) const {
    std::vector<Word> partials(context->device().threads());
    exec::in_grains(context->device(), {count, kGrain}, [&](int thread, Word begin, Word end) {
      const Kernel own = kernel;
      Word partial = partials[thread];
      for (Word i = begin; i < end; ++i) {
        partial = operation(partial, own(i));
      }
      partials[thread] = partial;
    });
    return std::accumulate(partials.begin(), partials.end(), Word{0}, operation);
  }
};

}  // namespace

std::unique_ptr<Engine> engine_for(const comm::Context& context) {
  return exec::on_backend(
      context.device(),
      [&]() -> std::unique_ptr<Engine> { return std::make_unique<EngineOn<OnCpu>>(context); },
      [&] { return make_gpu_engine(context); });
}

}  // namespace lockstep::sparse
