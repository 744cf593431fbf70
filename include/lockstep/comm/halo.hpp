/// Fills a field's halo from the ranks that own those sites, while kernels run.
///
/// A sweep writes a field in three stages of whole time slices: the outer slices at both ends, the
/// middle ones, then the innermost. Each stage's halo values travel while the next stage is
/// computed. Those of the innermost travel during the outer stage of the next sweep, which can't
/// reach them. So every kernel runs on whole rows, with the same code for boundary and interior.
#pragma once

#include <functional>
#include <memory>

#include "lockstep/comm/context.hpp"
#include "lockstep/comm/decomposition.hpp"
#include "lockstep/comm/field.hpp"

namespace lockstep::comm {

/// What kernels read of a halo.
struct Reach {
  /// Steps along any one axis. It may exceed a box, or the lattice.
  int depth = 1;
  /// Whether they read a component on one face, edge or corner. Along each axis, `side` is -1 below
  /// the box, 0 within it and +1 above it. Null: they read everything.
  bool (*reads)(const Coords& side, int component) = nullptr;
  /// For a field that is updated in place, one part in each sweep: the number of parts, and the one
  /// that a component of a global site is in.
  int parts = 1;
  int (*part_of)(const Coords& global, int component) = nullptr;
};

/// Serves any number of fields of one format, laid out by `lattice.layout(reach.depth)`. Every
/// rank makes every call.
class Halo {
 public:
  Halo(const Context& context, const Decomposition& lattice, Reach reach, SiteFormat format);
  Halo(const Halo&) = delete;
  Halo& operator=(const Halo&) = delete;
  ~Halo();

  /// Calls `write(region, stream)` for regions that cover the box, and sends the new values on.
  /// `write` must queue a kernel in that stream that writes the region of `field`. The kernel may
  /// read what the sweep before wrote in another field, or in another part of this one.
  void sweep(void* field, const std::function<void(const exec::Region&, exec::Stream)>& write,
             int part = 0);

  /// Makes the compute stream wait for the sweeps and their halos. Call it before queuing any
  /// other work on their fields.
  void finish();

  /// Fills the halo of a field that was written some other way.
  void exchange(void* field);

  /// An upper bound on the memory that a halo takes.
  static MemoryNeed memory(const Decomposition& lattice, Reach reach, SiteFormat format);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lockstep::comm
