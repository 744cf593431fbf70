/// `Heatbath` for one back end, group and precision.
#pragma once

#include "gauge/field_engine.hpp"
#include "gauge/heatbath_kernels.hpp"
#include "lockstep/gauge/heatbath.hpp"

namespace lockstep::gauge {

template <class Launcher, class G>
class HeatbathEngine final : public Heatbath, public FieldEngine<Launcher, G> {
 public:
  HeatbathEngine(const comm::Context& context, const Theory& theory,
                 const comm::Decomposition& lattice)
      : FieldEngine<Launcher, G>(context, theory, lattice, kHeatbathStorage) {}

  void sweep(std::uint64_t seed, std::uint64_t step) override {
    using Real = typename G::Real;
    const exec::TraceRange range("gauge.heatbath");
    renew(
        Thermalise<Real>{
            {seed, "gauge.heatbath"}, step, static_cast<Real>(this->theory().beta / G::kColours)},
        1);
  }

  void overrelax(int sweeps) override {
    const exec::TraceRange range("gauge.overrelax");
    renew(Reflect{}, sweeps);
  }

 private:
  template <class Rule>
  void renew(const Rule& rule, int sweeps) {
    const auto& links = this->field(0);
    this->with_planes(this->box(), [&]<Planes Kind>() {
      for (int pass = 0; pass < sweeps * kLinkColours; ++pass) {
        const int colour = pass % kLinkColours;
        const Renew<G, Rule, Kind> kernel{this->box(), {links.view()}, LinkColour(colour), rule};
        this->sweep_over(links, kernel, colour);
      }
    });
    this->halo().finish();
  }
};

}  // namespace lockstep::gauge
