/// Measures the basic observables of full matrices, for one back end. Nothing here assumes that a
/// link is unitary, so a file is measured exactly as it is stored.
#pragma once

#include <algorithm>
#include <memory>

#include "gauge/action/loop_sums.hpp"
#include "gauge/backends/factories.hpp"
#include "gauge/lattice/counts.hpp"
#include "gauge/lattice/start_kernels.hpp"
#include "gauge/lattice/storage.hpp"
#include "gauge/measure/full_matrix_field.hpp"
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

/// Puts each link of a batch in its place in the field.
template <class M>
struct StoreBatch {
  Layout layout;
  LinkView<M> field;
  const M* links;
  const std::int64_t* indices;

  LOCKSTEP_HD void operator()(std::int64_t i) const {
    field.store(layout.site(site_of_link(layout, indices[i])),
                static_cast<int>(indices[i] % kDirections), links[i]);
  }
};

template <class Launcher, int N>
class ObservablesEngine final : public FullMatrixField {
 public:
  ObservablesEngine(const comm::Context& context, const comm::Decomposition& lattice)
      : context_(&context),
        lattice_(lattice),
        field_(context.device(),
               Box(lattice.layout(kRectangleReach.depth), Geometry()).with_outside()),
        indices_(context.device(),
                 std::min(exec::volume(lattice.extent()) * kDirections, std::int64_t{kBatchLinks})),
        links_(context.device(), indices_.size()) {}

  void store(const LinkBatch& batch) override {
    exec::Device& device = context_->device();
    const std::size_t count = batch.indices.size();
    device.copy(links_.data(), batch.links.data(), count * sizeof(M), exec::Stream::compute);
    exec::upload(device, indices_.span().first(count), batch.indices.data());
    Launcher{&device}.for_each(
        std::ssize(batch.indices),
        StoreBatch<M>{field_.layout(), field_.view(), links_.data(), indices_.data()});
  }

  Observables measure(const Theory& theory) override;

 private:
  using M = Matrix<double, N>;
  using Field = comm::Field<M, kDirections>;

  const comm::Context* context_;
  comm::Decomposition lattice_;
  Field field_;
  exec::Buffer<std::int64_t> indices_;  ///< The device's copy of the latest batch.
  exec::Buffer<M> links_;
};

template <class Launcher, int N>
Observables ObservablesEngine<Launcher, N>::measure(const Theory& theory) {
  const comm::Context& context = *context_;
  const Launcher launcher{&context.device()};
  const Layout layout = lattice_.layout(kRectangleReach.depth);
  comm::Halo halo(context, lattice_, kRectangleReach, Field::kFormat);
  halo.exchange(field_.data());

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
  const Links<M> u{field_.view()};
  const Geometry& geometry = theory.geometry;
  const Box box(layout, theory);
  const bool has_weights = box.slices.has_ends();
  if (box.slices.last == End::fixed) {
    const AbelianField ends{end_angles(theory.group, geometry), layout.global};
    launch_sites(launcher, {.extent = {1, 1, 1, 1}},
                 SetAbelianLinks<M>{box, field_.view(), ends, 0}, exec::Stream::compute);
  }
  // Loops still reach a fixed last end, but no slice counts as an end that gives them factors.
  Box unweighted = box;
  unweighted.slices = {layout.global[kTime]};
  unweighted.slices.last = box.slices.last;
  sum_sites(launcher, sums, kSpatial, layout.owned(), PlaquetteTerms<Links<M>>{unweighted, u});
  if (has_weights) {
    sum_sites(launcher, sums, kWeighted, layout.owned(), PlaquetteTerms<Links<M>>{box, u});
  }
  sum_sites(launcher, sums, kRectangle, layout.owned(), RectangleTerms<Links<M>>{unweighted, u});
  sum_sites(launcher, sums, kTrace, layout.owned(), LinkTraceTerms<M>{layout, u});

  const std::vector<double> totals = sums.take();
  const auto sites = static_cast<double>(exec::volume(layout.global));
  const int planes = spatial_planes(geometry) + temporal_planes(geometry);
  const double plaquettes = totals[kSpatial] + totals[kTemporal];
  const double weighted = has_weights ? totals[kWeighted] + totals[kWeightedTemporal] +
                                            N * fixed_plaquette_count(theory)
                                      : plaquettes;
  return {.plaquette = plaquettes / (N * (sites * planes)),
          .plaquette_spatial = totals[kSpatial] / (N * sites * spatial_planes(geometry)),
          .plaquette_temporal = totals[kTemporal] / (N * sites * temporal_planes(geometry)),
          .rectangle = totals[kRectangle] / (N * sites * 2 * planes),
          .link_trace = totals[kTrace] / (N * sites * geometry.dimensions),
          .polyakov = box.slices.last == End::fixed
                          ? 0
                          : PolyakovLoop<Launcher, M>(context, lattice_).mean(layout, u),
          .plaquette_weighted = weighted / (N * plaquette_count(theory))};
}

template <class Launcher, class G>
std::unique_ptr<FullMatrixField> FullMatrixFactory<Launcher, G>::create(
    const comm::Context& context, const comm::Decomposition& lattice) {
  return std::make_unique<ObservablesEngine<Launcher, G::kColours>>(context, lattice);
}

}  // namespace lockstep::gauge
