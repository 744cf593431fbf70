/// `Heatbath` for one back end, group and precision.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <type_traits>

#include "exec/device/machine.hpp"
#include "exec/share.hpp"
#include "gauge/backends/factories.hpp"
#include "gauge/boundary/boundary_condition.hpp"
#include "gauge/lattice/field_engine.hpp"
#include "gauge/update/heatbath_kernels.hpp"
#include "gauge/update/link_subsets.hpp"
#include "gauge/update/rectangle_subsets.hpp"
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
    const exec::TraceRange range("gauge.heatbath");
    const auto coupling = static_cast<Real>(this->theory().beta / G::kColours);
    const HeatbathRule<Real> rule{{seed, "gauge.heatbath"}, step, coupling};
    update_links(rule, {rule, false}, 1);
  }

  void overrelax(int sweeps) override {
    const exec::TraceRange range("gauge.overrelax");
    update_links(OverrelaxationRule{}, {{{0, ""}}, true}, sweeps);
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
  using Real = typename G::Real;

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

  /// Each sweep takes one launch and one halo exchange for each subset of links. `either` is the
  /// same rule, for the kernels that are compiled once for both.
  template <class Rule>
  void update_links(const Rule& rule, const EitherRule<Real>& either, int sweeps) {
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      if (this->theory().c0 != kWilson) {
        sweep_with_rectangles(either);
      } else if constexpr (G::kColours <= 3) {
        sweep_with_plaquettes(rule);
      } else {
        sweep_with_plaquettes(either);
      }
    }
    this->halo().finish();
  }

  template <class Rule>
  void sweep_with_plaquettes(const Rule& rule) {
    with_plane_loop<Launcher, G, Stencil::plaquettes>(this->box(), [&]<PlaneLoop Loop>() {
      for (int subset = 0; subset < kLinkSubsets; ++subset) {
        this->update_in_place(
            LocalUpdate<G, WilsonForce, LinkSubset, Rule, Loop>{
                this->box(), {this->field(0).view()}, {}, LinkSubset(subset), rule},
            subset);
      }
    });
  }

  void sweep_with_rectangles(const EitherRule<Real>& rule) {
    using Update =
        LocalUpdate<G, ImprovedForce<Real>, RectangleSubset, EitherRule<Real>, PlaneLoop::general>;
    const Theory& theory = this->theory();
    const int uneven_axes = RectangleSubset::uneven_axes_of(theory);
    for (int subset = 0; subset < RectangleSubset::count(uneven_axes); ++subset) {
      const auto write = [&](exec::Region region, exec::Stream stream, const comm::Routes& routes) {
        const Update update{this->box(),
                            {this->field(0).view()},
                            improved_force<Real>(theory.c0, theory.c1()),
                            {subset, uneven_axes},
                            rule,
                            routes};
        if constexpr (std::is_same_v<Launcher, exec::OpenMp>) {
          launch_sites(this->launcher(), region, update, stream);
        } else {
          constexpr int kLength = RectangleSubset::kSitesForEach;
          region.extent[0] = exec::ceil_div(region.extent[0], kLength);
          launch_sites(this->launcher(), region, UpdateInRuns<Update, kLength>{update}, stream);
        }
      };
      this->halo().sweep(this->field(0).data(), write, {}, subset);
    }
  }

  /// What follows the heatbath sweep in an update, by the number of overrelaxation sweeps.
  std::map<int, std::function<void()>> after_heatbath_;
};

template <class Launcher, class G>
std::unique_ptr<Heatbath> HeatbathFactory<Launcher, G>::create(const LatticeSetup& setup) {
  return std::make_unique<HeatbathEngine<Launcher, G>>(setup);
}

}  // namespace lockstep::gauge
