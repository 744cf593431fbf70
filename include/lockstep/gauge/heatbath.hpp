/// The local updates of a gauge action: the heatbath and overrelaxation.
#pragma once

#include <complex>
#include <memory>
#include <string>

#include "lockstep/gauge/field.hpp"

namespace lockstep::gauge {

/// A sweep updates each link once, in an order that its global coordinates fix.
/// Every rank makes every call.
class Heatbath : public virtual GaugeField {
 public:
  /// The reason why these updates don't apply to a theory. It is empty if they do.
  static std::string obstacle(const Theory& theory);

  /// Throws an `InputError`, before allocating, if there is an obstacle or the lattice doesn't fit.
  static std::unique_ptr<Heatbath> create(const comm::Context& context, const Theory& theory,
                                          Precision precision, const comm::Split& split = {});

  /// Queues a sweep that draws each link, or each SU(2) subgroup of an SU(N) link, from its
  /// distribution given the others. `step` selects the random numbers.
  virtual void sweep(std::uint64_t seed, std::uint64_t step) = 0;

  /// Queues overrelaxation sweeps, which reflect each link and leave the action unchanged.
  virtual void overrelax(int sweeps) = 0;

  /// What is measured after each update.
  struct Measured {
    double plaquette = 0;
    std::complex<double> polyakov;  ///< It is zero if the boundary allows no such loop.
  };

  /// Does what `sweep`, `overrelax`, `plaquette` and `polyakov` do in turn, with fewer launches.
  virtual Measured update(std::uint64_t seed, std::uint64_t step, int overrelax_sweeps) = 0;
};

}  // namespace lockstep::gauge
