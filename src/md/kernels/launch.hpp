/// Launches item kernels and team kernels, which `items.hpp` describes.
///
/// Host code needs only this header. Each kernel type also needs an explicit instantiation of
/// `launch_items` or `launch_teams` in a CPU source that includes `launch_cpu.hpp`, and one in a
/// CUDA source that includes `launch.cuh`.
#pragma once

#include "lockstep/exec/launch.hpp"

namespace lockstep::md {

/// Whether a kernel may be launched before the previous one has ended. The kernel must have been
/// compiled with the instruction that waits, which came with sm_90. And steps are recorded as CUDA
/// graphs, whose edges can express such a launch only since the driver of CUDA 12.3.
constexpr bool allows_dependent_launch(int ptx_version, int driver_version) {
  return ptx_version >= 90 && driver_version >= 12030;
}

template <class Kernel>
void launch_items(exec::OpenMp launcher, const Kernel& kernel);
template <class Kernel>
void launch_items(exec::Cuda launcher, const Kernel& kernel);

template <class Kernel>
void launch_teams(exec::OpenMp launcher, const Kernel& kernel);
template <class Kernel>
void launch_teams(exec::Cuda launcher, const Kernel& kernel);

/// Runs each of a kernel's `count()` items or teams. A kernel without items costs no launch.
template <class Kernel>
void launch(exec::Device& device, const Kernel& kernel) {
  if (kernel.count() > 0) {
    exec::with_launcher(device, [&](auto launcher) {
      if constexpr (requires { kernel.shared_bytes(); }) {
        launch_teams(launcher, kernel);
      } else {
        launch_items(launcher, kernel);
      }
    });
  }
}

}  // namespace lockstep::md
