/// Describes meson correlators and their masses, as JSON and as tables.
#include <fmt/format.h>

#include <numeric>

#include "gauge/commands/reports.hpp"

namespace lockstep::gauge {
namespace {

/// A cell of an effective mass, which is empty past its last time.
std::string mass_cell(const Plateau& plateau, std::size_t t) {
  return t < plateau.effective.size() ? cell_of(plateau.effective[t]) : "";
}

std::string correlator_cell(const stats::Estimate& estimate) {
  return io::formatted("{:.6e}", estimate.mean) +
         (estimate.error > 0 ? fmt::format(" +- {:.1e}", estimate.error) : "");
}

io::Rows correlator_rows(const CorrelatorResult& result) {
  io::Rows rows{{"t", "pion", "rho", "m_pcac", "effective pion mass", "effective rho mass"}};
  for (std::size_t t = 0; t < result.pion.size(); ++t) {
    rows.push_back({std::to_string(t), correlator_cell(result.pion[t]),
                    correlator_cell(result.rho[t]), cell_of(result.m_pcac[t]),
                    mass_cell(result.pion_mass, t), mass_cell(result.rho_mass, t)});
  }
  return rows;
}

}  // namespace

io::Report correlator_report(const CorrelatorResult& result) {
  CorrelatorSettings settings = result.settings;
  const std::uint64_t count = result.configurations;
  const io::Parameters parameters = parameters_of(settings);
  const io::Json stored = io::stored_parameters(parameters);
  io::Report report =
      measurement_report("correlators",
                         fmt::format("{} source at {}", stored["source-type"].get<std::string>(),
                                     stored["source"].get<std::string>()),
                         parameters, {count, result.streams, result.digest});
  report.table.push_back({"quarks", describe_quarks(settings.action)});
  std::vector<int> times(result.pion.size());
  std::iota(times.begin(), times.end(), 0);
  report.json["t"] = times;
  for (const auto& [key, series] : {std::pair{"pion", &result.pion},
                                    {"axial", &result.axial},
                                    {"rho", &result.rho},
                                    {"rho_x", &result.rho_along.at(0)},
                                    {"rho_y", &result.rho_along.at(1)},
                                    {"rho_z", &result.rho_along.at(2)},
                                    {"m_pcac", &result.m_pcac}}) {
    add_series(report, key, *series, count);
  }
  for (const auto& [name, plateau] : {std::pair{std::string("pion"), &result.pion_mass},
                                      {"rho", &result.rho_mass},
                                      {"pcac", &result.pcac_mass}}) {
    const bool has_fit = plateau->from <= plateau->to;
    add_series(report, name + "_effective_mass", plateau->effective, count);
    report.json[name + "_mass"] = plateau->mass.mean;
    report.json[name + "_mass_error"] = plateau->mass.error;
    report.json[name + "_mass_window"] =
        has_fit ? io::Json{plateau->from, plateau->to} : io::Json();
    report.table.push_back(
        {name + " mass", has_fit ? fmt::format("{}, from t = {} to {}", cell_of(plateau->mass),
                                               plateau->from, plateau->to)
                                 : "-"});
  }
  report.add_rounded("residual", "largest residual", result.residual, "{:.2g}");
  report.add("iterations", result.iterations);
  report.grids = {correlator_rows(result)};
  return report;
}

std::string describe_quarks(const QuarkAction& action) {
  return fmt::format(
      "kappa {}, csw {}{}{}", *action.kappa, *action.csw,
      action.twisted_mass != 0 ? fmt::format(", twisted mass {}", *action.twisted_mass) : "",
      action.boundary == QuarkBoundary::periodic ? ", periodic in time" : "");
}

}  // namespace lockstep::gauge
