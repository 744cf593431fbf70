/// The block transpose between ranks: couplings go out to the pairs' other columns, and those
/// columns' halves of the gradient come back.
#pragma once

#include "lockstep/comm/context.hpp"
#include "lockstep/exec/buffer.hpp"
#include "potts/shard.hpp"

namespace lockstep::potts {

class Ghosts {
 public:
  Ghosts(const comm::Context& context, const Shard& shard);

  template <class T>
  [[nodiscard]] Pairs<T> pairs(T* vector) const {
    return {shard_, vector, ghosts_.data(), slots_.data()};
  }
  /// The kept blocks whose other column is another rank's.
  [[nodiscard]] float* lent() const { return lent_.data(); }

  /// From the lent blocks to the other ranks' ghosts, and back. Both keep the compute stream's
  /// order.
  void send() { exchange(*out_); }
  void send_back() { exchange(*back_); }

 private:
  struct Map;
  Ghosts(const comm::Context& context, const Shard& shard, const Map& map);

  void exchange(comm::PersistentExchange& channel);

  Shard shard_;
  exec::Buffer<std::int32_t> slots_;
  exec::Buffer<float> lent_;
  exec::Buffer<float> ghosts_;
  std::unique_ptr<comm::PersistentExchange> out_;
  std::unique_ptr<comm::PersistentExchange> back_;
  std::unique_ptr<exec::Event> done_;
};

}  // namespace lockstep::potts
