/// Passes the handles of the ranks' fields around each host, and opens those of the neighbours.

#include "comm/direct/peer_fields.hpp"

#include <exception>

#include "comm/mpi.hpp"
#include "exec/device/peer_memory.hpp"

namespace lockstep::comm {

PeerFields::PeerFields(const Context& context, std::span<void* const> fields,
                       const std::set<int>& peers)
    : context_(&context) {
  const Communicator& ranks = context.ranks();
  if (context.device().backend() != exec::Backend::cuda ||
      ranks.topology().nodes() == ranks.size()) {
    return;
  }
  const Communicator host = ranks.node();
  const std::vector<std::string> numbers = host.gather(std::to_string(ranks.rank()));
  const std::vector<std::string> buses = host.gather(context.bus_id());
  bool has_failed = false;
  for (void* field : fields) {
    const std::vector<std::string> handles = host.gather(exec::export_memory(field));
    for (int other = 0; other < host.size(); ++other) {
      const int peer = std::stoi(numbers[other]);
      if (other != host.rank() && peers.contains(peer) &&
          ranks.topology().share_node(ranks.rank(), peer)) {
        const bool is_near = exec::has_fast_link(context.bus_id(), buses[other]);
        mapped_[peer].push_back(is_near ? exec::import_memory(handles[other]) : nullptr);
        has_failed = has_failed || !mapped_[peer].back();
      }
    }
  }
  if (ranks.any(has_failed)) {
    mapped_.clear();
  }
  is_shared_ = ranks.any(!mapped_.empty());
}

PeerFields::~PeerFields() {
  // A field may be freed only when no other rank has it mapped. During an error, the other ranks
  // may never come here, and the job is ending.
  const bool waits = is_shared_ && std::uncaught_exceptions() == 0;
  mapped_.clear();
  if (waits) {
    MPI_Barrier(native(context_->ranks()));
  }
}

}  // namespace lockstep::comm
