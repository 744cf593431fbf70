/// The exchange of couplings between ranks, which is a block transpose. A pair's couplings go from
/// the rank that owns them to the rank of the pair's other column, and that column's half of the
/// gradient comes back.
#pragma once

#include "lockstep/comm/context.hpp"
#include "lockstep/exec/buffer.hpp"
#include "potts/objective/partition.hpp"

namespace lockstep::potts {

class CouplingHalo {
 public:
  CouplingHalo(const comm::Context& context, const ColumnPartition& partition);

  /// Returns the couplings of this rank's columns, which lie in `vector` or in the halo.
  template <class T>
  [[nodiscard]] CouplingView<T> view(T* vector) const {
    return {partition_, vector, halo_.data(), slots_.data()};
  }
  /// Returns the buffer for the boundary: the owned blocks whose other column is on another rank.
  [[nodiscard]] float* boundary() const { return boundary_.data(); }

  /// `forward` sends the boundary to the other ranks' halos, and `reverse` sends the halos back.
  /// Both keep the order of the compute stream.
  void forward() { exchange(*forward_); }
  void reverse() { exchange(*reverse_); }

 private:
  struct MessageMap;
  CouplingHalo(const comm::Context& context, const ColumnPartition& partition,
               const MessageMap& map);

  void exchange(comm::PersistentExchange& channel);

  ColumnPartition partition_;
  exec::Buffer<std::int32_t> slots_;
  exec::Buffer<float> boundary_;
  exec::Buffer<float> halo_;
  std::unique_ptr<comm::PersistentExchange> forward_;
  std::unique_ptr<comm::PersistentExchange> reverse_;
  std::unique_ptr<exec::Event> done_;
};

}  // namespace lockstep::potts
