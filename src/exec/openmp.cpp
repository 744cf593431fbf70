#include "lockstep/exec/openmp.hpp"

#include <algorithm>

#include "exec/share.hpp"

namespace lockstep::exec {

void parallel_for(const Device& device, std::int64_t count,
                  const std::function<void(std::int64_t, std::int64_t)>& work) {
  const auto parts = static_cast<int>(std::min<std::int64_t>(device.threads(), count));
  if (parts <= 0) {
    return;
  }
  const auto start = [&](int part) { return static_cast<std::int64_t>(share(count, part, parts)); };
#pragma omp parallel for num_threads(parts) schedule(static) if (parts > 1)
  for (int part = 0; part < parts; ++part) {
    work(start(part), start(part + 1));
  }
}

}  // namespace lockstep::exec
