/// Forms batches of sites, with one queue for each key.
#include "gauge/simd/site_batches.hpp"

#include <algorithm>
#include <map>

#include "lockstep/exec/openmp.hpp"

namespace lockstep::gauge {

void for_each_site_batch(const exec::Region& region, std::int64_t begin, std::int64_t end,
                         const BatchKey& key_of, int lanes,
                         const std::function<void(std::span<const Coords>)>& visit) {
  constexpr int kMaxLanes = 8;
  struct Queue {
    std::array<Coords, kMaxLanes> sites;
    int count = 0;
  };
  const auto flush = [&](Queue& queue) {
    if (queue.count > 0) {
      visit(std::span(queue.sites).first(queue.count));
      queue.count = 0;
    }
  };
  // Without a twist, every key is a direction.
  std::array<Queue, kDirections> queues;
  std::map<int, Queue> other_queues;
  exec::visit_rows(region, begin, end, [&](const Coords& x) {
    const int key = key_of(x);
    if (key < 0) {
      return;
    }
    Queue& queue = key < kDirections ? queues[key] : other_queues[key];
    if (queue.count > 0 && queue.sites[0][kTime] != x[kTime]) {
      flush(queue);
    }
    queue.sites[queue.count++] = x;
    if (queue.count == lanes) {
      flush(queue);
    }
  });
  std::ranges::for_each(queues, flush);
  std::ranges::for_each(other_queues, flush, &decltype(other_queues)::value_type::second);
}

}  // namespace lockstep::gauge
