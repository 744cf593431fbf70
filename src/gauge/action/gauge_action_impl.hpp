/// The gauge action's value and kicks, for one back end, group and precision.
#pragma once

#include <memory>

#include "gauge/action/gauge_action.hpp"
#include "gauge/action/kick_drift.hpp"
#include "gauge/action/loop_sums.hpp"
#include "gauge/action/phase_space.hpp"
#include "gauge/lattice/counts.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {

template <class Launcher, class G>
void GaugeKickDrift<Launcher, G>::launch(FieldEngine<Launcher, G>& links, const Box& box,
                                         const LoopWeights& weights, KickDriftArgs<G> args) {
  using Real = typename G::Real;
  if (weights.c1 != 0) {
    with_plane_loop<Launcher, G, Stencil::rectangles>(box, [&]<PlaneLoop Loop>() {
      launch_kick_drift<Loop>(links, box, improved_force<Real>(weights.c0, weights.c1), args);
    });
    return;
  }
  args.kick *= static_cast<Real>(weights.c0);
  args.end_kick *= static_cast<Real>(weights.c0);
  with_plane_loop<Launcher, G, Stencil::plaquettes>(
      box, [&]<PlaneLoop Loop>() { launch_kick_drift<Loop>(links, box, WilsonForce{}, args); });
}

template <class Launcher, class G>
class GaugeAction final : public ActionTerm {
 public:
  GaugeAction(PhaseSpace<Launcher, G>& space, const GaugeCouplings& couplings)
      : space_(&space), couplings_(couplings) {
    if (couplings.weights.c1 != 0) {
      if (space.setup().storage.reach.depth < kRectangleReach.depth) {
        throw InputError("a term with rectangles needs the halo of a theory with rectangles");
      }
      rectangle_sum_ = std::make_unique<reduce::Sums>(*space.setup().context, 1);
    }
  }

  /// The gauge action has no auxiliary fields to draw.
  void refresh(std::uint64_t /*seed*/, std::uint64_t /*trajectory*/) override {}

  double value(double plaquette) override {
    const LoopWeights& weights = couplings_.weights;
    return couplings_.beta *
           (plaquette_action(plaquette) + (rectangle_sum_ ? weights.c1 * rectangle_action() : 0));
  }

  void kick(double time) override { kick_and_drift(time, {}); }

  bool try_kick_and_drift(double time, const Drift& drift) override {
    kick_and_drift(time, drift);
    return true;
  }

 private:
  using Real = typename G::Real;

  /// The sum of c0 (1 - Re tr P / N) over the plaquettes. Their mean gives it, unless cG weighs
  /// some.
  double plaquette_action(double plaquette) {
    const Theory& theory = space_->theory();
    const double c0 = couplings_.weights.c0;
    if (theory.cg == Theory().cg) {
      return c0 * plaquette_count(theory) * (1 - plaquette);
    }
    return c0 * (action_weights(theory).plaquettes - space_->plaquette_traces() / G::kColours);
  }

  /// The sum of 1 - Re tr R / N over the rectangles.
  double rectangle_action() {
    const Box& box = space_->box();
    sum_sites(space_->launcher(), *rectangle_sum_, 0, box.owned(),
              RectangleTerms<Links<typename G::Double, G>>{box, space_->double_links()});
    return action_weights(space_->theory()).rectangles - rectangle_sum_->take()[0] / G::kColours;
  }

  void kick_and_drift(double time, const Drift& drift) {
    const auto factor = static_cast<Real>(time * couplings_.beta / G::kColours);
    const MomentumView<G> momenta = space_->momentum_field().view();
    GaugeKickDrift<Launcher, G>::launch(*space_, space_->box(), couplings_.weights,
                                        {.before = momenta,
                                         .after = momenta,
                                         .from_zero = false,
                                         .kick = factor,
                                         .end_kick = factor,
                                         .drift = static_cast<Real>(drift.time),
                                         .reunitarises = drift.reunitarises});
  }

  PhaseSpace<Launcher, G>* space_;
  GaugeCouplings couplings_;
  std::unique_ptr<reduce::Sums> rectangle_sum_;  ///< Null if the rectangles have no weight.
};

template <class Launcher, class G>
std::unique_ptr<ActionTerm> GaugeActionFactory<Launcher, G>::create(
    GaugeField& dynamics, const GaugeCouplings& couplings) {
  return std::make_unique<GaugeAction<Launcher, G>>(PhaseSpace<Launcher, G>::of(dynamics),
                                                    couplings);
}

}  // namespace lockstep::gauge
