/// The CPU's schedule for item kernels and team kernels.
#pragma once

#include <cstdint>
#include <vector>

#include "exec/team.hpp"
#include "md/kernels/launch.hpp"

namespace lockstep::md {

/// Calls `work(i)` for each i below `count`, compiled for the processor's vector instructions.
/// Threads take `grain` items at a time.
template <class Work>
void run_on_threads(exec::OpenMp launcher, unsigned count, unsigned grain, const Work& work) {
  exec::in_grains(*launcher.device, {count, grain},
                  [&](int /*thread*/, std::uint64_t begin, std::uint64_t end) {
                    exec::run_native([&] {
                      for (std::uint64_t i = begin; i < end; ++i) {
                        work(static_cast<int>(i));
                      }
                    });
                  });
}

template <class Kernel>
void launch_items(exec::OpenMp launcher, const Kernel& kernel) {
  constexpr int kItemsPerGrain = 1024;
  run_on_threads(launcher, kernel.count(), kItemsPerGrain, kernel);
}

template <class Kernel>
void launch_teams(exec::OpenMp launcher, const Kernel& kernel) {
  constexpr int kTeamsPerGrain = 32;
  exec::in_grains(*launcher.device, {static_cast<std::uint64_t>(kernel.count()), kTeamsPerGrain},
                  [&](int /*thread*/, std::uint64_t begin, std::uint64_t end) {
                    std::vector<std::byte> shared(kernel.shared_bytes());
                    exec::run_native([&] {
                      for (std::uint64_t i = begin; i < end; ++i) {
                        kernel(static_cast<int>(i), exec::Team{shared.data()});
                      }
                    });
                  });
}

}  // namespace lockstep::md
