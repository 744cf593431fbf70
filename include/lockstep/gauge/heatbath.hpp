/// Local updates under the Wilson action.
#pragma once

#include <memory>
#include <string>

#include "lockstep/gauge/field.hpp"

namespace lockstep::gauge {

/// A sweep renews each link once, in an order fixed by the parities of its global coordinates.
class Heatbath : public virtual GaugeField {
 public:
  /// Why these updates can't serve a theory; empty if they can.
  static std::string obstacle(const Theory& theory);

  /// Throws an `InputError`, before allocating, if there is an obstacle or the lattice doesn't fit.
  static std::unique_ptr<Heatbath> create(const comm::Context& context, const Theory& theory,
                                          Precision precision, const comm::Split& split = {});

  /// Queues a sweep that draws each link, or each SU(2) subgroup of an SU(3) link, from its
  /// distribution given the others. `step` selects the random numbers.
  virtual void sweep(std::uint64_t seed, std::uint64_t step) = 0;

  /// Queues sweeps that reflect each link, which keeps the action.
  virtual void overrelax(int sweeps) = 0;
};

}  // namespace lockstep::gauge
