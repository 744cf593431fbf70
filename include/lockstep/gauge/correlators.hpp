/// Meson correlators, their effective masses, and the masses from their plateaus.
#pragma once

#include <optional>
#include <vector>

#include "lockstep/gauge/quarks.hpp"
#include "lockstep/stats/estimate.hpp"

namespace lockstep::gauge {

enum class QuarkSource : std::uint8_t {
  point,
  wall,    ///< 1 on every site of the source's time slice. The gauge is left as it is.
  smeared  ///< The point, after gauge-covariant Gaussian smearing in space.
};

/// `parameters_of` gives each member's meaning and range.
struct CorrelatorSettings {
  QuarkAction action;
  /// The source's site. If it is empty, that is the origin, or on an open lattice 0,0,0,1.
  std::optional<comm::Coords> source;
  io::Setting<QuarkSource> source_type = io::Default(QuarkSource::point);
  io::Setting<double> smearing_width = io::Default(3);
  io::Setting<double> tolerance = io::Default(1e-10);
  QuarkSolverSettings solver;
  /// The first and last effective masses of each plateau. If they are empty, the data choose them.
  io::Setting<std::optional<std::uint64_t>> fit_from;
  io::Setting<std::optional<std::uint64_t>> fit_to;
};

io::Parameters parameters_of(CorrelatorSettings& settings);

/// A quantity at each time, counted from the source.
using TimeSeries = std::vector<stats::Estimate>;

/// An effective mass, and the constant that is fitted to it from time `from` to time `to`.
struct Plateau {
  TimeSeries effective;
  stats::Estimate mass;  ///< It is NaN, and the window empty, if no effective mass is defined.
  int from = 0;
  int to = -1;
};

/// The means over configurations. One configuration gives no errors.
///
/// The propagator S solves D S = source, for each spin and colour. Each correlator is a sum over a
/// time slice.
struct CorrelatorResult {
  CorrelatorSettings settings;  ///< The settings, with every default resolved.
  std::uint64_t configurations = 0;
  std::uint64_t streams = 0;  ///< The independent chains that they come from.
  TimeSeries pion;            ///< tr S adjoint(S)
  TimeSeries axial;           ///< -tr gamma_t S adjoint(S)
  /// tr G S adjoint(G) adjoint(S) with G = gamma_5 gamma_k, for each k, and the mean of the three.
  std::array<TimeSeries, 3> rho_along;
  TimeSeries rho;
  TimeSeries m_pcac;  ///< (axial(t + 1) - axial(t - 1)) / (4 pion(t))
  /// These come from the correlators folded about the middle of a periodic lattice.
  Plateau pion_mass, rho_mass, pcac_mass;
  /// The largest true residual, and the iterations of all solves, on every measured configuration.
  double residual = 0;
  std::uint64_t iterations = 0;
  /// The digest of every measurement, including the discarded ones.
  reduce::Digest digest;
};

}  // namespace lockstep::gauge
