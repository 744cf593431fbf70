/// Launches item kernels, which `items.hpp` describes, in the compute stream.
///
/// Host code needs only this header. Each kernel type also needs an explicit instantiation of
/// `launch_items` in a CPU source that includes `launch_cpu.hpp`, and one in a CUDA source that
/// includes `launch.cuh`.
#pragma once

#include "lockstep/exec/launch.hpp"

namespace lockstep::md {

template <class Kernel>
void launch_items(exec::OpenMp launcher, const Kernel& kernel);
template <class Kernel>
void launch_items(exec::Cuda launcher, const Kernel& kernel);

/// Calls `kernel(i)` for each i below `kernel.count()`. A kernel without items costs no launch.
template <class Kernel>
void launch(exec::Device& device, const Kernel& kernel) {
  if (kernel.count() > 0) {
    exec::with_launcher(device, [&](auto launcher) { launch_items(launcher, kernel); });
  }
}

}  // namespace lockstep::md
