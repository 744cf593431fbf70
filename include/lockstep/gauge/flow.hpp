/// The gradient flow (Luscher, arXiv:1006.4518), in double precision, and the scales that it sets.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "lockstep/gauge/field.hpp"
#include "lockstep/io/parameters.hpp"
#include "lockstep/stats/estimate.hpp"

namespace lockstep::gauge {

enum class FlowKernel : std::uint8_t { wilson, symanzik, zeuthen };

/// `parameters_of` gives each field's meaning and range. Times are in lattice units, t / a^2.
struct FlowSettings {
  static constexpr double kUsualStep = 0.02;

  io::Setting<FlowKernel> kernel = io::Default(FlowKernel::wilson);
  io::Setting<double> step = io::Default(kUsualStep);
  io::Setting<double> tolerance = io::Default(0);
  std::optional<double> interval;
  std::optional<double> until;
  io::Setting<double> reference = io::Default(0.3);
  io::Setting<std::optional<std::uint64_t>> margin;
};

/// Each name starts with `prefix`.
io::Parameters parameters_of(FlowSettings& settings, const std::string& prefix = {});

/// Of one time slice: the two energy densities' means, and the topological charge's sum.
struct FlowSlice {
  double plaquette_energy = 0;
  double energy = 0;
  double charge = 0;  ///< NaN in three dimensions, and in two unless the group is U(1).
};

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

  /// For the whole lattice, on every rank.
  virtual std::vector<FlowSlice> slices() = 0;
};

/// Means over configurations. One configuration gives no errors.
struct FlowResult {
  using Curve = std::vector<stats::Estimate>;

  FlowSettings settings;  ///< With every default resolved.
  std::uint64_t configurations = 0;
  std::vector<double> t;

  /// At each t. `bulk_energy` leaves out the margins, and `susceptibility` is <Q^2> / V.
  Curve plaquette, plaquette_energy, energy, bulk_energy, charge, susceptibility;
  /// At each t, for each time slice.
  std::vector<Curve> plaquette_energy_slices, energy_slices, charge_slices;
  /// Each configuration's, at the last t.
  std::vector<double> charges;
  /// Whether Q changed its sector too seldom for its distribution to be known. Then it has no error
  /// and no tau, and `susceptibility` is NaN.
  bool is_frozen = false;

  /// Where t^2 E, and t d/dt of it, first rise through the reference: t0 and w0^2. NaN if never.
  stats::Estimate t0, w0;
  stats::Estimate t0_plaquette, w0_plaquette;

  /// Of every measurement, the discarded ones included.
  reduce::Digest digest;
};

}  // namespace lockstep::gauge
