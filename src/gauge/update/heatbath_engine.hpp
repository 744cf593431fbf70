/// `Heatbath` for one back end, group and precision.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <type_traits>

#include "exec/device/machine.hpp"
#include "gauge/backends/factories.hpp"
#include "gauge/boundary/boundary_condition.hpp"
#include "gauge/lattice/field_engine.hpp"
#include "gauge/update/heatbath_kernels.hpp"
#include "lockstep/exec/trace.hpp"

#ifdef LOCKSTEP_GAUGE_SIMD
#include "gauge/simd/simd_sampling.hpp"
#endif

namespace lockstep::gauge {

template <class Launcher, class G>
class HeatbathEngine final : public Heatbath, public FieldEngine<Launcher, G> {
 public:
  explicit HeatbathEngine(const LatticeSetup& setup) : FieldEngine<Launcher, G>(setup) {}

  void sweep(std::uint64_t seed, std::uint64_t step) override {
    using Real = typename G::Real;
    const exec::TraceRange range("gauge.heatbath");
    const auto coupling = static_cast<Real>(this->theory().beta / G::kColours);
    update_links(HeatbathRule<Real>{{seed, "gauge.heatbath"}, step, coupling}, 1);
  }

  void overrelax(int sweeps) override {
    const exec::TraceRange range("gauge.overrelax");
    update_links(OverrelaxationRule{}, sweeps);
  }

  Measured update(std::uint64_t seed, std::uint64_t step, int overrelax_sweeps) override {
    const bool has_loop = boundary_of(this->theory().geometry).has_polyakov_loop();
    sweep(seed, step);
    std::function<void()>& rest = after_heatbath_[overrelax_sweeps];
    if (!rest) {
      rest = as_one_launch([this, overrelax_sweeps, has_loop] {
        overrelax(overrelax_sweeps);
        this->begin_plaquette();
        if (has_loop) {
          this->begin_polyakov();
        }
      });
    }
    rest();
    return {this->finish_plaquette().plaquette, has_loop ? this->finish_polyakov() : 0};
  }

 private:
  /// Small lattices that share a GPU are bound by the host's launches, so work without halos
  /// becomes a CUDA graph. The heatbath's own kernels stay outside it, since their arguments
  /// change.
  std::function<void()> as_one_launch(const std::function<void()>& work) {
    if constexpr (!std::is_same_v<Launcher, exec::OpenMp>) {
      if (this->setup().lattice.halo_sites(1) == 0) {
        return exec::record_graph(*this->launcher().device, work);
      }
    }
    return work;
  }

  /// Each sweep takes one launch and one halo exchange for each subset of links.
  template <class Rule>
  void update_links(const Rule& rule, int sweeps) {
    const auto& links = this->field(0);
    with_plane_loop<Launcher>(this->box(), [&]<PlaneLoop Loop>() {
      for (int pass = 0; pass < sweeps * kLinkSubsets; ++pass) {
        const int subset = pass % kLinkSubsets;
        const LocalUpdate<G, Rule, Loop> kernel{
            this->box(), {links.view()}, LinkSubset(subset), rule};
        this->update_in_place(kernel, subset);
      }
    });
    this->halo().finish();
  }

  /// What follows the heatbath sweep in an update, by the number of overrelaxation sweeps.
  std::map<int, std::function<void()>> after_heatbath_;
};

template <class Launcher, class G>
std::unique_ptr<Heatbath> HeatbathFactory<Launcher, G>::create(const LatticeSetup& setup) {
  return std::make_unique<HeatbathEngine<Launcher, G>>(setup);
}

}  // namespace lockstep::gauge
