/// `QuarkKernels` for any launcher. Each back end supplies the launch of a `DiracPass`.
#pragma once

#include "gauge/lattice/field_engine.hpp"
#include "gauge/quarks/backends/quark_kernels.hpp"
#include "gauge/quarks/kernels/force.hpp"
#include "gauge/quarks/kernels/setup.hpp"
#include "gauge/quarks/kernels/sources.hpp"

namespace lockstep::gauge {

/// `Passes::launch<N, P>(launcher, stage, pass)` queues a pass.
template <class Launcher, class Passes, class G>
class QuarkKernelsFor final : public QuarkKernels {
 public:
  explicit QuarkKernelsFor(const Launcher& launcher) : launcher_(launcher) {}

  [[nodiscard]] std::unique_ptr<GaugeField> make_field(const LatticeSetup& setup) const override {
    return std::make_unique<FieldEngine<Launcher, G>>(setup);
  }

  void pack_links(const ParitySites& sites, const EachPrecision& packed) const override {
    launcher_.for_each_site(sites.board.region(), PackQuarkLinks<G>{sites, packed});
  }

  void compute_clover(const ParitySites& sites, const CloverArguments& arguments,
                      const reduce::Sums& sums, int slot) const override {
    const exec::Region region = sites.board.region();
    reduce::add_sites(launcher_, sums, slot, region, ComputeClover<G>{sites, arguments});
    for (int column = 0; column < arguments.term.columns; ++column) {
      launcher_.for_each_site(region, RoundClover<kColours>{sites, arguments.inverse, column});
    }
  }

  void run(const StageGeometry& stage, const DiracPass& pass) const override {
    using enum krylov::Precision;
    if (pass.shape().precision == fp64) {
      Passes::template launch<kColours, fp64>(launcher_, stage, pass);
    } else if (pass.shape().precision == fp32) {
      Passes::template launch<kColours, fp32>(launcher_, stage, pass);
    } else {
      Passes::template launch<kColours, fixed16>(launcher_, stage, pass);
    }
  }

  void fill(const ParitySites& sites, const FillArguments& arguments) const override {
    launcher_.for_each_site(sites.board.region(), FillSpinors<kColours>{sites, arguments});
  }

  void contract(const ParitySites& sites, const VectorsView& propagator,
                const reduce::Sums& sums) const override {
    reduce::add_sites<reduce::Slices::apart>(launcher_, sums, kChannels * sites.box.origin[kTime],
                                             sites.board.region(),
                                             MesonTerms<kColours>{sites, propagator});
  }

  void add_hop_force(const ParitySites& sites, const StageGeometry& stage,
                     const HopForceArguments& arguments) const override {
    launcher_.for_each_site(stage.faces.region, HopForce<G>{sites, stage, arguments},
                            stage.faces.stream);
  }

  void add_insertions(const ParitySites& sites,
                      const InsertionArguments& arguments) const override {
    launcher_.for_each_site(sites.board.region(), CloverInsertions<kColours>{sites, arguments});
  }

  void kick(const ParitySites& sites, const QuarkKickArguments& arguments) const override {
    launcher_.for_each_site(sites.box.owned(), KickByQuarks<G>{sites, arguments});
  }

 private:
  static constexpr int kColours = G::kColours;

  Launcher launcher_;
};

template <class Passes, class Launcher>
std::unique_ptr<QuarkKernels> quark_kernels_for(const Launcher& launcher, Group group) {
  if (group == Group::su2) {
    return std::make_unique<QuarkKernelsFor<Launcher, Passes, SU2<double>>>(launcher);
  }
  return std::make_unique<QuarkKernelsFor<Launcher, Passes, SU3<double>>>(launcher);
}

}  // namespace lockstep::gauge
