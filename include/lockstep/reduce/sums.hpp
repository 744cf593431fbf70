/// Exact sums over the sites or items of all ranks. `sums.cuh` adds the GPU's versions.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <type_traits>
#include <vector>

#include "lockstep/comm/context.hpp"
#include "lockstep/exec/buffer.hpp"
#include "lockstep/exec/openmp.hpp"
#include "lockstep/reduce/exact_sum.hpp"

namespace lockstep::reduce {

/// Returns the total over all ranks of each host sum. Every rank makes the call, with the same
/// number of sums.
std::vector<double> totals(const comm::Communicator& ranks, std::span<const ExactSum> parts);

/// The number of copies of each accumulator, which reduces contention among the GPU's atomic
/// additions.
inline constexpr int kReplicas = 16;

/// A few superaccumulators (see `ExactSum`) in device memory. Each takes up to 2^34 terms from a
/// rank between calls of `take`.
class Sums {
 public:
  Sums(const comm::Context& context, int count);

  /// Returns the totals over all ranks, and resets the accumulators to zero. Every rank makes the
  /// call.
  std::vector<double> take();
  /// Takes only the first `values.size()` accumulators, without allocating. Every rank makes the
  /// call.
  void take(std::span<double> values);
  /// These two are the halves of `take`. The first only queues work, so a CUDA graph can hold it,
  /// and the second waits for the totals of the first `values.size()` sums.
  void begin_take(int count);
  void finish_take(std::span<double> values);

  /// On the CPU back end, adds a host thread's partial sums to the accumulators from `slot` on.
  void merge(int slot, std::span<const ExactSum> parts) const;

  /// Returns the `kReplicas` x `kLimbs` limbs of one accumulator. The next accumulator's limbs
  /// follow.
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

/// Whether a lattice kernel's terms are summed over the whole box, or for each time slice.
enum class Slices : std::uint8_t {
  together,
  apart  ///< The N terms of the box's time slice t go to the accumulators from `slot` + N t on.
};

namespace detail {

/// The accumulators that receive a kernel's terms.
struct Slots {
  int first;
  int terms;
  Slices kept;
};

/// Adds rows [begin, end) of a region to a host thread's sums, one for each term.
using AddRows = std::function<void(std::int64_t, std::int64_t, std::span<ExactSum>)>;

/// Shares the rows among the threads, and merges their sums.
void share_rows(const exec::Device& device, const Sums& sums, const Slots& slots,
                const exec::Region& region, const AddRows& add);

template <class Kernel>
void add_rows(const exec::Region& region, std::int64_t begin, std::int64_t end,
              const Kernel& kernel, std::span<ExactSum> parts) {
  exec::visit_rows(region, begin, end, [&](const exec::Coords& x) {
    LOCKSTEP_NO_UNROLL
    for (int lane = 0; lane < Kernel::kShape.lanes; ++lane) {
      const Terms<Kernel> terms = kernel(x, lane);
      for (std::size_t i = 0; i < terms.size(); ++i) {
        parts[i].add(terms[i]);
      }
    }
  });
}

}  // namespace detail

/// Adds the N terms of each `kernel(x, lane)` to the accumulators from `slot` on.
template <Slices Kept = Slices::together, class Kernel>
void add_sites(const exec::OpenMp& launcher, const Sums& sums, int slot, const exec::Region& region,
               const Kernel& kernel) {
  const auto add = [&](std::int64_t begin, std::int64_t end, std::span<ExactSum> parts) {
    exec::run_native([&] { detail::add_rows(region, begin, end, kernel, parts); });
  };
  detail::share_rows(*launcher.device, sums, {slot, std::tuple_size_v<Terms<Kernel>>, Kept}, region,
                     std::cref(add));
}

/// Adds the double `kernel(i)`, for each i in [0, count), to one accumulator.
template <class Kernel>
void add_items(const exec::OpenMp& launcher, const Sums& sums, int slot, std::int64_t count,
               const Kernel& kernel) {
  const auto add = [&](std::int64_t begin, std::int64_t end) {
    ExactSum part;
    exec::run_native([&] {
      for (std::int64_t i = begin; i < end; ++i) {
        part.add(kernel(i));
      }
    });
    sums.merge(slot, {&part, 1});
  };
  exec::parallel_for(*launcher.device, count, std::cref(add));
}

}  // namespace lockstep::reduce
