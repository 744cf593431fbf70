/// Orders and launches the copies that pack and unpack halo messages.

#include "comm/halo/copy_list.hpp"

#include <algorithm>
#include <iterator>

namespace lockstep::comm {

void CopyList::copy(const void* from, void* to, SiteFormat format, exec::Stream stream) const {
  if (pairs_.size() > 0) {
    const Packing packing{.from = from,
                          .to = to,
                          .pairs = pairs_.data(),
                          .count = static_cast<std::int64_t>(pairs_.size()),
                          .format = format};
    exec::with_launcher(*device_, [&](auto launcher) { pack(launcher, packing, stream); });
  }
}

std::vector<IndexPair> in_unpacking_order(std::vector<IndexPair> pairs) {
  std::ranges::sort(pairs, {}, &IndexPair::to);
  std::vector<IndexPair> whole;
  std::vector<IndexPair> partial;
  for (auto first = pairs.begin(); first != pairs.end();) {
    const auto end = std::find_if(first, pairs.end(), [&](IndexPair pair) {
      return pair.to / kSitesPerGroup != first->to / kSitesPerGroup;
    });
    std::copy(first, end, std::back_inserter(end - first == kSitesPerGroup ? whole : partial));
    first = end;
  }
  whole.insert(whole.end(), partial.begin(), partial.end());
  return whole;
}

}  // namespace lockstep::comm
