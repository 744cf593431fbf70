/// The interface of one term of the action in hybrid Monte Carlo.
#pragma once

#include <cstdint>

namespace lockstep::gauge {

/// An update of the links, U -> exp(time P) U.
struct Drift {
  double time = 0;
  bool reunitarises = false;  ///< Whether it also projects the links back onto the group.
};

/// One term of the action S, such as the gauge action or a pseudofermion determinant.
///
/// A term is created for one `PhaseSpace`, whose links it reads and whose momenta it kicks.
/// `MolecularDynamics` holds the terms, each on a level of the integrator. Every rank makes every
/// call.
class ActionTerm {
 public:
  virtual ~ActionTerm() = default;

  /// Draws the term's auxiliary fields, such as pseudofermions, at the start of a trajectory. The
  /// two arguments select the random numbers.
  virtual void refresh(std::uint64_t seed, std::uint64_t trajectory) = 0;

  /// The term's value on the current links, in double precision and equal on all ranks. HMC
  /// measures their mean `plaquette` in any case, and passes it on to save a second measurement.
  virtual double value(double plaquette) = 0;

  /// Queues the kick P -> P + time F, where the force F is minus the term's derivative by the
  /// links. The links' halo is complete.
  virtual void kick(double time) = 0;

  /// Queues the kick and then the drift as one kernel, and returns true; or, if the term has no
  /// such kernel, does nothing and returns false. The links' halo may still be under way, so the
  /// kernel must run through `FieldEngine::drift_into_target`.
  virtual bool try_kick_and_drift(double /*time*/, const Drift& /*drift*/) { return false; }
};

}  // namespace lockstep::gauge
