/// `Dynamics` for one back end, group and precision.
#pragma once

#include <algorithm>
#include <utility>

#include "gauge/backends.hpp"
#include "gauge/host_links.hpp"
#include "gauge/loop_kernels.hpp"
#include "gauge/motion_kernels.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/trace.hpp"
#include "lockstep/reduce/sums.hpp"

namespace lockstep::gauge {

template <class Launcher, class G>
class DynamicsEngine final : public Dynamics {
 public:
  DynamicsEngine(const comm::Context& context, const Theory& theory,
                 const comm::Decomposition& lattice)
      : launcher_{&context.device()},
        theory_(theory),
        lattice_(lattice),
        layout_(lattice.layout(reach_of(theory).depth)),
        fields_{LinkField(context.device(), layout_), LinkField(context.device(), layout_),
                LinkField(context.device(), layout_)},
        momenta_(context.device(), layout_),
        halo_(context, lattice, reach_of(theory), LinkField::kFormat),
        sums_(context, kSlots) {
    start(0, false);
  }

  void randomise(std::uint64_t seed) override { start(seed, true); }

  void set_links(const Configuration& configuration, bool restore_unitarity) override {
    const comm::Decomposition& given = configuration.lattice;
    if (configuration.group != theory_.group || given.global() != lattice_.global() ||
        given.grid() != lattice_.grid() ||
        configuration.links.size() != link_count() * kMatrixReals) {
      throw InputError("the configuration has another group, size or grid than the dynamics");
    }
    current().upload([&](std::int64_t index) {
      const Wide u = Wide::from_matrix(link_at<G::kColours>(configuration.links, index));
      return G::unpack((restore_unitarity ? reunitarise(u) : u).pack()).pack();
    });
    finish_setting_links();
  }

  [[nodiscard]] Configuration links() const override {
    Configuration result{
        theory_.group, lattice_, std::vector<double>(link_count() * kMatrixReals), {}};
    fields_[current_].download([&](std::int64_t index, const typename G::Stored& stored) {
      set_link(result.links, index, to_matrix(Wide::unpack(stored)));
    });
    return result;
  }

  void draw_momenta(std::uint64_t seed, std::uint64_t step) override {
    launcher_.for_each_site(
        layout_.owned(), DrawMomenta<G>{layout_, momenta_.view(), {seed, "gauge.momenta"}, step});
  }

  void set_momenta(std::span<const double> momenta) override {
    if (momenta.size() != link_count() * kGenerators) {
      throw InputError("the momenta don't match this rank's links in number");
    }
    momenta_.upload([&](std::int64_t index) {
      typename G::Algebra p{};
      std::ranges::transform(momenta.subspan(index * kGenerators, kGenerators), p.x.begin(),
                             [](double component) { return static_cast<Real>(component); });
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
    if (theory_.c0 == kWilson) {
      evolve(WilsonAction<G>{}, moves);
    } else {
      evolve(ImprovedAction<G>{static_cast<Real>(theory_.c1()),
                               static_cast<Real>(theory_.c0 / theory_.c1())},
             moves);
    }
  }

  void revert() override { current_ = before_; }

  Energy energy() override {
    const exec::TraceRange range("gauge.energy");
    add(kKinetic, KineticTerms<G>{layout_, momenta_.view()});
    add(kPlaquettes, PlaquetteTerms<WideLinks>{layout_, {current().view()}});
    if (theory_.c0 != kWilson) {
      add(kRectangles, RectangleTerms<WideLinks>{layout_, {current().view()}});
    }
    const std::vector<double> totals = sums_.take();
    const double plaquette = mean_plaquette(totals);
    const double rectangle = totals[kRectangles] / (2 * G::kColours * planes());
    return {.kinetic = totals[kKinetic],
            .action = theory_.beta * planes() *
                      (theory_.c0 * (1 - plaquette) + 2 * theory_.c1() * (1 - rectangle)),
            .plaquette = plaquette};
  }

  double plaquette() override {
    add(kPlaquettes, PlaquetteTerms<WideLinks>{layout_, {current().view()}});
    return mean_plaquette(sums_.take());
  }

 private:
  using Real = typename G::Real;
  using Wide = typename G::Wide;
  using WideLinks = Links<Wide, G>;
  using LinkField = comm::Field<typename G::Stored, kDirections>;

  static constexpr int kGenerators = G::Algebra::kGenerators;
  static constexpr int kMatrixReals = 2 * G::kColours * G::kColours;

  // The accumulators. The plaquettes take two.
  static constexpr int kPlaquettes = 0;
  static constexpr int kRectangles = 2;
  static constexpr int kKinetic = 3;
  static constexpr int kSlots = 4;

  LinkField& current() { return fields_[current_]; }

  [[nodiscard]] std::size_t link_count() const {
    return exec::volume(layout_.extent) * kDirections;
  }

  [[nodiscard]] double planes() const {
    return static_cast<double>(exec::volume(layout_.global)) * kPlanes;
  }

  [[nodiscard]] double mean_plaquette(const std::vector<double>& totals) const {
    return (totals[kPlaquettes] + totals[kPlaquettes + 1]) / (G::kColours * planes());
  }

  template <class Kernel>
  void add(int slot, const Kernel& kernel) {
    add_sites(launcher_, sums_, slot, layout_.owned(), kernel);
  }

  void start(std::uint64_t seed, bool hot) {
    launcher_.for_each_site(layout_.owned(),
                            StartLinks<G>{layout_, current().view(), {seed, "gauge.start"}, hot});
    finish_setting_links();
  }

  void finish_setting_links() {
    halo_.exchange(current().data());
    before_ = current_;
  }

  template <class Action>
  void evolve(const Action& action, std::span<const Move> moves) {
    const auto drifts = [](const Move& move) { return static_cast<Real>(move.drift) != 0; };
    auto drifts_left = std::ranges::count_if(moves, drifts);
    before_ = current_;
    for (const Move& move : moves) {
      const int after = (current_ + 1) % kLinkFields;
      const int next = after != before_ ? after : (after + 1) % kLinkFields;
      const Leap<G, Action> leap{.layout = layout_,
                                 .action = action,
                                 .u = {current().view()},
                                 .momenta = momenta_.view(),
                                 .drifted = fields_[next].view(),
                                 .kick = static_cast<Real>(move.kick * theory_.beta / G::kColours),
                                 .drift = static_cast<Real>(move.drift),
                                 .restore_unitarity = drifts_left == 1};
      const auto launch = [&](const exec::Region& region, exec::Stream stream) {
        launcher_.for_each_site(region, leap, stream);
      };
      if (drifts(move)) {
        halo_.sweep(fields_[next].data(), launch);
        current_ = next;
        --drifts_left;
      } else {
        halo_.finish();
        launch(layout_.owned(), exec::Stream::compute);
      }
    }
    halo_.finish();
  }

  Launcher launcher_;
  Theory theory_;
  comm::Decomposition lattice_;
  Layout layout_;
  std::array<LinkField, kLinkFields> fields_;
  int current_ = 0;  ///< Between calls, this field and field `before_` have whole halos.
  int before_ = 0;
  comm::Field<typename G::Algebra, kDirections> momenta_;
  comm::Halo halo_;
  reduce::Sums sums_;
};

template <class Launcher>
std::unique_ptr<Dynamics> make_dynamics(const comm::Context& context, const Theory& theory,
                                        Precision precision, const comm::Decomposition& lattice) {
  return with_group(theory.group, precision, [&]<class G>() -> std::unique_ptr<Dynamics> {
    return std::make_unique<DynamicsEngine<Launcher, G>>(context, theory, lattice);
  });
}

}  // namespace lockstep::gauge
