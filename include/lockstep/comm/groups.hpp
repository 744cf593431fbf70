/// Splits the ranks into groups that work independently of each other.
#pragma once

#include <optional>
#include <string>

#include "lockstep/comm/context.hpp"

namespace lockstep::comm {

/// Groups of consecutive ranks, whose sizes differ by at most one. Each group has a context of its
/// own, on its ranks' GPUs and cores. Every rank makes every call, except for the accessors.
class Groups {
 public:
  /// `count` must be from 1 to the number of ranks. `whole` must outlive the groups.
  Groups(const Context& whole, int count);

  [[nodiscard]] int count() const { return count_; }
  /// The number of this rank's group. Group 0 holds the root.
  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] int size_of(int group) const { return first_rank(group + 1) - first_rank(group); }
  /// The context of this rank's group.
  [[nodiscard]] const Context& context() const { return own_ ? *own_ : *whole_; }

  /// Returns, on all ranks of all groups, the text that the root of `group` passes.
  [[nodiscard]] std::string broadcast(std::string text, int group) const;

 private:
  [[nodiscard]] int first_rank(int group) const;

  const Context* whole_;
  int count_;
  int index_ = 0;
  std::optional<Context> own_;  ///< A single group is the whole.
};

/// Returns the fewest ranks that can hold a problem which needs this much memory in all, with a
/// margin for halos. The answer may be more than the ranks that there are. Every rank makes the
/// call.
int ranks_to_hold(const Context& context, const MemoryNeed& need);

}  // namespace lockstep::comm
