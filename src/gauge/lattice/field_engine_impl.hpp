/// The members of `FieldEngine` that set, copy and measure the links.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <memory>

#include "gauge/action/boundary_terms.hpp"
#include "gauge/action/drift.hpp"
#include "gauge/action/loop_sums.hpp"
#include "gauge/lattice/counts.hpp"
#include "gauge/lattice/field_engine.hpp"
#include "gauge/lattice/host_links.hpp"
#include "gauge/lattice/start_kernels.hpp"
#include "gauge/measure/polyakov.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {

template <class Launcher, class G>
FieldEngine<Launcher, G>::FieldEngine(const LatticeSetup& setup)
    : setup_(setup),
      launcher_{&setup.context->device()},
      box_(setup.lattice.layout(setup.storage.reach.depth), setup.theory),
      fields_(make_fields()),
      halo_(*setup.context, setup.lattice, setup.storage.reach, halo_formats<G>(setup.storage),
            field_addresses()),
      sums_(*setup.context, kSums),
      polyakov_(std::make_unique<PolyakovLoop<Launcher, Double>>(*setup.context, setup.lattice)) {
  box_.frozen_every = setup.frozen_every;
  initialise(0, false);
}

template <class Launcher, class G>
FieldEngine<Launcher, G>::~FieldEngine() = default;

template <class Launcher, class G>
auto FieldEngine<Launcher, G>::make_fields() const -> std::vector<LinkField> {
  std::vector<LinkField> fields;
  fields.reserve(setup_.storage.link_fields);
  for (int i = 0; i < setup_.storage.link_fields; ++i) {
    fields.emplace_back(*launcher_.device, box_.with_outside());
  }
  return fields;
}

template <class Launcher, class G>
std::vector<void*> FieldEngine<Launcher, G>::field_addresses() const {
  std::vector<void*> addresses(fields_.size());
  std::ranges::transform(fields_, addresses.begin(), &LinkField::data);
  return addresses;
}

template <class Launcher, class G>
comm::DirectHalo::Apply FieldEngine<Launcher, G>::halo_drift(const Box& box, typename G::Real time,
                                                             bool reunitarises) {
  if constexpr (G::kColours < kMinWarpColours) {
    const DriftHalo<G> drift{box, {field(0).view()}, drift_target().view(), time, reunitarises};
    return [launcher = launcher_, drift](const comm::Arrivals& arrivals, exec::Stream stream) {
      DriftHalo<G> kernel = drift;
      kernel.arrivals = arrivals;
      launcher.for_each(arrivals.count, kernel, stream);
    };
  }
  return {};
}

template <class Launcher, class G>
void FieldEngine<Launcher, G>::randomise(std::uint64_t seed) {
  initialise(seed, true);
}

template <class Launcher, class G>
void FieldEngine<Launcher, G>::set_links(const Configuration& configuration, Unitarity unitarity) {
  require_same_lattice(theory_of(configuration),
                       configuration.lattice.grid() == setup_.lattice.grid() &&
                           configuration.lattice.cell() == setup_.lattice.cell() &&
                           configuration.links.size() == link_count() * kMatrixReals<G::kColours>);
  field(0).upload([&](std::int64_t index) {
    const Double u = Double::from_matrix(link_at<G::kColours>(configuration.links, index));
    return has_link(box_, index)
               ? G::unpack((unitarity == Unitarity::restored ? reunitarise(u) : u).pack()).pack()
               : typename G::Stored{};
  });
  finish_setting_links();
}

template <class Launcher, class G>
void FieldEngine<Launcher, G>::copy_links(const DeviceLinks& other) {
  require_same_lattice(other.theory,
                       other.layout.origin == box_.origin && other.layout.extent == box_.extent);
  const auto copy = [&]<class Source>() {
    for_each_site(
        CopyLinks<G, Source>{box_, field(0).view(), other.layout, {LinkView<Source>(other.data)}});
  };
  if (other.precision == Precision::fp32) {
    copy.template operator()<typename G::Single>();
  } else {
    copy.template operator()<Double>();
  }
  finish_setting_links();
}

template <class Launcher, class G>
Configuration FieldEngine<Launcher, G>::links() const {
  Configuration result{.group = theory().group,
                       .lattice = setup_.lattice,
                       .links = exec::host_vector<double>(*launcher_.device,
                                                          link_count() * kMatrixReals<G::kColours>),
                       .geometry = theory().geometry};
  fields_[current_].download([&](std::int64_t index, const typename G::Stored& stored) {
    if (has_link(box_, index)) {
      set_link(result.links, index, to_matrix(Double::unpack(stored)));
    }
  });
  if (!std::is_same_v<G, Double> && box_.slices.first == End::fixed && box_.origin[kTime] == 0) {
    // openQCD insists on fixed links that are right to double precision.
    const AbelianField ends{end_angles(theory().group, theory().geometry), box_.global};
    for (std::size_t index = 0; index < link_count() / box_.extent[kTime]; ++index) {
      if (const auto mu = static_cast<int>(index % kDirections); mu != kTime && box_.has_axis(mu)) {
        set_link(result.links, index, to_matrix(Double::unpack(ends.link<Double>(0, mu))));
      }
    }
  }
  return result;
}

template <class Launcher, class G>
DeviceLinks FieldEngine<Launcher, G>::on_device() const {
  return {fields_[current_].data(), static_cast<const Layout&>(box_),
          std::is_same_v<G, Double> ? Precision::fp64 : Precision::fp32, theory()};
}

template <class Launcher, class G>
double FieldEngine<Launcher, G>::plaquette() {
  begin_plaquette();
  return finish_plaquette().plaquette;
}

template <class Launcher, class G>
std::complex<double> FieldEngine<Launcher, G>::polyakov() {
  begin_polyakov();
  return finish_polyakov();
}

template <class Launcher, class G>
void FieldEngine<Launcher, G>::begin_polyakov() {
  polyakov_->begin(box_, double_links());
}

template <class Launcher, class G>
std::complex<double> FieldEngine<Launcher, G>::finish_polyakov() {
  return polyakov_->finish(box_);
}

template <class Launcher, class G>
void FieldEngine<Launcher, G>::begin_plaquette() {
  Box box = box_;
  box.cg = Theory().cg;
  sum_plaquettes(box);
  sums_.begin_take(kSums);
}

template <class Launcher, class G>
void FieldEngine<Launcher, G>::sum_plaquettes(const Box& box) {
  with_plane_loop<Launcher, G, Stencil::measurement>(box, [&]<PlaneLoop Loop>() {
    sum_sites(launcher_, sums_, kSpatialPlaquettes, box.owned(),
              PlaquetteTerms<DoubleLinks, Loop>{box, double_links()});
  });
}

template <class Launcher, class G>
double FieldEngine<Launcher, G>::plaquette_traces() {
  sum_plaquettes(box_);
  const std::vector<double> totals = sums_.take();
  return totals[kSpatialPlaquettes] + totals[kTemporalPlaquettes];
}

template <class Launcher, class G>
double FieldEngine<Launcher, G>::action_derivative() {
  if constexpr (G::kColours == 2 || G::kColours == 3) {
    if (has_sf_coupling(theory())) {
      const BoundaryTerms<DoubleLinks> terms{
          box_, double_links(), theory().c0, theory().c1(),
          end_angle_slopes(theory().group, theory().geometry.nu)};
      for (const int slice : {0, box_.global[kTime] - 1}) {
        exec::Region region{.extent = box_.extent, .first = slice - box_.origin[kTime]};
        region.extent[kTime] = 1;
        if (region.first >= 0 && region.first < box_.extent[kTime]) {
          sum_sites(launcher_, sums_, kOtherSum, region, terms);
        }
      }
      return theory().beta / G::kColours * sums_.take()[kOtherSum];
    }
  }
  return std::numeric_limits<double>::quiet_NaN();
}

template <class Launcher, class G>
auto FieldEngine<Launcher, G>::finish_plaquette() -> PlaquetteAndSum {
  std::array<double, kSums> totals{};
  sums_.finish_take(totals);
  const double traces = totals[kSpatialPlaquettes] + totals[kTemporalPlaquettes] +
                        G::kColours * fixed_plaquette_count(theory());
  return {.plaquette = traces / (G::kColours * plaquette_count(theory())),
          .sum = totals[kOtherSum]};
}

template <class Launcher, class G>
void FieldEngine<Launcher, G>::require_same_lattice(const Theory& other, bool has_same_box) const {
  if (!has_same_box || !same_lattice(other, theory())) {
    throw InputError(
        "the links have another group, lattice or grid than the field that is to take them");
  }
}

template <class Launcher, class G>
void FieldEngine<Launcher, G>::initialise(std::uint64_t seed, bool hot) {
  for_each_site(InitialiseLinks<G>{box_, field(0).view(), {seed, "gauge.start"}, hot});
  if (!hot && box_.slices.fixed_ends() > 0) {
    set_abelian_links(field(0), box_.global[kTime]);
  }
  finish_setting_links();
}

template <class Launcher, class G>
void FieldEngine<Launcher, G>::set_abelian_links(const LinkField& links, int slices) {
  if constexpr (G::kColours > 1) {
    AbelianField abelian{end_angles(theory().group, theory().geometry), box_.global};
    if (box_.slices.first == End::open) {
      abelian.angles[0] = abelian.angles[1];  // The action is then least for a constant field.
    }
    exec::Region region = box_.owned();
    region.extent[kTime] = std::clamp(slices - box_.origin[kTime], 1, box_.extent[kTime]);
    launch_sites(launcher_, region, SetAbelianLinks<G>{box_, links.view(), abelian, slices},
                 exec::Stream::compute);
  }
}

template <class Launcher, class G>
void FieldEngine<Launcher, G>::finish_setting_links() {
  if (box_.slices.fixed_ends() > 0) {
    for (const LinkField& links : fields_) {
      set_abelian_links(links, box_.slices.first == End::fixed ? 1 : 0);
    }
  }
  halo_.exchange(field(0).data());
  save_links();
}

}  // namespace lockstep::gauge
