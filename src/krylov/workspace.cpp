/// Moves a solver's scalars between host and device, and sums its accumulators.

#include "krylov/workspace.hpp"

#include "krylov/kernels/vector_kernels.hpp"
#include "reduce/sum_replicas.hpp"

namespace lockstep::krylov {
namespace {

constexpr int kAccumulators = kMaxColumns * kProductTerms;

}  // namespace

Workspace::Workspace(const comm::Context& context)
    : context(&context),
      sums(context, kAccumulators),
      folded(device(), std::size_t{2} * kAccumulators * reduce::kLimbs),
      on_device(device(), 1),
      on_host(device(), 1, exec::Memory::pinned),
      record(device(), kMaxRecordedIterations) {}

void Workspace::upload() const {
  device().copy(on_device.data(), on_host.data(), sizeof(Recurrences), exec::Stream::compute);
}

void Workspace::download() const {
  device().copy(on_host.data(), on_device.data(), sizeof(Recurrences), exec::Stream::compute);
  device().synchronize(exec::Stream::compute);
}

ActiveColumns Workspace::running(std::uint32_t mask) const {
  return {mask, on_device.data()->paused.data()};
}

void Workspace::queue_step(ScalarStep step, int columns) const {
  step.all = on_device.data();
  step.record = record.data();
  exec::with_launcher(device(), [&](auto launcher) {
    StepSums taken{columns, sums.limbs(0), folded.data()};
    if (context->ranks().size() > 1) {
      const reduce::SumReplicas fold{std::int64_t{columns} * step.sums * reduce::kLimbs,
                                     taken.limbs, taken.folded};
      launcher.for_each(fold.count, fold);
      context->sum_in_place(folded.span().first(2 * fold.count));
      taken.limbs = nullptr;
    }
    launch_step(launcher, taken, step);
  });
}

std::vector<double> Workspace::products(const VectorsView& out, const VectorsView& in,
                                        unsigned wanted, std::uint32_t mask) {
  const ProductSums added{&sums, wanted};
  launch(device(), {out, {mask}, added}, InnerProducts{out, in, added});
  std::vector<double> totals(static_cast<std::size_t>(out.columns) * added.count());
  sums.take(totals);
  return totals;
}

}  // namespace lockstep::krylov
