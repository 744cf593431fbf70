/// Halo exchange for lattice fields, overlapped with the kernels that compute them.
///
/// A sweep writes a field in a few stages of whole time slices, from the outer slices at both ends
/// to the innermost ones. Each stage's halo messages travel while the next stages are computed. The
/// innermost stage's messages travel during the outer stage of the next sweep, whose stencil can't
/// reach those sites. So every kernel runs on whole rows, with the same code for boundary and
/// interior.
#pragma once

#include <functional>
#include <memory>

#include "lockstep/comm/context.hpp"
#include "lockstep/comm/decomposition.hpp"
#include "lockstep/comm/field.hpp"

namespace lockstep::comm {

/// The shape of a stencil: which halo values the kernels read.
struct Reach {
  /// The halo's depth in sites, along any one axis. The depth may exceed a box, or the lattice.
  int depth = 1;
  /// Returns whether the kernels read a component on one face, edge or corner of the halo. Along
  /// each axis, `side` is -1 below the box, 0 within it and +1 above it. If this pointer is null,
  /// the whole halo is exchanged.
  bool (*reads)(const Coords& side, int component) = nullptr;
  /// The number of parts, such as the colours of a checkerboard, of a field that is updated in
  /// place. Each sweep writes one part.
  int parts = 1;
  /// Returns the part to which a component of a global site belongs.
  int (*part_of)(const Coords& global, int component) = nullptr;
};

/// Exchanges the halos of any number of fields that have one `SiteFormat` and the layout
/// `lattice.layout(reach.depth)`. Every rank makes every call.
class Halo {
 public:
  Halo(const Context& context, const Decomposition& lattice, Reach reach, SiteFormat format);
  Halo(const Halo&) = delete;
  Halo& operator=(const Halo&) = delete;
  ~Halo();

  /// Calls `write(region, stream)` for regions that cover the box, and sends the new values to the
  /// neighbours' halos. `write` must queue, in `stream`, a kernel that writes that region of
  /// `field`. The kernel may read what the previous sweep wrote in another field, or in another
  /// part of the same field.
  void sweep(void* field, const std::function<void(const exec::Region&, exec::Stream)>& write,
             int part = 0);

  /// Makes the compute stream wait for all sweeps and their halo exchanges. Call `finish` before
  /// queuing any other work on the swept fields.
  void finish();

  /// Fills the halo of a field that was written by other means than `sweep`.
  void exchange(void* field);

  /// Estimates the memory of a `Halo`'s index lists and message buffers.
  static MemoryNeed memory(const Decomposition& lattice, Reach reach, SiteFormat format);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lockstep::comm
