/// Observables of full matrices, for one back end. Nothing here assumes that a link is unitary.
#pragma once

#include "gauge/backends.hpp"
#include "gauge/host_links.hpp"
#include "gauge/loop_kernels.hpp"
#include "lockstep/reduce/sums.hpp"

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

/// Multiplies this rank's time links onto the product so far, one at a time, so that the rounding
/// doesn't depend on where time is split. The last rank in time gives the trace.
template <class M>
struct PolyakovTerms {
  static constexpr exec::Shape kShape{};
  Layout layout;
  Links<M> u;
  M* products;

  LOCKSTEP_HD std::array<double, 2> operator()(Coords x, int /*lane*/) const {
    M& stored = products[exec::position(x, layout.extent)];
    M product = layout.origin[comm::kTime] == 0 ? M::identity() : stored;
    for (int& t = x[comm::kTime]; t < layout.extent[comm::kTime]; ++t) {
      product = product * u(layout.site(x), comm::kTime);
    }
    stored = product;
    if (layout.origin[comm::kTime] + layout.extent[comm::kTime] < layout.global[comm::kTime]) {
      return {};
    }
    return {trace(product).re, trace(product).im};
  }
};

/// Passes the partial products from rank to rank, forward in time.
template <class Launcher, class M>
void add_polyakov_loops(const comm::Context& context, const comm::Decomposition& lattice,
                        const Layout& layout, Links<M> u, const reduce::Sums& sums, int slot) {
  exec::Device& device = context.device();
  exec::Region space = layout.owned();
  space.extent[comm::kTime] = 1;
  const exec::Buffer<M> products(device, exec::volume(space.extent));
  const auto parcel = [&](int step) {
    Coords cell = lattice.cell();
    cell[comm::kTime] += step;
    comm::Parcel result{products.data(), {}};
    if (cell[comm::kTime] >= 0 && cell[comm::kTime] < lattice.grid()[comm::kTime]) {
      result.messages.push_back({lattice.rank_of(cell), 0, products.size() * sizeof(M)});
    }
    return result;
  };
  const auto from_earlier = context.transport().connect({}, parcel(-1));
  const auto to_later = context.transport().connect(parcel(+1), {});
  const auto pass = [&](comm::Route& route) {
    device.synchronize(exec::Stream::compute);
    route.start();
    route.finish();
    device.synchronize(exec::Stream::transfer);
  };
  pass(*from_earlier);
  add_sites(Launcher{&device}, sums, slot, space, PolyakovTerms<M>{layout, u, products.data()});
  pass(*to_later);
}

template <class Launcher, int N>
Observables measure_matrices(const comm::Context& context, const Configuration& configuration) {
  using M = Matrix<double, N>;
  using Field = comm::Field<M, kDirections>;
  const Launcher launcher{&context.device()};
  const Layout layout = configuration.lattice.layout(kRectangleReach.depth);
  Field field(context.device(), layout);
  field.upload([&](std::int64_t index) { return link_at<N>(configuration.links, index); });
  comm::Halo halo(context, configuration.lattice, kRectangleReach, Field::kFormat);
  halo.exchange(field.data());

  enum Slot : std::uint8_t { kSpatial, kTemporal, kRectangle, kTrace, kLoopRe, kLoopIm, kSlots };
  reduce::Sums sums(context, kSlots);
  const Links<M> u{field.view()};
  add_sites(launcher, sums, kSpatial, layout.owned(), PlaquetteTerms<Links<M>>{layout, u});
  add_sites(launcher, sums, kRectangle, layout.owned(), RectangleTerms<Links<M>>{layout, u});
  add_sites(launcher, sums, kTrace, layout.owned(), LinkTraceTerms<M>{layout, u});
  add_polyakov_loops<Launcher>(context, configuration.lattice, layout, u, sums, kLoopRe);

  const std::vector<double> totals = sums.take();
  const auto sites = static_cast<double>(exec::volume(layout.global));
  const double lines = sites / layout.global[comm::kTime];
  return {.plaquette = (totals[kSpatial] + totals[kTemporal]) / (N * (sites * kPlanes)),
          .plaquette_spatial = totals[kSpatial] / (N * sites * (kPlanes - kSpatialDirections)),
          .plaquette_temporal = totals[kTemporal] / (N * sites * kSpatialDirections),
          .rectangle = totals[kRectangle] / (N * sites * 2 * kPlanes),
          .link_trace = totals[kTrace] / (N * sites * kDirections),
          .polyakov = {totals[kLoopRe] / (N * lines), totals[kLoopIm] / (N * lines)}};
}

template <class Launcher>
Observables measure_on(const comm::Context& context, const Configuration& configuration) {
  return with_group(configuration.group, [&]<class G>() {
    return measure_matrices<Launcher, G::kColours>(context, configuration);
  });
}

}  // namespace lockstep::gauge
