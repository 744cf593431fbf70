/// Wilson loops, in double precision, with Creutz ratios, the static potential, and the Polyakov
/// loop's moments and correlators.
#pragma once

#include <array>
#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "lockstep/gauge/field.hpp"
#include "lockstep/io/parameters.hpp"
#include "lockstep/stats/estimate.hpp"

namespace lockstep::gauge {

/// The planes in which the R x T loops are measured.
enum class LoopPlanes : std::uint8_t {
  all,       ///< Every plane, with both assignments of R and T.
  temporal,  ///< R lies in space, and T in time.
  spatial
};

/// `parameters_of` gives each member's meaning and range.
struct LoopSettings {
  std::optional<std::uint64_t> r_max;
  std::optional<std::uint64_t> t_max;
  io::Setting<LoopPlanes> planes = io::Default(LoopPlanes::all);
  io::Setting<int> stout_steps = io::Default(0);
  io::Setting<double> stout_rho = io::Default(0.1);
  io::Setting<bool> stout_in_space = io::Default(false);

  io::Setting<bool> potential = io::Default(true);
  std::optional<std::uint64_t> potential_steps;
  std::optional<std::uint64_t> plateau_from;
  std::optional<double> fit_from;

  io::Setting<int> multilevel = io::Default(0);
  std::optional<std::uint64_t> slab;
};

/// The loops' parameters, with `prefix` before each name.
io::Parameters parameters_of(LoopSettings& settings, const std::string& prefix = {});

/// A gauge field that can be smeared and measured. Every rank makes every call.
class WilsonLoops : public virtual GaugeField {
 public:
  /// The theory's action doesn't matter. Throws an `InputError`, before allocating, if the loops
  /// don't fit the lattice, or the lattice the memory.
  static std::unique_ptr<WilsonLoops> create(const comm::Context& context, const Theory& theory,
                                             const LoopSettings& settings,
                                             const comm::Split& split = {});

  /// Smears the links, and returns the mean Re tr / N of the R x T loops, from 1 x 1, with T
  /// fastest.
  virtual std::vector<double> smear_and_measure() = 0;
};

/// The static potential at one separation, in lattice units.
struct PotentialPoint {
  std::array<int, 3> separation{};  ///< The mean is over all of its rotations and reflections.
  double r = 0;
  std::vector<stats::Estimate> effective;  ///< ln [W(T) / W(T + 1)], from T = 1.
  /// The weighted mean of those from T = `from` to T = `to`. It is NaN if none is defined.
  stats::Estimate potential;
  int from = 0;
  int to = -1;
};

/// The potential, and its fit to the Cornell form V = offset + string_tension r - coulomb / r. Too
/// few separations leave the fit NaN.
struct StaticPotential {
  std::vector<PotentialPoint> points;  ///< In the order of r.
  stats::Estimate offset, string_tension, coulomb;
  /// The coefficient l of the term -l ([1 / r] - 1 / r) that the fit also has, where [1 / r] is the
  /// lattice's Coulomb potential.
  stats::Estimate lattice_term;
  stats::Estimate r0;  ///< Sommer's scale, at which r^2 dV/dr = 1.65.
  /// The range of r in the fit, and its uncorrelated chi^2 for each degree of freedom.
  double fit_from = std::numeric_limits<double>::quiet_NaN();
  double fit_to = std::numeric_limits<double>::quiet_NaN();
  double reduced_chi2 = std::numeric_limits<double>::quiet_NaN();
};

/// The loops' means over configurations. One configuration gives no errors.
struct LoopResult {
  LoopSettings settings;  ///< The settings, with every default resolved.
  std::uint64_t configurations = 0;
  std::uint64_t streams = 0;  ///< The independent chains that they come from.
  /// Both are indexed by [R - 1][T - 1]. The Creutz ratio is -ln [W(R, T) W(R - 1, T - 1) / W(R -
  /// 1, T) W(R, T - 1)], where a loop with a side of 0 is 1. It is NaN unless those four loops are
  /// positive.
  std::vector<std::vector<stats::Estimate>> loops, creutz_ratios;
  /// The digest of every measurement, including the discarded ones.
  reduce::Digest digest;
  std::optional<StaticPotential> potential;
  /// By the multilevel method, <conj(P(x)) P(x + R)> along the axes, from R = 1, where P is the
  /// Polyakov loop's trace over N; and minus its logarithm over the extent in time.
  std::vector<stats::Estimate> polyakov_correlator, polyakov_potential;
};

/// The moments of P, which is a configuration's mean Polyakov loop.
struct PolyakovResult {
  stats::Estimate modulus;         ///< <|P|>
  stats::Estimate susceptibility;  ///< <|P|^2> - <|P|>^2, times the sites of a time slice.
};

}  // namespace lockstep::gauge
