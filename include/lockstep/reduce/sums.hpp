/// Exact sums over the sites of all ranks. `sums.cuh` adds the GPU's `add_sites`.
#pragma once

#include <array>
#include <mutex>
#include <type_traits>
#include <vector>

#include "lockstep/comm/context.hpp"
#include "lockstep/exec/buffer.hpp"
#include "lockstep/exec/openmp.hpp"
#include "lockstep/reduce/exact_sum.hpp"

namespace lockstep::reduce {

/// Copies of each accumulator, so that the GPU's atomic additions seldom meet.
inline constexpr int kReplicas = 16;

/// A few accumulators in device memory. Each takes up to 2^34 terms from a rank between readings.
class Sums {
 public:
  Sums(const comm::Context& context, int count);

  /// The totals over all ranks, which then start again from zero. Every rank calls it.
  std::vector<double> take();

  /// The `kReplicas` x `kLimbs` limbs of one accumulator; those of the next follow.
  [[nodiscard]] std::int64_t* limbs(int slot) const {
    return limbs_.data() + std::ptrdiff_t{slot} * kReplicas * kLimbs;
  }

 private:
  const comm::Context* context_;
  int count_;
  exec::Buffer<std::int64_t> limbs_;
  exec::Buffer<std::uint64_t> folded_;
  exec::Buffer<std::uint64_t> totals_;
};

/// What a summed kernel returns for a site and lane: `std::array<double, N>`.
template <class Kernel>
using Terms = std::invoke_result_t<const Kernel&, const exec::Coords&, int>;

/// Adds the N terms of each `kernel(x, lane)` to the accumulators from `slot` on.
template <class Kernel>
void add_sites(const exec::OpenMp& launcher, const Sums& sums, int slot, const exec::Region& region,
               const Kernel& kernel) {
  constexpr int kTerms = std::tuple_size_v<Terms<Kernel>>;
  std::mutex merging;
  exec::parallel_for(*launcher.device, exec::row_count(region), [&](auto begin, auto end) {
    std::array<ExactSum, kTerms> parts;
    exec::detail::run_native([&] {
      exec::visit_rows(region, begin, end, [&](const exec::Coords& x) {
        LOCKSTEP_NO_UNROLL
        for (int lane = 0; lane < Kernel::kShape.lanes; ++lane) {
          const Terms<Kernel> terms = kernel(x, lane);
          for (int i = 0; i < kTerms; ++i) {
            parts[i].add(terms[i]);
          }
        }
      });
    });
    const std::scoped_lock lock(merging);
    for (int i = 0; i < kTerms; ++i) {
      std::int64_t* total = sums.limbs(slot + i);
      for (const std::int64_t limb : parts[i].limbs()) {
        *total++ += limb;
      }
    }
  });
}

}  // namespace lockstep::reduce
