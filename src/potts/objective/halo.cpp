/// Lists the blocks of couplings that each pair of ranks exchanges, and runs the exchange.
#include "potts/objective/halo.hpp"

#include "lockstep/exec/trace.hpp"

namespace lockstep::potts {

/// The messages, and each block's slot in them. Both ends order a message's blocks by the owning
/// column, and then by the other column.
struct CouplingHalo::MessageMap {
  struct Side {
    std::int32_t blocks = 0;
    std::vector<comm::Message> messages;
  };

  MessageMap(const comm::Communicator& ranks, const ColumnPartition& partition)
      : partition(partition),
        slots(static_cast<std::size_t>(partition.own.size()) * partition.length) {
    for (int peer = 0; peer < ranks.size(); ++peer) {
      if (peer != ranks.rank()) {
        const Range theirs = columns_of(partition.length, peer, ranks.size());
        add_message(boundary, peer, partition.own, theirs);
        add_message(halo, peer, theirs, partition.own);
      }
    }
  }

  void add_message(Side& side, int peer, Range owners, Range others) {
    const std::size_t first = side.blocks;
    for (int owner = owners.begin; owner < owners.end; ++owner) {
      for (int other = others.begin; other < others.end; ++other) {
        if (partition.owns_pair(owner, other)) {
          const auto [i, j] =
              partition.own.contains(owner) ? std::pair(owner, other) : std::pair(other, owner);
          slots[static_cast<std::size_t>(i - partition.own.begin) * partition.length + j] =
              side.blocks++;
        }
      }
    }
    const std::size_t bytes = partition.block_size() * sizeof(float);
    if (const std::size_t count = side.blocks - first; count > 0) {
      side.messages.push_back({peer, first * bytes, count * bytes});
    }
  }

  ColumnPartition partition;
  std::vector<std::int32_t> slots;
  Side boundary;
  Side halo;
};

CouplingHalo::CouplingHalo(const comm::Context& context, const ColumnPartition& partition)
    : CouplingHalo(context, partition, MessageMap(context.ranks(), partition)) {}

CouplingHalo::CouplingHalo(const comm::Context& context, const ColumnPartition& partition,
                           const MessageMap& map)
    : partition_(partition),
      slots_(context.device(), map.slots),
      boundary_(context.device(), map.boundary.blocks * partition.block_size()),
      halo_(context.device(), map.halo.blocks * partition.block_size()),
      forward_(context.transport().connect({boundary_.data(), map.boundary.messages},
                                           {halo_.data(), map.halo.messages})),
      reverse_(context.transport().connect({halo_.data(), map.halo.messages},
                                           {boundary_.data(), map.boundary.messages})),
      done_(context.device().make_event()) {}

void CouplingHalo::exchange(comm::PersistentExchange& channel) {
  if (boundary_.size() + halo_.size() == 0) {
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
