/// Counts and orders the blocks that each pair of ranks exchanges, and lists a group's messages.
#include "potts/plan/messages.hpp"

#include <algorithm>

namespace lockstep::potts {
namespace {

int rank_at_step(const Blocking& blocking, int step) {
  return (blocking.rank + step + blocking.ranks) % blocking.ranks;
}

/// Counts the pairs that `owners` own with `others`, which are different columns.
int owned_pairs(const ColumnPartition& partition, Range owners, Range others) {
  int count = 0;
  for (int j = others.begin; j < others.end; ++j) {
    // The owners of j's pairs lie just behind it on the ring.
    const int half = partition.blocks_per_column();
    const int behind = partition.owns_pair(partition.shifted(j, -half), j) ? half : half - 1;
    for (const int end : {j, j + partition.length}) {
      count += std::max(0, std::min(end, owners.end) - std::max(end - behind, owners.begin));
    }
  }
  return count;
}

/// Calls `visit(owner, other)` for each pair that `owned_pairs` counts, in a message's order.
template <class Visit>
void visit_pairs(const ColumnPartition& partition, Range owners, Range others, const Visit& visit) {
  for (int owner = owners.begin; owner < owners.end; ++owner) {
    for (int other = others.begin; other < others.end; ++other) {
      if (partition.owns_pair(owner, other)) {
        visit(owner, other);
      }
    }
  }
}

void add_message(std::vector<comm::Message>& messages, int peer, Range items, std::size_t bytes) {
  if (items.size() > 0) {
    messages.push_back({peer, items.begin * bytes, items.size() * bytes});
  }
}

/// Adds a message that follows the list's last one in the buffer.
void append_message(std::vector<comm::Message>& messages, int peer, std::size_t bytes) {
  if (bytes > 0) {
    messages.push_back(
        {peer, messages.empty() ? 0 : messages.back().offset + messages.back().bytes, bytes});
  }
}

}  // namespace

ByteRange covered_bytes(const std::vector<comm::Message>& messages) {
  ByteRange covered{messages.empty() ? 0 : messages.front().offset};
  for (const comm::Message& message : messages) {
    covered = {std::min(covered.begin, message.offset),
               std::max(covered.end, message.offset + message.bytes)};
  }
  return covered;
}

MessageLists::MessageLists(const Blocking& blocking) : blocking_(&blocking) {
  const ColumnPartition& partition = blocking.partition;
  for (int p = 0; p < blocking.panels(); ++p) {
    const Range panel = blocking.own_panel(p, blocking.rank);
    for (int step = 1; step < blocking.ranks; ++step) {
      const Range ahead = blocking.own_panel(p, rank_at_step(blocking, step));
      const Range behind = blocking.held_by(rank_at_step(blocking, -step));
      boundary_starts_.push_back(boundary_starts_.back() +
                                 owned_pairs(partition, partition.own, ahead));
      halo_starts_.push_back(halo_starts_.back() + owned_pairs(partition, behind, panel));
    }
  }
}

std::size_t MessageLists::index(int p, int step) const {
  return static_cast<std::size_t>(p) * (blocking_->ranks - 1) + step - 1;
}

Range MessageLists::boundary_slots(Range panels) const {
  return {boundary_starts_[index(panels.begin, 1)], boundary_starts_[index(panels.end, 1)]};
}

Exchange MessageLists::couplings(int p, Range steps) const {
  const std::size_t bytes = blocking_->partition.block_size() * sizeof(float);
  Exchange exchange{Exchange::Kind::couplings};
  for (int step = steps.begin; step < steps.end; ++step) {
    const std::size_t at = index(p, step);
    add_message(exchange.sent, rank_at_step(*blocking_, step),
                {boundary_starts_[at], boundary_starts_[at + 1]}, bytes);
    add_message(exchange.received, rank_at_step(*blocking_, -step),
                {halo_starts_[at], halo_starts_[at + 1]}, bytes);
  }
  return exchange;
}

Exchange MessageLists::gradient(int p, Range steps) const {
  Exchange forward = couplings(p, steps);
  return {Exchange::Kind::gradient, std::move(forward.received), std::move(forward.sent)};
}

Exchange MessageLists::maxima() const {
  const std::size_t bytes = blocking_->gap() * sizeof(std::uint64_t);
  const Exchange blocks = couplings(0, {1, blocking_->ranks});
  Exchange exchange{Exchange::Kind::maxima};
  for (const comm::Message& message : blocks.sent) {
    add_message(exchange.sent, message.peer, blocking_->own_panel(0, message.peer), bytes);
  }
  for (const comm::Message& message : blocks.received) {
    append_message(exchange.received, message.peer,
                   blocking_->own_panel(0, blocking_->rank).size() * bytes);
  }
  return exchange;
}

Exchange MessageLists::operand(int p) const {
  const Blocking& blocking = *blocking_;
  const std::size_t bytes =
      sizeof(std::int32_t) * blocking.gap() * (kLogitWords + blocking.features());
  const Range group = blocking.group_of(blocking.rank);
  Exchange exchange{Exchange::Kind::operand};
  for (int peer = group.begin; peer < group.end; ++peer) {
    if (blocking.sequences_of(peer).size() > 0) {
      add_message(exchange.sent, peer, {0, blocking.own_panel(p, blocking.rank).size()}, bytes);
    }
    if (blocking.batches() > 0) {
      append_message(exchange.received, peer, blocking.own_panel(p, peer).size() * bytes);
    }
  }
  return exchange;
}

Exchange MessageLists::moments(int p) const {
  const Blocking& blocking = *blocking_;
  const std::size_t bytes = sizeof(std::int64_t) * blocking.gap() * (blocking.features() + 1);
  const Range group = blocking.group_of(blocking.rank);
  Exchange exchange{Exchange::Kind::moments};
  for (int peer = group.begin; peer < group.end; ++peer) {
    if (blocking.batches() > 0) {
      append_message(exchange.sent, peer, blocking.own_panel(p, peer).size() * bytes);
    }
    if (blocking.sequences_of(peer).size() > 0) {
      append_message(exchange.received, peer, blocking.own_panel(p, blocking.rank).size() * bytes);
    }
  }
  return exchange;
}

SlotTables::SlotTables(const Blocking& blocking)
    : halo(static_cast<std::size_t>(blocking.partition.own.size()) * blocking.shape.length) {
  const ColumnPartition& partition = blocking.partition;
  std::int32_t slot = 0;
  for (int p = 0; p < blocking.panels(); ++p) {
    for (int step = 1; step < blocking.ranks; ++step) {
      visit_pairs(partition, partition.own, blocking.own_panel(p, rank_at_step(blocking, step)),
                  [&](int owner, int other) { boundary.push_back({owner, other}); });
      visit_pairs(partition, blocking.held_by(rank_at_step(blocking, -step)),
                  blocking.own_panel(p, blocking.rank), [&](int owner, int other) {
                    const std::size_t row = other - partition.own.begin;
                    halo[row * partition.length + owner] = slot++;
                  });
    }
  }
}

}  // namespace lockstep::potts
