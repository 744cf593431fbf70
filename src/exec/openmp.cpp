/// The statically and dynamically scheduled loops over host threads.

#include "lockstep/exec/openmp.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>

#include "exec/share.hpp"

namespace lockstep::exec {

bool uses_avx2() {
#ifdef __x86_64__
  static const bool uses =
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      std::getenv("LOCKSTEP_NO_AVX2") == nullptr;  // NOLINT(concurrency-mt-unsafe)
  return uses;
#else
  return false;
#endif
}

void parallel_for(const Device& device, std::int64_t count,
                  const std::function<void(std::int64_t, std::int64_t)>& work) {
  const auto parts = static_cast<int>(std::min<std::int64_t>(device.threads(), count));
  if (parts <= 0) {
    return;
  }
  const auto start = [&](int part) { return static_cast<std::int64_t>(share(count, part, parts)); };
  std::exception_ptr failure;
#pragma omp parallel for num_threads(parts) schedule(static) if (parts > 1)
  for (int part = 0; part < parts; ++part) {
    try {
      work(start(part), start(part + 1));
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

void in_grains(const Device& device, const Grains& grains,
               const std::function<void(int, std::uint64_t, std::uint64_t)>& work) {
  const auto threads =
      std::min<std::uint64_t>(device.threads(), ceil_div(grains.count, grains.size));
  std::atomic<std::uint64_t> next = 0;
  parallel_for(device, static_cast<int>(threads), [&](std::int64_t thread, std::int64_t /*end*/) {
    for (std::uint64_t begin = 0; (begin = next.fetch_add(grains.size)) < grains.count;) {
      work(static_cast<int>(thread), begin, std::min(begin + grains.size, grains.count));
    }
  });
}

}  // namespace lockstep::exec
