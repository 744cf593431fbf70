/// Kernels in which a team of threads shares each item. A team is a warp, or one host thread.
///
/// `team.each<N>(step)` runs N independent steps and waits for them, and `team.scratch` is memory
/// that the team shares. `teams.cuh` has the GPU's version.
#pragma once

#include <array>
#include <cstdint>

#include "lockstep/exec/openmp.hpp"

namespace lockstep::potts {

/// `for_each<kScratch>(launcher, n, kernel)` calls `kernel(item, team)` for n items, with room for
/// `kScratch` floats.
template <class Launcher>
struct Teams;

template <>
struct Teams<exec::OpenMp> {
  struct Team {
    float* scratch;

    template <int kSteps, class Step>
    void each(const Step& step) const {
      for (int k = 0; k < kSteps; ++k) {
        step(k);
      }
    }
  };

  template <int kScratch, class Kernel>
  static void for_each(const exec::OpenMp& launcher, std::int64_t count, const Kernel& kernel) {
    launcher.for_each(count, [&](std::int64_t item) {
      std::array<float, kScratch> scratch;  // NOLINT(cppcoreguidelines-pro-type-member-init)
      kernel(item, Team{scratch.data()});
    });
  }
};

}  // namespace lockstep::potts
