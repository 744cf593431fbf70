/// Measures the basic observables of full matrices, for one back end. Nothing here assumes that a
/// link is unitary, so a file is measured exactly as it is stored.
#pragma once

#include "gauge/action/loop_sums.hpp"
#include "gauge/backends/factories.hpp"
#include "gauge/lattice/counts.hpp"
#include "gauge/lattice/host_links.hpp"
#include "gauge/lattice/storage.hpp"
#include "gauge/measure/polyakov.hpp"

namespace lockstep::gauge {

template <class M>
struct LinkTraceTerms {
  static constexpr exec::Shape kShape{.lanes = kDirections, .tile_sites = 64};
  Layout layout;
  Links<M> u;

  LOCKSTEP_HD std::array<double, 1> operator()(const Coords& x, int mu) const {
    return {trace(u(layout.site(x), mu)).re};
  }
};

template <class Launcher, class G>
Observables BasicObservables<Launcher, G>::measure(const comm::Context& context,
                                                   const Configuration& configuration) {
  constexpr int N = G::kColours;
  using M = Matrix<double, N>;
  using Field = comm::Field<M, kDirections>;
  const Launcher launcher{&context.device()};
  const Layout layout = configuration.lattice.layout(kRectangleReach.depth);
  Field field(context.device(), layout);
  field.upload([&](std::int64_t index) { return link_at<N>(configuration.links, index); });
  comm::Halo halo(context, configuration.lattice, kRectangleReach, Field::kFormat);
  halo.exchange(field.data());

  enum Slot : std::uint8_t {
    kSpatial,
    kTemporal,
    kRectangle,
    kTrace,
    kWeighted,
    kWeightedTemporal,
    kSlots
  };
  reduce::Sums sums(context, kSlots);
  const Links<M> u{field.view()};
  const Geometry& geometry = configuration.geometry;
  const Box unweighted(layout, {geometry.dimensions});
  sum_sites(launcher, sums, kSpatial, layout.owned(), PlaquetteTerms<Links<M>>{unweighted, u});
  const Box box(layout, geometry);
  const bool has_weights = box.slices.has_ends();
  if (has_weights) {
    sum_sites(launcher, sums, kWeighted, layout.owned(), PlaquetteTerms<Links<M>>{box, u});
  }
  sum_sites(launcher, sums, kRectangle, layout.owned(), RectangleTerms<Links<M>>{unweighted, u});
  sum_sites(launcher, sums, kTrace, layout.owned(), LinkTraceTerms<M>{layout, u});

  const std::vector<double> totals = sums.take();
  const auto sites = static_cast<double>(exec::volume(layout.global));
  const int planes = spatial_planes(geometry) + temporal_planes(geometry);
  const double plaquettes = totals[kSpatial] + totals[kTemporal];
  const double weighted = has_weights ? totals[kWeighted] + totals[kWeightedTemporal] : plaquettes;
  return {.plaquette = plaquettes / (N * (sites * planes)),
          .plaquette_spatial = totals[kSpatial] / (N * sites * spatial_planes(geometry)),
          .plaquette_temporal = totals[kTemporal] / (N * sites * temporal_planes(geometry)),
          .rectangle = totals[kRectangle] / (N * sites * 2 * planes),
          .link_trace = totals[kTrace] / (N * sites * geometry.dimensions),
          .polyakov = PolyakovLoop<Launcher, M>(context, configuration.lattice).mean(layout, u),
          .plaquette_weighted = weighted / (N * plaquette_count(theory_of(configuration)))};
}

}  // namespace lockstep::gauge
