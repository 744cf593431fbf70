/// Moves one piece of a stripe to the ranks that need it, while kernels run.
#pragma once

#include <memory>
#include <vector>

#include "sparse/grid/grid_plan.hpp"

namespace lockstep::sparse {

/// A piece as it has arrived. Each slice's column pointers are still those of its owner's part.
struct ArrivedPiece {
  Array pointers;
  Array rows;
  Array values;
  Array pointer_offsets;  ///< See `Stripe::pointer_offsets`.
  Array entry_offsets;
};

/// Every rank constructs the same pieces in the same order, and transfers them in that order.
class IncomingPiece {
 public:
  /// Allocates the piece, and copies into it the slice of this rank's own `part`. The transfer
  /// waits for the kernels that are queued by then, and for no later one.
  IncomingPiece(const comm::Context& context, const Stripe& stripe, const Csc& part, Index piece,
                comm::Overlap overlap);
  IncomingPiece(const IncomingPiece&) = delete;
  IncomingPiece& operator=(const IncomingPiece&) = delete;
  ~IncomingPiece();

  /// NCCL only queues the exchanges, but MPI blocks the host. So first queue the kernels that are
  /// to hide them. A second call does nothing.
  void transfer();
  /// Waits for the transfer.
  [[nodiscard]] const ArrivedPiece& wait();

 private:
  exec::Device* device_;
  ArrivedPiece piece_;
  std::unique_ptr<exec::Event> prepared_;
  std::vector<std::unique_ptr<comm::PersistentExchange>> exchanges_;
  bool is_transferred_ = false;
};

}  // namespace lockstep::sparse
