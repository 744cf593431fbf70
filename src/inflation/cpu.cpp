#include "lockstep/inflation/kernels/cpu.hpp"

#include "inflation/kernels.hpp"

namespace lockstep::inflation {
namespace {

template <class Real>
void run_on_cpu(exec::Device& device, const QuarticWalk<Real>& kernel) {
  detail::walk_on_cpu(device, kernel.model, kernel.walk);
}

template <class Items>
void run_on_cpu(exec::Device& device, const Items& items) {
  exec::OpenMp{&device}.for_each(items.count(), items);
}

}  // namespace

void launch_on_cpu(exec::Device& device, const Kernel& kernel) {
  std::visit([&](const auto& chosen) { run_on_cpu(device, chosen); }, kernel);
}

}  // namespace lockstep::inflation
