/// A halo exchange without packing: the kernel that computes a boundary value also stores it where
/// it is going. Within a node that is the neighbour's halo itself, over NVLink.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "comm/direct/route_plan.hpp"
#include "comm/direct/routes.hpp"

namespace lockstep::comm {

/// Works as `Halo` does, for a fixed set of fields. Every rank makes every call, the destructor
/// included.
class DirectHalo {
 public:
  /// The fields must outlive the halo.
  DirectHalo(const Context& context, const Decomposition& lattice, Reach reach,
             const HaloFormats& formats, std::span<void* const> fields);
  DirectHalo(const DirectHalo&) = delete;
  DirectHalo& operator=(const DirectHalo&) = delete;
  ~DirectHalo();

  /// Queues a kernel that writes a region of the field, and passes each value to `Routes::store`.
  using Write = std::function<void(const exec::Region&, exec::Stream, const Routes&)>;
  /// Queues a kernel that computes the field's halo values from their updates.
  using Apply = std::function<void(const Arrivals&, exec::Stream)>;

  /// The halo copies of a value that `write` always leaves out either stay or become zero, and
  /// `apply` must leave that value out too. `apply` is needed if the formats have an update, and
  /// may be called as late as `finish`.
  void sweep(void* field, const Write& write, const Apply& apply, int part = 0);
  void finish();
  void exchange(void* field);

  /// The memory of the routes and the message buffers, if no peer can be mapped.
  static MemoryNeed memory(const Decomposition& lattice, Reach reach, const HaloFormats& formats,
                           int fields);

 private:
  struct State;

  Halo packed_;
  exec::Region box_;
  std::unique_ptr<State> state_;  ///< Null if there is no halo.
};

}  // namespace lockstep::comm
