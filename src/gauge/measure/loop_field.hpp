/// The field on which `gauge loops` makes all its measurements.
#pragma once

#include <memory>
#include <vector>

#include "gauge/measure/loop_shapes.hpp"
#include "lockstep/gauge/heatbath.hpp"

namespace lockstep::gauge {

/// Every rank makes every call.
class LoopField : public WilsonLoops {
 public:
  /// Smears the spatial links further, and returns the mean Re tr / N of the loops of each of
  /// `LoopShapes::separations`, from T = 1, with T fastest.
  virtual std::vector<double> measure_potential() = 0;

  /// Adds the current links' two-link operators to their sums, for the multilevel method.
  virtual void add_two_link_operators() = 0;
  /// Returns the Polyakov loop's correlator from the means of those, and clears them.
  virtual std::vector<double> take_polyakov_correlator() = 0;
};

std::unique_ptr<LoopField> loop_field(const comm::Context& context, const Theory& theory,
                                      const LoopShapes& shapes, const comm::Split& split);

/// A heatbath that leaves the spatial links alone on every time slice that is a multiple of
/// `frozen_every`, unless that is 0.
std::unique_ptr<Heatbath> heatbath_between_slices(const comm::Context& context,
                                                  const Theory& theory, Precision precision,
                                                  const comm::Split& split, int frozen_every);

}  // namespace lockstep::gauge
