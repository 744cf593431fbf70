/// The links and their conjugate momenta on the device, which the terms of an action work on.
#pragma once

#include "gauge/lattice/field_engine.hpp"

namespace lockstep::gauge {

template <class Launcher, class G>
class PhaseSpace : public FieldEngine<Launcher, G> {
 public:
  using AlgebraField = typename FieldEngine<Launcher, G>::AlgebraField;

  explicit PhaseSpace(const LatticeSetup& setup)
      : FieldEngine<Launcher, G>(setup), momenta_(setup.context->device(), this->box()) {}

  /// The phase space behind a `Dynamics`. Throws `std::bad_cast` for any other field.
  static PhaseSpace& of(GaugeField& dynamics) { return dynamic_cast<PhaseSpace&>(dynamics); }

  [[nodiscard]] AlgebraField& momentum_field() { return momenta_; }
  [[nodiscard]] const AlgebraField& momentum_field() const { return momenta_; }

 private:
  AlgebraField momenta_;
};

}  // namespace lockstep::gauge
