/// The quarks that a Markov chain simulates: two flavours of one mass, a single flavour, or both.
#pragma once

#include <vector>

#include "lockstep/gauge/quarks.hpp"

namespace lockstep::gauge {

/// Two flavours weigh a gauge field by |det D|^2, and the single one by |det D| at its own kappa
/// and without a twisted mass. `parameters_of` gives each member's meaning and range.
struct SeaQuarks {
  QuarkAction action;
  io::Setting<double> kappa_strange = io::Default(0);
  /// The twisted masses by which the two flavours' determinant is split. 0 splits nothing.
  io::Setting<std::vector<double>> hasenbusch = io::Default(std::vector{0.03, 0.3});
  /// The interval of the single flavour's rational approximation.
  io::Setting<double> strange_min = io::Default(1e-6);
  io::Setting<double> strange_max = io::Default(25);
  io::Setting<int> gauge_steps = io::Default(0);
  io::Setting<double> force_tolerance = io::Default(1e-8);
  io::Setting<double> action_tolerance = io::Default(1e-11);
  QuarkSolverSettings solver;
  io::Setting<bool> check_reversibility = io::Default(true);

  /// Whether there is any flavour.
  [[nodiscard]] bool exist() const { return action.kappa > 0 || kappa_strange > 0; }
  [[nodiscard]] QuarkAction single_flavour() const {
    return {
        .kappa = *kappa_strange, .csw = action.csw, .boundary = action.boundary, .cf = action.cf};
  }
};

io::Parameters parameters_of(SeaQuarks& quarks);

}  // namespace lockstep::gauge
