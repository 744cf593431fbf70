/// Runs a lattice kernel on the CPU with a site in each lane of an AVX2 register. A processor
/// without AVX2 runs the same kernel one site at a time, and gets the same bits.
#pragma once

#include <algorithm>
#include <span>

#include "gauge/simd/simd_sites.hpp"
#include "gauge/simd/site_batches.hpp"
#include "lockstep/reduce/sums.hpp"

namespace lockstep::gauge {

/// A kernel whose `operator()` also takes `SimdSites`. The vector lanes of a larger group
/// than SU(3) work on a matrix's row instead. A site may fill several lanes
/// of one call, and that must have the same effect as filling one.
template <class Kernel>
concept SimdKernel = (Kernel::LaneGroup::kColours <= 3);

/// Calls `work(sites, count)`, compiled for AVX2, for batches of the sites in rows [begin, end).
/// The first `count` lanes hold distinct sites, and the other lanes repeat the last of them.
template <class Kernel, class Work>
void visit_simd_sites(const exec::Region& region, std::int64_t begin, std::int64_t end,
                      const Kernel& kernel, const Work& work) {
  const auto key_of = [&](const Coords& x) {
    if constexpr (requires { kernel.batch_key(x); }) {
      return kernel.batch_key(x);
    } else {
      return kernel.box.seam_key(x);
    }
  };
  using Real = typename Kernel::LaneGroup::Real;
  for_each_site_batch(region, begin, end, key_of, Simd<Real>::kLanes,
                      [&](std::span<const Coords> batch) {
                        const auto count = static_cast<int>(batch.size());
                        SimdSites<Real> sites;
                        for (int lane = 0; lane < Simd<Real>::kLanes; ++lane) {
                          for (int axis = 0; axis < comm::kAxes; ++axis) {
                            sites.along[axis].each[lane] = batch[std::min(lane, count - 1)][axis];
                          }
                        }
                        exec::detail::run_with_avx2([&] { work(sites, count); });
                      });
}

template <SimdKernel Kernel>
void launch_sites(const exec::OpenMp& launcher, const exec::Region& region, const Kernel& kernel,
                  exec::Stream /*stream*/) {
  const auto work = [&](const auto& x, int /*count*/ = 1) {
    LOCKSTEP_NO_UNROLL
    for (int lane = 0; lane < Kernel::kShape.lanes; ++lane) {
      kernel(x, lane);
    }
  };
  exec::parallel_for(*launcher.device, exec::row_count(region),
                     [&](std::int64_t begin, std::int64_t end) {
                       if (exec::uses_avx2()) {
                         visit_simd_sites(region, begin, end, kernel, work);
                       } else {
                         exec::visit_rows(region, begin, end, work);
                       }
                     });
}

template <reduce::Slices Kept = reduce::Slices::together, SimdKernel Kernel>
void sum_sites(const exec::OpenMp& launcher, const reduce::Sums& sums, int slot,
               const exec::Region& region, const Kernel& kernel) {
  constexpr int kTerms = std::tuple_size_v<reduce::Terms<Kernel>>;
  const auto add_rows = [&](std::int64_t begin, std::int64_t end,
                            std::span<reduce::ExactSum> parts) {
    if (!exec::uses_avx2()) {
      reduce::detail::add_rows(region, begin, end, kernel, parts);
      return;
    }
    visit_simd_sites(region, begin, end, kernel, [&](const auto& x, int count) {
      LOCKSTEP_NO_UNROLL
      for (int lane = 0; lane < Kernel::kShape.lanes; ++lane) {
        const auto terms = kernel(x, lane);
        for (int i = 0; i < kTerms; ++i) {
          const auto values = terms[i].values();
          std::for_each_n(values.begin(), count, [&](double term) { parts[i].add(term); });
        }
      }
    });
  };
  reduce::detail::share_rows(*launcher.device, sums, {slot, kTerms, Kept}, region,
                             std::cref(add_rows));
}

}  // namespace lockstep::gauge
