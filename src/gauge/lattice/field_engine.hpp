/// `GaugeField` for one back end, group and precision: the base of every engine.
///
/// The members that launch its own kernels are in field_engine_impl.hpp, so that one source for
/// each group compiles those kernels.
#pragma once

#include <complex>
#include <memory>
#include <vector>

#include "gauge/lattice/links.hpp"
#include "gauge/lattice/storage.hpp"
#include "gauge/simd/launch.hpp"
#include "lockstep/gauge/field.hpp"
#include "lockstep/reduce/sums.hpp"

namespace lockstep::gauge {

template <class Launcher, class M>
class PolyakovLoop;

/// Holds a ring of link fields, of which one is current. Between calls of the public interfaces,
/// the current field's halo is complete.
template <class Launcher, class G>
class FieldEngine : public virtual GaugeField {
 public:
  using Double = typename G::Double;
  /// The current links, read in double precision.
  using DoubleLinks = Links<Double, G>;
  using LinkField = comm::Field<typename G::Stored, kDirections>;
  using AlgebraField = comm::Field<typename G::Algebra, kDirections>;

  explicit FieldEngine(const LatticeSetup& setup);
  ~FieldEngine() override;

  void randomise(std::uint64_t seed) final;
  void set_links(const Configuration& configuration, Unitarity unitarity) final;
  void copy_links(const DeviceLinks& other) final;
  [[nodiscard]] Configuration links() const final;
  [[nodiscard]] DeviceLinks on_device() const final;
  double plaquette() final;
  std::complex<double> polyakov() final;

  [[nodiscard]] const LatticeSetup& setup() const { return setup_; }
  [[nodiscard]] const Theory& theory() const { return setup_.theory; }
  [[nodiscard]] const Launcher& launcher() const { return launcher_; }
  [[nodiscard]] const Box& box() const { return box_; }
  /// The number of links that this rank owns, including those that are stored as zero.
  [[nodiscard]] std::size_t link_count() const { return exec::volume(box_.extent) * kDirections; }
  comm::Halo& halo() { return halo_; }

  /// The field that is `offset` places after the current one in the ring.
  LinkField& field(int offset) { return fields_[(current_ + offset) % fields_.size()]; }
  DoubleLinks double_links() { return {field(0).view()}; }

  /// Marks the current field for `restore_links`. With three fields, no drift overwrites it.
  void save_links() { saved_ = current_; }
  void restore_links() { current_ = saved_; }

  /// The field that the next drift writes.
  LinkField& drift_target() { return field(drift_offset()); }

  /// Runs a kernel that writes `drift_target`, and makes that field the current one. Its halo is
  /// then under way: another sweep may follow at once, but other work needs `halo().finish()`.
  template <class Kernel>
  void sweep_into_target(const Kernel& kernel) {
    sweep_over(drift_target(), kernel);
    current_ = (current_ + drift_offset()) % static_cast<int>(fields_.size());
  }

  /// Runs a kernel that writes the field `written`, and overlaps it with that field's halo
  /// exchange. `part` is as in `comm::Halo::sweep`.
  template <class Kernel>
  void sweep_over(const LinkField& written, const Kernel& kernel, int part = 0) {
    halo_.sweep(
        written.data(),
        [&](const exec::Region& region, exec::Stream stream) {
          launch_sites(launcher_, region, kernel, stream);
        },
        part);
  }

  /// Runs a kernel on this rank's sites, with no halo exchange.
  template <class Kernel>
  void for_each_site(const Kernel& kernel) {
    launch_sites(launcher_, box_.owned(), kernel, exec::Stream::compute);
  }

 protected:
  struct PlaquetteAndSum {
    double plaquette;
    double sum;
  };

  /// Measures the mean plaquette and sums a kernel's one term, with a single wait for the device.
  template <class Kernel>
  PlaquetteAndSum plaquette_and_sum(const Kernel& kernel) {
    sum_sites(launcher_, sums_, kOtherSum, box_.owned(), kernel);
    begin_plaquette();
    return finish_plaquette();
  }

  /// Each measurement has two halves, of which the first only queues work on an unsplit lattice.
  void begin_plaquette();
  PlaquetteAndSum finish_plaquette();
  void begin_polyakov();
  std::complex<double> finish_polyakov();

 private:
  enum Sum : std::uint8_t { kSpatialPlaquettes, kTemporalPlaquettes, kOtherSum, kSums };

  [[nodiscard]] int drift_offset() const {
    return fields_.size() == 3 && (current_ + 1) % 3 == saved_ ? 2 : 1;
  }

  void require_same_lattice(const Theory& other, bool has_same_box) const;
  void initialise(std::uint64_t seed, bool hot);
  void finish_setting_links();

  LatticeSetup setup_;
  Launcher launcher_;
  Box box_;
  std::vector<LinkField> fields_;
  int current_ = 0;
  int saved_ = 0;
  comm::Halo halo_;
  reduce::Sums sums_;
  std::unique_ptr<PolyakovLoop<Launcher, Double>> polyakov_;
};

/// Calls `work.operator()<Loop>()` with the fastest loop over planes that is right for the box.
/// The CPU always takes the general loop, so that it compiles each kernel once.
template <class Launcher, class Work>
void with_plane_loop([[maybe_unused]] const Box& box, const Work& work) {
  if constexpr (!std::is_same_v<Launcher, exec::OpenMp>) {
    if (box.is_regular()) {
      work.template operator()<PlaneLoop::unrolled>();
      return;
    }
  }
  work.template operator()<PlaneLoop::general>();
}

}  // namespace lockstep::gauge
