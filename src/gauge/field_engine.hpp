/// `GaugeField` for one back end, group and precision, with what the engines built on it share.
#pragma once

#include <utility>
#include <vector>

#include "gauge/counts.hpp"
#include "gauge/host_links.hpp"
#include "gauge/loop_kernels.hpp"
#include "gauge/motion_kernels.hpp"
#include "gauge/polyakov.hpp"
#include "gauge/start_kernels.hpp"
#include "gauge/storage.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/trace.hpp"
#include "lockstep/gauge/dynamics.hpp"

namespace lockstep::gauge {

/// Between calls of the public interface, the current field has a whole halo.
template <class Launcher, class G>
class FieldEngine : public virtual GaugeField {
 public:
  void randomise(std::uint64_t seed) final { start(seed, true); }

  void set_links(const Configuration& configuration, Unitarity unitarity) final {
    require_match(theory_of(configuration),
                  configuration.lattice.grid() == lattice_.grid() &&
                      configuration.links.size() == link_count() * kMatrixReals);
    field(0).upload([&](std::int64_t index) {
      const Wide u = Wide::from_matrix(link_at<G::kColours>(configuration.links, index));
      return has_link(box_, index)
                 ? G::unpack((unitarity == Unitarity::restored ? reunitarise(u) : u).pack()).pack()
                 : typename G::Stored{};
    });
    finish_setting_links();
  }

  void copy_links(const DeviceLinks& other) final {
    require_match(other.theory,
                  other.layout.origin == box_.origin && other.layout.extent == box_.extent);
    const auto copy = [&]<class Held>() {
      each_site(
          CopyLinks<G, Held>{box_, field(0).view(), other.layout, {LinkView<Held>(other.data)}});
    };
    if (other.precision == Precision::fp32) {
      copy.template operator()<typename G::Narrow>();
    } else {
      copy.template operator()<Wide>();
    }
    finish_setting_links();
  }

  [[nodiscard]] Configuration links() const final {
    Configuration result{theory_.group,
                         lattice_,
                         exec::host_vector<double>(*launcher_.device, link_count() * kMatrixReals),
                         {},
                         theory_.geometry};
    fields_[current_].download([&](std::int64_t index, const typename G::Stored& stored) {
      if (has_link(box_, index)) {
        set_link(result.links, index, to_matrix(Wide::unpack(stored)));
      }
    });
    return result;
  }

  [[nodiscard]] DeviceLinks on_device() const final {
    return {fields_[current_].data(), static_cast<const Layout&>(box_),
            std::is_same_v<G, Wide> ? Precision::fp64 : Precision::fp32, theory_};
  }

  double plaquette() final { return plaquette_and_totals().first; }
  std::complex<double> polyakov() final { return polyakov_.mean(box_, wide_links()); }

 protected:
  using Wide = typename G::Wide;
  using WideLinks = Links<Wide, G>;
  using LinkField = comm::Field<typename G::Stored, kDirections>;

  /// The plaquettes take the accumulators before it, and two more follow.
  static constexpr int kFreeSlot = 2;

  FieldEngine(const comm::Context& context, const Theory& theory,
              const comm::Decomposition& lattice, const Storage& storage)
      : launcher_{&context.device()},
        theory_(theory),
        lattice_(lattice),
        box_(lattice.layout(storage.reach.depth), theory.geometry),
        halo_(context, lattice, storage.reach, LinkField::kFormat),
        sums_(context, kFreeSlot + 2),
        polyakov_(context, lattice) {
    for (int i = 0; i < storage.link_fields; ++i) {
      fields_.emplace_back(context.device(), box_);
    }
    start(0, false);
  }

  [[nodiscard]] const Launcher& launcher() const { return launcher_; }
  [[nodiscard]] const Theory& theory() const { return theory_; }
  [[nodiscard]] const Box& box() const { return box_; }
  [[nodiscard]] std::size_t link_count() const { return exec::volume(box_.extent) * kDirections; }
  comm::Halo& halo() { return halo_; }

  /// Counted from the current one.
  LinkField& field(int number) { return fields_[(current_ + number) % fields_.size()]; }
  WideLinks wide_links() { return {field(0).view()}; }

  /// With three fields, leaps then leave the current one for `go_back`.
  void keep() { kept_ = current_; }
  void go_back() { current_ = kept_; }

  template <class Kernel>
  void each_site(const Kernel& kernel) {
    launcher_.for_each_site(box_.owned(), kernel);
  }

  /// Runs a kernel that writes `written`, and sends the new values on.
  template <class Kernel>
  void sweep_over(const LinkField& written, const Kernel& kernel, int part = 0) {
    halo_.sweep(
        written.data(),
        [&](const exec::Region& region, exec::Stream stream) {
          launcher_.for_each_site(region, kernel, stream);
        },
        part);
  }

  template <class Kernel>
  void add(int slot, const Kernel& kernel) {
    add_sites(launcher_, sums_, slot, box_.owned(), kernel);
  }

  /// The mean plaquette, and every accumulator.
  std::pair<double, std::vector<double>> plaquette_and_totals() {
    add(0, PlaquetteTerms<WideLinks>{box_, wide_links()});
    std::vector<double> totals = sums_.take();
    return {(totals[0] + totals[1]) / (G::kColours * plaquette_count(theory_)), std::move(totals)};
  }

  /// Calls `work.operator()<Kind>()` with the quickest kind that serves the box. The CPU keeps
  /// to one kind, so that it compiles each kernel once.
  template <class Work>
  static void with_planes(const Box& box, const Work& work) {
    if constexpr (!std::is_base_of_v<exec::OpenMp, Launcher>) {
      if (box.is_regular()) {
        work.template operator()<Planes::regular>();
        return;
      }
    }
    work.template operator()<Planes::any>();
  }

  /// After a drift the next field is the current one, and its halo is under way.
  template <Planes Kind = Planes::any, class Action>
  void leap(const Box& box, const Action& action, const Stride<G>& stride) {
    const int count = static_cast<int>(fields_.size());
    const int next = count == 3 && (current_ + 1) % count == kept_ ? 2 : 1;
    const Leap<G, Action, Kind> kernel{box, action, {field(0).view()}, field(next).view(), stride};
    if (stride.drift != 0) {
      sweep_over(field(next), kernel);
      current_ = (current_ + next) % count;
    } else {
      halo_.finish();
      each_site(kernel);
    }
  }

  void wilson_leap(const Box& box, const Stride<G>& stride) {
    with_planes(box, [&]<Planes Kind>() { leap<Kind>(box, WilsonAction{}, stride); });
  }

  void leap_under(double c0, const Stride<G>& stride) {
    using Real = typename G::Real;
    if (c0 == kWilson) {
      wilson_leap(box_, stride);
    } else {
      const double c1 = Theory{.c0 = c0}.c1();
      leap(box_, ImprovedAction<Real>{static_cast<Real>(c1), static_cast<Real>(c0 / c1)}, stride);
    }
  }

 private:
  static constexpr int kMatrixReals = 2 * G::kColours * G::kColours;

  void require_match(const Theory& other, bool has_same_box) const {
    if (!has_same_box || !same_lattice(other, theory_)) {
      throw InputError(
          "the links have another group, lattice or grid than the field that is to take them");
    }
  }

  void start(std::uint64_t seed, bool hot) {
    each_site(StartLinks<G>{box_, field(0).view(), {seed, "gauge.start"}, hot});
    finish_setting_links();
  }

  void finish_setting_links() {
    halo_.exchange(field(0).data());
    keep();
  }

  Launcher launcher_;
  Theory theory_;
  comm::Decomposition lattice_;
  Box box_;
  std::vector<LinkField> fields_;
  int current_ = 0;
  int kept_ = 0;
  comm::Halo halo_;
  reduce::Sums sums_;
  PolyakovLoop<Launcher, Wide> polyakov_;
};

}  // namespace lockstep::gauge
