#include "lockstep/reduce/sums.hpp"

#include "reduce/fold.hpp"

namespace lockstep::reduce {
namespace {

void fold_replicas(exec::Device& device, std::int64_t count, const Fold& fold) {
#if LOCKSTEP_WITH_CUDA
  if (device.backend() == exec::Backend::cuda) {
    fold_cuda(device, count, fold);
    return;
  }
#endif
  exec::OpenMp{&device}.for_each(count, fold);
}

}  // namespace

Sums::Sums(const comm::Context& context, int count)
    : context_(&context),
      count_(count),
      limbs_(context.device(), static_cast<std::size_t>(count) * kReplicas * kLimbs),
      folded_(context.device(), static_cast<std::size_t>(count) * 2 * kLimbs),
      totals_(context.device(), folded_.size(), exec::Memory::pinned) {}

std::vector<double> Sums::take() {
  fold_replicas(context_->device(), std::int64_t{count_} * kLimbs, {limbs_.data(), folded_.data()});
  context_->transport().sum(folded_.data(), {totals_.data(), totals_.size()});

  std::vector<double> values(count_);
  const std::uint64_t* total = totals_.data();
  for (double& value : values) {
    ExactSum::Limbs limbs{};
    for (int i = 0; i < kLimbs; ++i) {
      limbs[i] += static_cast<std::int64_t>(*total++);
      const auto carry = static_cast<std::int64_t>(*total++);
      if (i + 1 < kValueLimbs) {
        limbs[i + 1] += carry;
      } else {  // The top limb and the counts have nowhere to carry to.
        limbs[i] += carry * (kDigitMask + 1);
      }
    }
    value = ExactSum(limbs).value();
  }
  return values;
}

}  // namespace lockstep::reduce
