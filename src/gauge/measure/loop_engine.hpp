/// `WilsonLoops` for one back end and group.
#pragma once

#include <memory>
#include <utility>

#include "gauge/action/gauge_action.hpp"
#include "gauge/action/kick_drift.hpp"
#include "gauge/backends/factories.hpp"
#include "gauge/lattice/field_engine.hpp"
#include "gauge/measure/loop_kernels.hpp"
#include "gauge/measure/loop_shapes.hpp"
#include "lockstep/exec/trace.hpp"

namespace lockstep::gauge {

template <class Launcher, class G>
class LoopEngine final : public WilsonLoops, public FieldEngine<Launcher, G> {
 public:
  LoopEngine(const LatticeSetup& setup, const LoopShapes& shapes)
      : Base(setup),
        shapes_(shapes),
        exponents_(setup.context->device(), box()),
        loop_sums_(*setup.context, shapes.count()) {}

  std::vector<double> smear_and_measure() override {
    const exec::TraceRange range("gauge.loops");
    smear();
    for (int k = 1; k < kDirections; ++k) {
      LoopPass pass{k, 0};
      for (int mu = 0; mu < kDirections; ++mu) {
        pass.lanes |= static_cast<int>(shapes_.has_plane(mu, mu ^ k)) << mu;
      }
      if (pass.lanes != 0) {
        add_loops(pass);
      }
    }
    std::vector<double> means = loop_sums_.take();
    for (int i = 0; i < shapes_.count(); ++i) {
      means[i] /= G::kColours * shapes_.loops(1 + i / shapes_.t_max(), 1 + i % shapes_.t_max());
    }
    return means;
  }

 private:
  using Base = FieldEngine<Launcher, G>;
  using Base::box;
  using Base::field;

  /// Applies stout smearing (Morningstar and Peardon, hep-lat/0311018), whose step is an Euler step
  /// of the Wilson flow.
  void smear() {
    const LoopSettings& settings = shapes_.settings();
    Box smeared = box();
    smeared.axes &= ~(static_cast<int>(*settings.stout_in_space) << kTime);
    const double kick = 2 * settings.stout_rho;
    for (int step = 0; step < settings.stout_steps; ++step) {
      if (!smeared.is_regular()) {
        // The kernel skips some links, so the target must hold those already, and not old lines.
        this->halo().finish();
        this->launcher().device->copy(field(1).data(), field(0).data(),
                                      box().places * Base::LinkField::kSiteBytes,
                                      exec::Stream::compute);
      }
      GaugeKickDrift<Launcher, G>::launch(*this, smeared, normalised_weights(kWilson),
                                          {.before = exponents_.view(),
                                           .after = exponents_.view(),
                                           .from_zero = true,
                                           .kick = kick,
                                           .end_kick = kick,
                                           .drift = 1,
                                           .reunitarises = true});
    }
    this->halo().finish();
    if (smeared.axes != box().axes) {
      this->halo().exchange(field(0).data());  // No kernel has sent the time links.
    }
  }

  /// Adds the loops of every size in one pass's planes to `loop_sums_`.
  void add_loops(const LoopPass& pass) {
    const Links<G> u{field(0).view()};
    auto* lines = &field(1);
    auto* end_links = &field(2);
    auto* old = &field(3);
    auto* spare = &field(4);
    int slot = 0;
    for (int r = 1; r <= shapes_.r_max(); ++r) {
      this->for_each_site(ExtendLines<G>{box(),
                                         pass,
                                         r == 1,
                                         u,
                                         {lines->view()},
                                         {end_links->view()},
                                         old->view(),
                                         spare->view()});
      std::swap(lines, old);
      std::swap(end_links, spare);
      this->halo().exchange(lines->data());
      this->halo().exchange(end_links->data());
      for (int t = 1; t <= shapes_.t_max(); ++t) {
        const ExtendStaples<G> extend{box(),
                                      pass,
                                      u,
                                      {lines->view()},
                                      {end_links->view()},
                                      {(t == 1 ? lines : old)->view()},
                                      spare->view()};
        sum_sites(this->launcher(), loop_sums_, slot++, box().owned(), extend);
        std::swap(old, spare);
        if (t < shapes_.t_max()) {
          this->halo().exchange(old->data());
        }
      }
    }
  }

  LoopShapes shapes_;
  typename Base::AlgebraField exponents_;  ///< The exponents of a smearing step.
  reduce::Sums loop_sums_;
};

template <class Launcher, class G>
std::unique_ptr<WilsonLoops> LoopFactory<Launcher, G>::create(const LatticeSetup& setup,
                                                              const LoopShapes& shapes) {
  return std::make_unique<LoopEngine<Launcher, G>>(setup, shapes);
}

}  // namespace lockstep::gauge
