/// The gradient flow (Luscher, arXiv:1006.4518), in double precision, and the scales that it sets.
#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "lockstep/gauge/field.hpp"
#include "lockstep/io/parameters.hpp"
#include "lockstep/stats/estimate.hpp"

namespace lockstep::gauge {

/// The lattice action, or kernel, whose gradient drives the flow.
enum class FlowKernel : std::uint8_t { wilson, symanzik, zeuthen };

/// `parameters_of` gives each member's meaning and range. Times are in lattice units, t / a^2.
struct FlowSettings {
  static constexpr double kDefaultStep = 0.02;

  io::Setting<FlowKernel> kernel = io::Default(FlowKernel::wilson);
  io::Setting<double> step = io::Default(kDefaultStep);
  io::Setting<double> tolerance = io::Default(0);
  std::optional<double> interval;
  std::optional<double> until;
  /// If it is left out, the commands take `default_reference` of their group.
  io::Setting<double> reference = io::Default(0.3);
  io::Setting<std::optional<std::uint64_t>> margin;
  io::Setting<double> c = io::Default(0.3);
};

/// The value of t^2 E that defines t0. It is 0.3 up to SU(3), and beyond grows as (N^2 - 1) / N, as
/// t^2 E does at a fixed 't Hooft coupling (Ce et al., arXiv:1607.05939).
double default_reference(Group group);

/// The flow's parameters, with `prefix` before each name.
io::Parameters parameters_of(FlowSettings& settings, const std::string& prefix = {});

/// One time slice's mean energy density, from plaquettes and from the clover, and its sum of the
/// topological charge density.
struct FlowSlice {
  double plaquette_energy = 0;
  double energy = 0;
  double charge = 0;  ///< It is NaN in three dimensions, and in two unless the group is U(1).
};

/// A gauge field that evolves by the gradient flow. Every rank makes every call.
class Flow : public virtual GaugeField {
 public:
  /// The theory's action doesn't matter. Throws an `InputError`, before allocating, if the lattice
  /// doesn't fit.
  static std::unique_ptr<Flow> create(const comm::Context& context, const Theory& theory,
                                      const FlowSettings& settings, const comm::Split& split = {});

  /// Queues third-order Runge-Kutta steps of one size.
  virtual void advance(double size, std::int64_t steps) = 0;
  /// Takes one step if its estimated error is within the settings' tolerance, which must be
  /// positive, and returns that error.
  virtual double try_step(double size) = 0;

  /// Measures every time slice of the whole lattice, with the same result on every rank. A fixed
  /// last end counts as one more slice.
  virtual std::vector<FlowSlice> slices() = 0;
};

/// The flow's means over configurations. One configuration gives no errors.
struct FlowResult {
  using Curve = std::vector<stats::Estimate>;

  FlowSettings settings;  ///< The settings, with every default resolved.
  std::uint64_t configurations = 0;
  std::uint64_t streams = 0;  ///< The independent chains that they come from.
  std::vector<double> t;

  /// These curves have a value at each t. `bulk_energy` leaves out the margins, and
  /// `susceptibility` is <Q^2> / V.
  Curve plaquette, plaquette_energy, energy, bulk_energy, charge, susceptibility;
  /// These are indexed by the flow time and then by the time slice.
  std::vector<Curve> plaquette_energy_slices, energy_slices, charge_slices;
  /// Each configuration's topological charge at the last t.
  std::vector<double> charges;
  /// Whether Q changed its sector too seldom for its distribution to be known. If so, `charge` has
  /// no error and no autocorrelation time, and `susceptibility` is NaN.
  bool is_frozen = false;

  /// The scales: t^2 E first rises through the reference at t = t0, and t d/dt (t^2 E) at t = w0^2.
  /// A scale is NaN if the flow never reaches it. The first pair uses the clover's E, and the
  /// second the plaquette's.
  stats::Estimate t0, w0;
  stats::Estimate t0_plaquette, w0_plaquette;

  /// The finite-volume coupling t^2 E(t) / `coupling_norm`, at the flow time `coupling_time`, where
  /// sqrt(8 t) = c L. The norm is the lattice's own t^2 E(t) / g0^2 at tree level. All three are
  /// NaN unless a twist, or a fixed end with a zero background, removes the gauge field's zero
  /// modes.
  stats::Estimate coupling;
  double coupling_norm = std::numeric_limits<double>::quiet_NaN();
  double coupling_time = std::numeric_limits<double>::quiet_NaN();

  /// The digest of every measurement, including the discarded ones.
  reduce::Digest digest;
};

}  // namespace lockstep::gauge
