/// Divides the ranks into groups, and finds how large a group must be.

#include "lockstep/comm/groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "exec/share.hpp"
#include "lockstep/error.hpp"

namespace lockstep::comm {

Groups::Groups(const Context& whole, int count) : whole_(&whole), count_(count) {
  if (count < 1 || count > whole.ranks().size()) {
    throw Error(fmt::format("{} ranks can't make {} groups", whole.ranks().size(), count));
  }
  while (first_rank(index_ + 1) <= whole.ranks().rank()) {
    ++index_;
  }
  if (count > 1) {
    own_.emplace(whole.split(index_));
  }
}

int Groups::first_rank(int group) const {
  return static_cast<int>(exec::share(whole_->ranks().size(), group, count_));
}

std::string Groups::broadcast(std::string text, int group) const {
  return whole_->ranks().broadcast(std::move(text), first_rank(group));
}

int ranks_to_hold(const Context& context, const MemoryNeed& need) {
  constexpr double kUsableShare = 0.8;
  const double ranks = std::ceil(context.ranks().max(context.memory_share(need)) / kUsableShare);
  return static_cast<int>(std::clamp(ranks, 1.0, context.ranks().size() + 1.0));
}

}  // namespace lockstep::comm
