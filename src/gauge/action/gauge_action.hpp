/// The gauge action of plaquettes and rectangles, as a term for HMC and as the force of the flow.
/// gauge_action_impl.hpp defines the templates.
#pragma once

#include <memory>

#include "gauge/action/action_term.hpp"
#include "lockstep/gauge/field.hpp"

namespace lockstep::gauge {

struct Box;
template <class Launcher, class G>
class FieldEngine;
template <class Group>
struct KickDriftArgs;

/// The weights of the plaquettes (c0) and of the rectangles (c1) in a gauge action.
struct LoopWeights {
  double c0 = kWilson;
  double c1 = 0;
};

/// The weights with c0 + 8 c1 = 1, which gives the action its usual continuum limit.
inline LoopWeights normalised_weights(double c0) { return {c0, Theory{.c0 = c0}.c1()}; }

/// S = beta [c0 sum of (1 - Re tr P / N) + c1 sum of (1 - Re tr R / N)], over the plaquettes P and
/// the rectangles R. The weights are free, so that an action can be split into several terms.
struct GaugeCouplings {
  double beta = 0;
  LoopWeights weights;
};

inline GaugeCouplings couplings_of(const Theory& theory) {
  return {theory.beta, normalised_weights(theory.c0)};
}

/// Creates a gauge action on the links and momenta of a `Dynamics`. Throws an `InputError` for
/// rectangles if that was created for the Wilson action, whose halo is too shallow for them.
std::unique_ptr<ActionTerm> gauge_action(const comm::Context& context, GaugeField& dynamics,
                                         const GaugeCouplings& couplings);

template <class Launcher, class G>
struct GaugeActionFactory {
  static std::unique_ptr<ActionTerm> create(GaugeField& dynamics, const GaugeCouplings& couplings);
};

/// The fused kernel of HMC, of the gradient flow and of stout smearing.
template <class Launcher, class G>
struct GaugeKickDrift {
  /// Queues a `KickDrift` by the force of these loops, without its factor beta / N. `box` is the
  /// field's own, or one with fewer axes.
  static void launch(FieldEngine<Launcher, G>& links, const Box& box, const LoopWeights& weights,
                     KickDriftArgs<G> args);
};

}  // namespace lockstep::gauge
