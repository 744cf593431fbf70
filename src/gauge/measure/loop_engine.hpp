/// `LoopField` for one back end and group.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include "gauge/action/gauge_action.hpp"
#include "gauge/action/kick_drift.hpp"
#include "gauge/backends/factories.hpp"
#include "gauge/lattice/counts.hpp"
#include "gauge/lattice/field_engine.hpp"
#include "gauge/measure/loop_kernels.hpp"
#include "gauge/measure/two_link_operators.hpp"
#include "lockstep/exec/trace.hpp"

namespace lockstep::gauge {

template <class Launcher, class G>
class LoopEngine final : public LoopField, public FieldEngine<Launcher, G> {
 public:
  LoopEngine(const LatticeSetup& setup, const LoopShapes& shapes)
      : Base(setup),
        shapes_(shapes),
        exponents_(setup.context->device(), box()),
        loop_sums_(*setup.context, std::max(shapes.count(), shapes.potential_count())) {
    if (shapes.slab() > 0) {
      two_links_ = std::make_unique<TwoLinkOperators<Launcher>>(
          *setup.context, setup.lattice, SlabLines{box(), shapes.slab(), G::kColours},
          shapes.correlator_count());
    }
  }

  std::vector<double> smear_and_measure() override {
    const exec::TraceRange range("gauge.loops");
    const LoopSettings& settings = shapes_.settings();
    smear(settings.stout_steps, settings.stout_rho, settings.stout_in_space);
    // In pass k, each lane mu has the loops with side R along mu and side T along mu ^ k.
    for (int k = 1; k < kDirections; ++k) {
      Lines lines{.pass = {.sides = {k, 1 ^ k, 2 ^ k, 3 ^ k}}};
      std::array<int, kDirections> steps{};
      for (int mu = 0; mu < kDirections; ++mu) {
        steps[mu] = shapes_.has_plane(mu, mu ^ k) ? mu + 1 : 0;
      }
      for (int r = 0; r < shapes_.r_max() && steps != decltype(steps){}; ++r) {
        extend(lines, steps);
        add_loops(lines, shapes_.t_max(), shapes_.slices(), r * shapes_.t_max());
      }
    }
    std::vector<double> means(shapes_.count());
    loop_sums_.take(means);
    for (int i = 0; i < shapes_.count(); ++i) {
      means[i] /= G::kColours * shapes_.loops(1 + i / shapes_.t_max(), 1 + i % shapes_.t_max());
    }
    return means;
  }

  std::vector<double> measure_potential() override {
    constexpr double kRho = 0.1;
    const exec::TraceRange range("gauge.potential");
    smear(static_cast<int>(shapes_.settings().potential_steps.value_or(0)), kRho, true);
    const int t_max = shapes_.potential_t_max();
    std::vector<double> traces;
    for (const LineFamily& family : shapes_.families()) {
      for (std::size_t first = 0; first < family.staircases.size(); first += kDirections) {
        add_family(family, first, static_cast<int>(traces.size()));
      }
      for (int i = 0; i < family.repeats * t_max; ++i) {
        traces.push_back(G::kColours * shapes_.starts(shapes_.potential_slices(), 1 + i % t_max) *
                         static_cast<double>(family.staircases.size()));
      }
    }
    std::vector<double> means(traces.size());
    loop_sums_.take(means);
    std::ranges::transform(means, traces, means.begin(), std::divides<>());
    return means;
  }

  void add_two_link_operators() override {
    Lines lines{.pass = {.sides = {kTime, kTime, kTime}}};
    for (int t = 0; t < shapes_.slab(); ++t) {
      extend(lines, {kTime + 1, kTime + 1, kTime + 1});
    }
    two_links_->add(0, links_in(lines.lines));
    // The kernel moves the links at the lines' ends, so the slabs' lines take their place.
    std::swap(lines.lines, lines.end_links);
    for (int r = 1; r <= shapes_.correlator_count(); ++r) {
      extend(lines, {1, 2, 3});
      two_links_->add(r, links_in(lines.end_links));
    }
  }

  std::vector<double> take_polyakov_correlator() override {
    std::vector<double> correlator = two_links_->take();
    for (double& value : correlator) {
      value /= G::kColours * G::kColours * slice_sites(this->theory()) *
               temporal_planes(this->theory().geometry);
    }
    return correlator;
  }

 private:
  using Base = FieldEngine<Launcher, G>;
  using Base::box;
  using Base::field;

  /// Wilson lines as far as they have grown, and the offsets of the fields that hold them.
  struct Lines {
    LoopPass pass;
    int lines = 1;
    int end_links = 2;
    int old = 3;
    int spare = 4;
  };

  Links<G> links_in(int offset) { return {field(offset).view()}; }

  /// Applies stout smearing (Morningstar and Peardon, hep-lat/0311018), whose step is an Euler step
  /// of the Wilson flow.
  void smear(int steps, double rho, bool is_spatial) {
    Box smeared = box();
    smeared.axes &= ~(static_cast<int>(is_spatial) << kTime);
    for (int step = 0; step < steps; ++step) {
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
                                           .kick = 2 * rho,
                                           .end_kick = 2 * rho / TimeSlices::kEndWeight,
                                           .drift = 1,
                                           .reunitarises = true});
    }
    this->halo().finish();
    if (is_spatial && steps > 0) {
      this->halo().exchange(field(0).data());  // No kernel has sent the time links.
    }
  }

  void extend(Lines& lines, const std::array<int, kDirections>& steps) {
    const bool is_first = lines.pass.steps == decltype(lines.pass.steps){};
    lines.pass.prepend(steps);
    this->for_each_site(ExtendLines<G>{box(), lines.pass, is_first, links_in(0),
                                       links_in(lines.lines), links_in(lines.end_links),
                                       field(lines.old).view(), field(lines.spare).view()});
    std::swap(lines.lines, lines.old);
    std::swap(lines.end_links, lines.spare);
    this->halo().exchange(field(lines.lines).data());
    this->halo().exchange(field(lines.end_links).data());
  }

  /// Adds the lines' loops of each T to `loop_sums_`, from this slot on.
  void add_loops(Lines& lines, int t_max, SliceRange slices, int slot) {
    for (int t = 1; t <= t_max; ++t) {
      const ExtendStaples<G> extend{box(),
                                    lines.pass,
                                    t,
                                    slices,
                                    links_in(0),
                                    links_in(lines.lines),
                                    links_in(lines.end_links),
                                    links_in(t == 1 ? lines.lines : lines.old),
                                    field(lines.spare).view()};
      sum_sites(this->launcher(), loop_sums_, slot++, box().owned(), extend);
      std::swap(lines.old, lines.spare);
      if (t < t_max) {
        this->halo().exchange(field(lines.old).data());
      }
    }
  }

  /// Adds the loops of up to four of a family's orientations, from number `first` on.
  void add_family(const LineFamily& family, std::size_t first, int slot) {
    const std::size_t lanes = std::min<std::size_t>(kDirections, family.staircases.size() - first);
    const int t_max = shapes_.potential_t_max();
    Lines lines{.pass = {.sides = {kTime, kTime, kTime, kTime}}};
    for (int n = 0; n < family.repeats; ++n) {
      for (std::size_t i = 0; i < family.staircases[first].size(); ++i) {
        std::array<int, kDirections> steps{};
        for (std::size_t lane = 0; lane < lanes; ++lane) {
          steps[lane] = family.staircases[first + lane][i];
        }
        extend(lines, steps);
      }
      add_loops(lines, t_max, shapes_.potential_slices(), slot + n * t_max);
    }
  }

  LoopShapes shapes_;
  typename Base::AlgebraField exponents_;  ///< The exponents of a smearing step.
  reduce::Sums loop_sums_;
  std::unique_ptr<TwoLinkOperators<Launcher>> two_links_;  ///< Null without the multilevel method.
};

template <class Launcher, class G>
std::unique_ptr<LoopField> LoopFactory<Launcher, G>::create(const LatticeSetup& setup,
                                                            const LoopShapes& shapes) {
  return std::make_unique<LoopEngine<Launcher, G>>(setup, shapes);
}

}  // namespace lockstep::gauge
