/// Runs a plan's exchanges beside its kernels, and owns the buffers that they leave and reach.
#pragma once

#include "lockstep/comm/context.hpp"
#include "lockstep/exec/buffer.hpp"
#include "potts/plan/plan.hpp"

namespace lockstep::potts {

/// `plan/messages.hpp` describes the contents.
struct MessageBuffers {
  exec::Buffer<float> boundary;
  exec::Buffer<float> halo;
  /// The bits of a float for each feature of the alignment.
  exec::Buffer<std::uint64_t> maxima;
  exec::Buffer<std::uint64_t> received_maxima;
  /// These hold a group's operand, and later its moments.
  exec::Buffer<std::int64_t> exported;
  exec::Buffer<std::int64_t> imported;
};

class Exchanges {
 public:
  /// Every rank makes the call.
  Exchanges(const comm::Context& context, const Plan& plan);

  [[nodiscard]] const MessageBuffers& buffers() const { return buffers_; }
  [[nodiscard]] const ColumnPair* boundary_pairs() const { return boundary_pairs_.data(); }
  /// Returns the couplings of this rank's columns, which lie in `vector` or in the halo.
  template <class T>
  [[nodiscard]] CouplingView<T> view(T* vector) const {
    return {partition_, vector, buffers_.halo.data(), halo_slots_.data()};
  }

  /// These do what the tasks of the same names say.
  void mark();
  void post(int index);
  void await(int index);

  /// Runs all exchanges of one kind, in the order of the compute stream.
  void run_all(Exchange::Kind kind);

 private:
  struct Channel {
    Exchange::Kind kind;
    std::unique_ptr<comm::PersistentExchange> exchange;
    std::unique_ptr<exec::Event> done;
  };

  Exchanges(const comm::Context& context, const Plan& plan, const SlotTables& slots);
  void finish_posted();

  ColumnPartition partition_;
  exec::Buffer<ColumnPair> boundary_pairs_;
  exec::Buffer<std::int32_t> halo_slots_;
  MessageBuffers buffers_;
  std::vector<Channel> channels_;
  std::unique_ptr<exec::Event> marked_;
  const Channel* posted_ = nullptr;
};

}  // namespace lockstep::potts
