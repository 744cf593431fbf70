/// The CPU launcher that gives a kernel a bundle of sites at a time, where it can take one.
#pragma once

#include "gauge/bundle.hpp"
#include "gauge/bundler.hpp"
#include "lockstep/reduce/sums.hpp"

namespace lockstep::gauge {

/// Its `operator()` also takes a `Bundle<LaneReal>`, and has the same effect if a site repeats.
template <class Kernel>
concept TakesBundles = requires { typename Kernel::LaneReal; };

/// Calls `work(bundle, count)` in vector instructions. The first `count` sites are distinct.
template <class Kernel, class Work>
void visit_bundles(const exec::Region& region, std::int64_t begin, std::int64_t end,
                   const Kernel& kernel, const Work& work) {
  const auto kind_of = [&]([[maybe_unused]] const Coords& x) {
    if constexpr (requires { kernel.direction(x); }) {
      return kernel.direction(x);
    } else {
      return 0;
    }
  };
  using Real = typename Kernel::LaneReal;
  each_bundle(region, begin, end, kind_of, Simd<Real>::kLanes, [&](std::span<const Coords> sites) {
    const auto count = static_cast<int>(sites.size());
    Bundle<Real> bundle;
    for (int lane = 0; lane < Simd<Real>::kLanes; ++lane) {
      for (int axis = 0; axis < comm::kAxes; ++axis) {
        bundle.along[axis].each[lane] = sites[std::min(lane, count - 1)][axis];
      }
    }
    exec::detail::run_with_avx2([&] { work(bundle, count); });
  });
}

struct BundleLauncher : exec::OpenMp {
  explicit BundleLauncher(exec::Device* device) : OpenMp{device} {}

  template <class Kernel>
  void for_each_site(const exec::Region& region, const Kernel& kernel,
                     exec::Stream /*stream*/ = exec::Stream::compute) const {
    if constexpr (TakesBundles<Kernel>) {
      const auto work = [&](const auto& x, int /*count*/ = 1) {
        LOCKSTEP_NO_UNROLL
        for (int lane = 0; lane < Kernel::kShape.lanes; ++lane) {
          kernel(x, lane);
        }
      };
      exec::parallel_for(*device, exec::row_count(region), [&](auto begin, auto end) {
        exec::uses_avx2() ? visit_bundles(region, begin, end, kernel, work)
                          : exec::visit_rows(region, begin, end, work);
      });
    } else {
      OpenMp::for_each_site(region, kernel);
    }
  }
};

/// As `reduce::add_sites`.
template <reduce::Slices Kept = reduce::Slices::together, TakesBundles Kernel>
void add_sites(const BundleLauncher& launcher, const reduce::Sums& sums, int slot,
               const exec::Region& region, const Kernel& kernel) {
  constexpr int kTerms = std::tuple_size_v<reduce::Terms<Kernel>>;
  const auto add_rows = [&](std::int64_t begin, std::int64_t end,
                            std::span<reduce::ExactSum> parts) {
    if (!exec::uses_avx2()) {
      reduce::detail::add_rows(region, begin, end, kernel, parts);
      return;
    }
    visit_bundles(region, begin, end, kernel, [&](const auto& x, int count) {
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
