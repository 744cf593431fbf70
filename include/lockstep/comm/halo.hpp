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

/// How far a kernel looks from a site.
struct Reach {
  int depth = 1;     ///< Steps along any one axis. It may exceed a box, or the lattice.
  int axes = kAxes;  ///< Axes at once: 1 fills faces, 2 edges too, and `kAxes` every corner.
};

/// Serves any number of fields of one format, laid out by `lattice.layout(reach.depth)`. Every
/// rank makes every call.
class Halo {
 public:
  Halo(const Context& context, const Decomposition& lattice, Reach reach, SiteFormat format);
  Halo(const Halo&) = delete;
  Halo& operator=(const Halo&) = delete;
  ~Halo();

  /// Calls `write(region)` for regions that cover the box, each of which it must write in `field`,
  /// and sends the new values on. `write` may read what the sweep before wrote in another field.
  void sweep(void* field, const std::function<void(const exec::Region&)>& write);

  /// Completes the last sweep's halo. Call it before anything but a sweep reads that field.
  void finish();

  /// Fills the halo of a field that was written some other way.
  void exchange(void* field);

  /// An upper bound on the memory that a halo takes.
  static MemoryNeed memory(const Decomposition& lattice, Reach reach, std::size_t site_bytes);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lockstep::comm
