/// `Dynamics` for one back end, group and precision.
#pragma once

#include <algorithm>
#include <utility>

#include "gauge/field_engine.hpp"

namespace lockstep::gauge {

template <class Launcher, class G>
class DynamicsEngine final : public Dynamics, public FieldEngine<Launcher, G> {
 public:
  DynamicsEngine(const comm::Context& context, const Theory& theory,
                 const comm::Decomposition& lattice)
      : Base(context, theory, lattice, dynamics_storage(theory)),
        momenta_(context.device(), box()) {}

  void draw_momenta(std::uint64_t seed, std::uint64_t step) override {
    this->each_site(DrawMomenta<G>{box(), momenta_.view(), {seed, "gauge.momenta"}, step});
  }

  void set_momenta(std::span<const double> momenta) override {
    if (momenta.size() != link_count() * kGenerators) {
      throw InputError("the momenta don't match this rank's links in number");
    }
    momenta_.upload([&](std::int64_t index) {
      typename G::Algebra p{};
      if (has_link(box(), index)) {
        std::ranges::transform(momenta.subspan(index * kGenerators, kGenerators), p.x.begin(),
                               [](double component) { return static_cast<Real>(component); });
      }
      return p;
    });
  }

  [[nodiscard]] std::vector<double> momenta() const override {
    std::vector<double> result(link_count() * kGenerators);
    momenta_.download([&](std::int64_t index, const typename G::Algebra& p) {
      std::ranges::copy(p.x, &result[index * kGenerators]);
    });
    return result;
  }

  void evolve(std::span<const Move> moves) override {
    const exec::TraceRange range("gauge.evolve");
    const auto drifts = [](const Move& move) { return static_cast<Real>(move.drift) != 0; };
    auto drifts_left = std::ranges::count_if(moves, drifts);
    this->keep();
    for (const Move& move : moves) {
      const auto kick = static_cast<Real>(move.kick * theory().beta / G::kColours);
      this->leap_under(theory().c0, {.before = momenta_.view(),
                                     .after = momenta_.view(),
                                     .from_rest = false,
                                     .kick = kick,
                                     .end_kick = kick / 2,
                                     .drift = static_cast<Real>(move.drift),
                                     .restores_unitarity = drifts_left == 1});
      drifts_left -= drifts(move) ? 1 : 0;
    }
    this->halo().finish();
  }

  void revert() override { this->go_back(); }

  Energy energy() override {
    const exec::TraceRange range("gauge.energy");
    this->add(kKinetic, KineticTerms<G>{box(), momenta_.view()});
    if (theory().c0 != kWilson) {
      this->add(kRectangles, RectangleTerms<typename Base::WideLinks>{box(), this->wide_links()});
    }
    const auto [plaquette, totals] = this->plaquette_and_totals();
    const double rectangles = rectangle_count(theory()) - totals[kRectangles] / G::kColours;
    return {.kinetic = totals[kKinetic],
            .action = theory().beta * (theory().c0 * plaquette_count(theory()) * (1 - plaquette) +
                                       theory().c1() * rectangles),
            .plaquette = plaquette};
  }

 private:
  using Base = FieldEngine<Launcher, G>;
  using Base::box;
  using Base::link_count;
  using Base::theory;
  using Real = typename G::Real;

  static constexpr int kGenerators = G::Algebra::kGenerators;
  static constexpr int kRectangles = Base::kFreeSlot;
  static constexpr int kKinetic = kRectangles + 1;

  comm::Field<typename G::Algebra, kDirections> momenta_;
};

}  // namespace lockstep::gauge
