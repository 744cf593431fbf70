/// A field of links on the device that holds them exactly as a file does.
#pragma once

#include "gauge/lattice/link_batch.hpp"
#include "lockstep/gauge/theory.hpp"

namespace lockstep::gauge {

class FullMatrixField {
 public:
  virtual ~FullMatrixField() = default;

  /// Copies a batch of this rank's links into the field, without communication.
  virtual void store(const LinkBatch& batch) = 0;
  /// Measures all of `Observables` but the deviation from unitarity. Every rank calls it.
  virtual Observables measure(const Theory& theory) = 0;
};

}  // namespace lockstep::gauge
