/// `GaugeField` for one back end, group and precision: the base of every engine.
///
/// The members that launch its own kernels are in field_engine_impl.hpp, so that one source for
/// each group compiles those kernels.
#pragma once

#include <complex>
#include <memory>
#include <vector>

#include "comm/direct/direct_halo.hpp"
#include "gauge/lattice/planes.hpp"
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
  double action_derivative() final;

  /// The sum of Re tr P over the plaquettes, each with its factor in the action.
  double plaquette_traces();

  [[nodiscard]] const LatticeSetup& setup() const { return setup_; }
  [[nodiscard]] const Theory& theory() const { return setup_.theory; }
  [[nodiscard]] const Launcher& launcher() const { return launcher_; }
  [[nodiscard]] const Box& box() const { return box_; }
  /// The number of links that this rank owns, including those that are stored as zero.
  [[nodiscard]] std::size_t link_count() const { return exec::volume(box_.extent) * kDirections; }
  comm::DirectHalo& halo() { return halo_; }

  /// The field that is `offset` places after the current one in the ring.
  LinkField& field(int offset) { return fields_[(current_ + offset) % fields_.size()]; }
  DoubleLinks double_links() { return {field(0).view()}; }

  /// Marks the current field for `restore_links`. With three fields, no drift overwrites it.
  void save_links() { saved_ = current_; }
  void restore_links() { current_ = saved_; }

  /// The field that the next drift writes.
  LinkField& drift_target() { return field(drift_offset()); }

  /// Runs a kernel that drifts the links of `box` into `drift_target`, and makes that field the
  /// current one. Its halo is then under way: another sweep may follow at once, but other work
  /// needs `halo().finish()`.
  template <class Kernel>
  void drift_into_target(const Kernel& kernel, const Box& box, typename G::Real time,
                         bool reunitarises) {
    sweep_links(drift_target(), kernel, halo_drift(box, time, reunitarises), 0);
    current_ = (current_ + drift_offset()) % static_cast<int>(fields_.size());
  }

  /// Runs a kernel that updates one part of the current links. Their halo is then under way.
  template <class Kernel>
  void update_in_place(const Kernel& kernel, int part) {
    sweep_links(field(0), kernel, {}, part);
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

  /// Runs a kernel that has a member `routes`, and stores each link's copies through it.
  template <class Kernel>
  void sweep_links(const LinkField& written, Kernel kernel, const comm::DirectHalo::Apply& apply,
                   int part) {
    const auto write = [&](const exec::Region& region, exec::Stream stream,
                           const comm::Routes& routes) {
      kernel.routes = routes;
      launch_sites(launcher_, region, kernel, stream);
    };
    halo_.sweep(written.data(), write, apply, part);
  }

  comm::DirectHalo::Apply halo_drift(const Box& box, typename G::Real time, bool reunitarises);
  [[nodiscard]] std::vector<LinkField> make_fields() const;
  [[nodiscard]] std::vector<void*> field_addresses() const;
  void require_same_lattice(const Theory& other, bool has_same_box) const;
  void initialise(std::uint64_t seed, bool hot);
  void set_abelian_links(const LinkField& links, int slices);
  void sum_plaquettes(const Box& box);
  void finish_setting_links();

  LatticeSetup setup_;
  Launcher launcher_;
  Box box_;
  std::vector<LinkField> fields_;
  int current_ = 0;
  int saved_ = 0;
  comm::DirectHalo halo_;
  reduce::Sums sums_;
  std::unique_ptr<PolyakovLoop<Launcher, Double>> polyakov_;
};

/// The kinds of kernel that are compiled for different loops over planes.
enum class Stencil : std::uint8_t { plaquettes, rectangles, measurement };

/// Calls `work.operator()<Loop>()` with the fastest loop over planes that is right for the box, of
/// those that are worth their time to compile. On the CPU, the general loop costs more only with
/// rectangles.
template <class Launcher, class G, Stencil Kind, class Work>
void with_plane_loop([[maybe_unused]] const Box& box, const Work& work) {
  constexpr bool kIsGpu = !std::is_same_v<Launcher, exec::OpenMp>;
  constexpr bool kUnrolls = kIsGpu && Kind == Stencil::plaquettes && G::kColours <= 3;
  constexpr bool kIsDouble = std::is_same_v<typename G::Real, double>;
  constexpr bool kHasRegularLoop = (G::kColours == 3 && (kIsGpu || Kind == Stencil::rectangles)) ||
                                   (kIsGpu && Kind == Stencil::plaquettes && kIsDouble);
  if constexpr (kUnrolls || kHasRegularLoop) {
    if (box.is_regular()) {
      work.template operator()<kUnrolls ? PlaneLoop::unrolled : PlaneLoop::regular>();
      return;
    }
  }
  work.template operator()<(kUnrolls && G::kColours > 1) ? PlaneLoop::mixed : PlaneLoop::general>();
}

}  // namespace lockstep::gauge
