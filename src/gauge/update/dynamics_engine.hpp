/// The links and momenta of `MolecularDynamics`, for one back end, group and precision.
#pragma once

#include <algorithm>
#include <memory>

#include "gauge/action/phase_space.hpp"
#include "gauge/backends/factories.hpp"
#include "gauge/lattice/host_links.hpp"
#include "gauge/lattice/link_batch.hpp"
#include "gauge/update/molecular_dynamics.hpp"
#include "gauge/update/momentum_kernels.hpp"

namespace lockstep::gauge {

template <class Launcher, class G>
class DynamicsEngine final : public PhaseSpace<Launcher, G>, public MolecularDynamics {
 public:
  explicit DynamicsEngine(const LatticeSetup& setup) : Base(setup) {}

  void draw_momenta(std::uint64_t seed, std::uint64_t step) override {
    this->for_each_site(
        DrawMomenta<G>{box(), momentum_field().view(), {seed, "gauge.momenta"}, step});
  }

  void set_momenta(std::span<const double> momenta) override {
    if (momenta.size() != link_count() * kGenerators) {
      throw InputError("the momenta don't match this rank's links in number");
    }
    momentum_field().upload([&](std::int64_t index) {
      typename G::Algebra p{};
      if (has_link(box(), index) &&
          !box().is_fixed(site_of_link(box(), index), static_cast<int>(index % kDirections))) {
        std::ranges::transform(momenta.subspan(index * kGenerators, kGenerators), p.x.begin(),
                               [](double component) { return static_cast<Real>(component); });
      }
      return p;
    });
  }

  [[nodiscard]] std::vector<double> momenta() const override {
    std::vector<double> result(link_count() * kGenerators);
    momentum_field().download([&](std::int64_t index, const typename G::Algebra& p) {
      std::ranges::copy(p.x, &result[index * kGenerators]);
    });
    return result;
  }

  [[nodiscard]] void* momenta_on_device() const override { return momentum_field().data(); }

  void revert() override { this->restore_links(); }

 private:
  using Base = PhaseSpace<Launcher, G>;
  using Base::box;
  using Base::link_count;
  using Base::momentum_field;
  using Real = typename G::Real;

  static constexpr int kGenerators = G::Algebra::kGenerators;

  void begin_trajectory() override { this->save_links(); }
  void complete_halo() override { this->halo().finish(); }

  void drift_links(const Drift& drift) override {
    const DriftLinks<G> kernel{.box = box(),
                               .u = {this->field(0).view()},
                               .momenta = momentum_field().view(),
                               .drifted = this->drift_target().view(),
                               .time = static_cast<Real>(drift.time),
                               .reunitarises = drift.reunitarises};
    this->drift_into_target(kernel, box(), kernel.time, drift.reunitarises);
  }

  Energy kinetic_energy_and_plaquette() override {
    const auto measured = this->plaquette_and_sum(KineticTerms<G>{box(), momentum_field().view()});
    return {.kinetic = measured.sum, .plaquette = measured.plaquette};
  }
};

template <class Launcher, class G>
std::unique_ptr<MolecularDynamics> DynamicsFactory<Launcher, G>::create(const LatticeSetup& setup) {
  return std::make_unique<DynamicsEngine<Launcher, G>>(setup);
}

}  // namespace lockstep::gauge
