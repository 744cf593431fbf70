/// Maps the pages of large host arrays in advance and in parallel.

#include <sys/mman.h>

#include <memory>

#include "lockstep/exec/buffer.hpp"
#include "lockstep/exec/openmp.hpp"

namespace lockstep::exec::detail {

/// Both `madvise` calls are hints: where they fail, the first write maps each page as usual.
void populate(const Device& device, void* memory, std::size_t bytes) {
  constexpr std::size_t kHugePage = 2 << 20;
  constexpr std::size_t kMinPages = 8;
  constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, which glibc names only from 2.35 on.
  if (std::align(kHugePage, kMinPages * kHugePage, memory, bytes) == nullptr) {
    return;
  }
  const std::size_t pages = bytes / kHugePage;
  madvise(memory, pages * kHugePage, MADV_HUGEPAGE);
  parallel_for(device, static_cast<std::int64_t>(pages), [&](std::size_t begin, std::size_t end) {
    madvise(static_cast<std::byte*>(memory) + begin * kHugePage, (end - begin) * kHugePage,
            kPopulateWrite);
  });
}

}  // namespace lockstep::exec::detail
