#include "potts/ghosts.hpp"

#include "lockstep/exec/trace.hpp"

namespace lockstep::potts {

/// Both ends list a message's pairs by keeper, and then by the other column.
struct Ghosts::Map {
  struct Side {
    std::int32_t blocks = 0;
    std::vector<comm::Message> messages;
  };

  Map(const comm::Communicator& ranks, const Shard& shard)
      : shard(shard), slots(static_cast<std::size_t>(shard.own.size()) * shard.length) {
    for (int peer = 0; peer < ranks.size(); ++peer) {
      if (peer != ranks.rank()) {
        const Range theirs = columns_of(shard.length, peer, ranks.size());
        list(lent, peer, shard.own, theirs);
        list(ghosts, peer, theirs, shard.own);
      }
    }
  }

  void list(Side& side, int peer, Range keepers, Range others) {
    const std::size_t first = side.blocks;
    for (int keeper = keepers.begin; keeper < keepers.end; ++keeper) {
      for (int other = others.begin; other < others.end; ++other) {
        if (shard.keeps(keeper, other)) {
          const auto [i, j] =
              shard.own.holds(keeper) ? std::pair(keeper, other) : std::pair(other, keeper);
          slots[static_cast<std::size_t>(i - shard.own.begin) * shard.length + j] = side.blocks++;
        }
      }
    }
    const std::size_t bytes = shard.block_size() * sizeof(float);
    if (const std::size_t count = side.blocks - first; count > 0) {
      side.messages.push_back({peer, first * bytes, count * bytes});
    }
  }

  Shard shard;
  std::vector<std::int32_t> slots;
  Side lent;
  Side ghosts;
};

Ghosts::Ghosts(const comm::Context& context, const Shard& shard)
    : Ghosts(context, shard, Map(context.ranks(), shard)) {}

Ghosts::Ghosts(const comm::Context& context, const Shard& shard, const Map& map)
    : shard_(shard),
      slots_(context.device(), map.slots),
      lent_(context.device(), map.lent.blocks * shard.block_size()),
      ghosts_(context.device(), map.ghosts.blocks * shard.block_size()),
      out_(context.transport().connect({lent_.data(), map.lent.messages},
                                       {ghosts_.data(), map.ghosts.messages})),
      back_(context.transport().connect({ghosts_.data(), map.ghosts.messages},
                                        {lent_.data(), map.lent.messages})),
      done_(context.device().make_event()) {}

void Ghosts::exchange(comm::PersistentExchange& channel) {
  if (lent_.size() + ghosts_.size() == 0) {
    return;
  }
  const exec::TraceRange range("potts.transpose");
  done_->record(exec::Stream::compute);
  done_->hold(exec::Stream::transfer);
  channel.start();
  channel.finish();
  done_->record(exec::Stream::transfer);
  done_->hold(exec::Stream::compute);
}

}  // namespace lockstep::potts
