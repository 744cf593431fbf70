/// Describes lattices, flows and loops as JSON and as tables.
#include "gauge/commands/reports.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "gauge/boundary/background.hpp"
#include "gauge/boundary/boundary_condition.hpp"

namespace lockstep::gauge {
namespace {

using stats::Estimate;

constexpr std::size_t kMaxFlowRows = 20;

io::Json member_of(const Estimate& estimate, double Estimate::* member) { return estimate.*member; }

template <class T>
io::Json member_of(const std::vector<T>& estimates, double Estimate::* member) {
  io::Json list = io::Json::array();
  for (const T& item : estimates) {
    list.push_back(member_of(item, member));
  }
  return list;
}

/// Adds `key` to the JSON, and `key_error` if there is more than one configuration.
template <class T>
void add_means(io::Report& report, const std::string& key, const T& estimates,
               std::uint64_t configurations) {
  report.json[key] = member_of(estimates, &Estimate::mean);
  if (configurations > 1) {
    report.json[key + "_error"] = member_of(estimates, &Estimate::error);
  }
}

/// Starts the report of a measurement, which its parameter `kind` describes.
template <class Result>
io::Report start_report(const Result& result, const std::string& name, const std::string& kind) {
  auto settings = result.settings;
  const io::Parameters parameters = parameters_of(settings);
  const auto word = io::stored_parameters(parameters)[kind].template get<std::string>();
  return measurement_report(name, word + ' ' + kind, parameters,
                            {result.configurations, result.streams, result.digest});
}

io::Rows flow_rows(const FlowResult& flow) {
  io::Rows rows{{"t", "plaquette", "t^2 E", "Q"}};
  const std::size_t last = flow.t.size() - 1;
  // The table shows every 1st, 2nd, 5th or 10th point, and so on.
  std::size_t stride = 1;
  for (int i = 0; last > stride * kMaxFlowRows; ++i) {
    stride = i % 3 == 1 ? stride / 2 * 5 : stride * 2;
  }
  for (std::size_t i = 0; i <= last; ++i) {
    if (i % stride == 0 || i == last) {
      rows.push_back({fmt::format("{:.6g}", flow.t[i]), cell_of(flow.plaquette[i]),
                      cell_of(flow.bulk_energy[i], flow.t[i] * flow.t[i]),
                      cell_of(flow.charge[i])});
    }
  }
  return rows;
}

io::Rows slice_rows(const FlowResult& flow) {
  io::Rows rows{{fmt::format("slice at t = {:.6g}", flow.t.back()), "plaquette E", "E", "Q"}};
  for (std::size_t i = 0; i < flow.energy_slices.back().size(); ++i) {
    rows.push_back({std::to_string(i), cell_of(flow.plaquette_energy_slices.back()[i]),
                    cell_of(flow.energy_slices.back()[i]), cell_of(flow.charge_slices.back()[i])});
  }
  return rows;
}

void add_potential(io::Report& report, const StaticPotential& potential, std::uint64_t count) {
  std::vector<Estimate> values;
  std::vector<std::vector<Estimate>> effective;
  io::Rows rows{{"separation", "r", "potential", "plateau in T"}};
  for (const PotentialPoint& point : potential.points) {
    report.json["potential_r"].push_back(point.r);
    report.json["potential_separations"].push_back(point.separation);
    report.json["potential_plateaus"].push_back({point.from, point.to});
    values.push_back(point.potential);
    effective.push_back(point.effective);
    rows.push_back(
        {fmt::format("{}", fmt::join(point.separation, ",")), fmt::format("{:.3f}", point.r),
         cell_of(point.potential),
         point.to < point.from ? "none" : fmt::format("{} to {}", point.from, point.to)});
  }
  add_means(report, "potential", values, count);
  add_means(report, "effective_potential", effective, count);
  for (const auto& [key, label, estimate] :
       {std::tuple{"r0", "r0", potential.r0},
        {"string_tension", "string tension", potential.string_tension},
        {"coulomb_coefficient", "Coulomb coefficient", potential.coulomb},
        {"potential_offset", "potential's offset", potential.offset}}) {
    add_means(report, key, estimate, count);
    report.table.push_back({label, cell_of(estimate)});
  }
  add_means(report, "lattice_coulomb_coefficient", potential.lattice_term, count);
  report.json["fit_range"] = {potential.fit_from, potential.fit_to};
  report.json["fit_reduced_chi2"] = potential.reduced_chi2;
  report.table.push_back(
      {"Cornell fit",
       std::isnan(potential.fit_from)
           ? "none, for want of three distances with a plateau"
           : fmt::format("r from {:.3g} to {:.3g}, chi^2/dof {}", potential.fit_from,
                         potential.fit_to, io::formatted("{:.2g}", potential.reduced_chi2))});
  report.grids.push_back(rows);
}

void add_polyakov_correlator(io::Report& report, const LoopResult& loops) {
  add_means(report, "polyakov_correlator", loops.polyakov_correlator, loops.configurations);
  add_means(report, "polyakov_potential", loops.polyakov_potential, loops.configurations);
  io::Rows& rows =
      report.grids.emplace_back(io::Rows{{"R", "Polyakov correlator", "its potential"}});
  for (std::size_t r = 0; r < loops.polyakov_correlator.size(); ++r) {
    const Estimate& value = loops.polyakov_correlator[r];
    rows.push_back({std::to_string(r + 1),
                    io::formatted("{:.5e}", value.mean) +
                        (value.error > 0 ? fmt::format(" +- {:.1e}", value.error) : ""),
                    cell_of(loops.polyakov_potential[r])});
  }
}

}  // namespace

std::string cell_of(const Estimate& estimate, double factor) {
  return estimate.error > 0 ? io::with_error(factor * estimate.mean, factor * estimate.error)
                            : io::formatted("{:.8g}", factor * estimate.mean);
}

io::Report measurement_report(const std::string& name, const std::string& description,
                              const io::Parameters& parameters, const Measured& measured) {
  const auto [configurations, streams, digest] = measured;
  io::Report report;
  report.json["configurations"] = configurations;
  report.json["streams"] = streams;
  report.json["parameters"] = io::stored_parameters(parameters);
  report.json["digest"] = digest.hex();
  report.table = {{name, fmt::format("{}, over {} configuration{}{}", description, configurations,
                                     configurations == 1 ? "" : "s",
                                     streams > 1 ? fmt::format(" of {} streams", streams) : "")},
                  {name + " digest", digest.hex()}};
  return report;
}

void add_series(io::Report& report, const std::string& key, const std::vector<Estimate>& series,
                std::uint64_t configurations) {
  add_means(report, key, series, configurations);
}

void add_lattice(io::Report& report, const Theory& theory) {
  const auto& size = theory.size;
  io::Json extents(std::vector(size.begin(), size.begin() + theory.geometry.dimensions - 1));
  extents.push_back(size.back());
  report.add("group", to_string(theory.group));
  report.add("size", extents);
  report.add("boundary", to_string(theory.geometry.boundary));
  if (theory.geometry.twist != Twist()) {
    report.add("twist", to_string(theory.geometry.twist));
  }
  if (boundary_of(theory.geometry).fixed_ends() > 0) {
    const int n = colours(theory.group);
    const EndAngles angles = end_angles(theory.group, theory.geometry);
    for (int end = 2 - boundary_of(theory.geometry).fixed_ends(); end < 2; ++end) {
      const std::vector phi(angles[end].begin(), angles[end].begin() + n);
      report.json[end == 0 ? "phi" : "phi_prime"] = phi;
      report.table.push_back(
          {end == 0 ? "phi" : "phi'", fmt::format("{:.6g}", fmt::join(phi, ", "))});
    }
  }
}

void add_agreement(io::Report& report, const std::string& key, const Estimate& estimate) {
  std::string name = key;
  std::ranges::replace(name, '_', ' ');
  report.add_rounded(key + "_agreement", "agreement on " + name, estimate.agreement, "{:.2g}");
}

void add_polyakov(io::Report& report, const PolyakovResult& polyakov) {
  report.add_estimate("polyakov_modulus", "|polyakov|", polyakov.modulus.mean,
                      polyakov.modulus.error);
  report.add_estimate("polyakov_susceptibility", "its susceptibility", polyakov.susceptibility.mean,
                      polyakov.susceptibility.error);
}

io::Report flow_report(const FlowResult& flow, bool with_slices) {
  io::Report report = start_report(flow, "flow", "kernel");
  const std::uint64_t count = flow.configurations;
  for (const auto& [key, scale] : {std::pair{"t0", flow.t0},
                                   {"w0", flow.w0},
                                   {"t0_plaquette", flow.t0_plaquette},
                                   {"w0_plaquette", flow.w0_plaquette}}) {
    add_means(report, key, scale, count);
    std::string label = key;
    std::ranges::replace(label, '_', ' ');
    report.table.push_back({label, cell_of(scale)});
  }
  add_means(report, "coupling", flow.coupling, count);
  report.json["coupling_t"] = flow.coupling_time;
  report.json["coupling_norm"] = flow.coupling_norm;
  if (!std::isnan(flow.coupling_norm)) {
    report.table.push_back(
        {"flow coupling",
         fmt::format("{}, at c = {}, t = {:.6g}, with the norm {:.6g}", cell_of(flow.coupling),
                     *flow.settings.c, flow.coupling_time, flow.coupling_norm)});
  }
  report.json["t"] = flow.t;
  add_means(report, "plaquette", flow.plaquette, count);
  add_means(report, "plaquette_energy", flow.plaquette_energy, count);
  add_means(report, "energy", flow.energy, count);
  add_means(report, "bulk_energy", flow.bulk_energy, count);
  add_means(report, "topological_charge", flow.charge, count);
  if (count > 1) {
    add_means(report, "topological_susceptibility", flow.susceptibility, count);
    report.table.push_back({"last <Q^2>/V", cell_of(flow.susceptibility.back()) +
                                                (flow.is_frozen ? " (Q is frozen)" : "")});
    report.json["topological_charges"] = flow.charges;
    report.add_estimate("t0_tau_int", "tau int of t0", flow.t0.tau, flow.t0.tau_error);
    report.add_estimate("topological_charge_tau_int", "tau int of Q", flow.charge.back().tau,
                        flow.charge.back().tau_error);
  }
  if (flow.streams > 1) {
    add_agreement(report, "t0", flow.t0);
    add_agreement(report, "topological_charge", flow.charge.back());
  }
  report.grids = {flow_rows(flow)};
  if (with_slices) {
    add_means(report, "plaquette_energy_slices", flow.plaquette_energy_slices, count);
    add_means(report, "energy_slices", flow.energy_slices, count);
    add_means(report, "topological_charge_slices", flow.charge_slices, count);
    report.grids.push_back(slice_rows(flow));
  }
  return report;
}

io::Report loop_report(const LoopResult& loops) {
  io::Report report = start_report(loops, "loops", "planes");
  const std::uint64_t count = loops.configurations;
  report.table.push_back({"stout steps", std::to_string(*loops.settings.stout_steps)});
  add_means(report, "wilson_loops", loops.loops, count);
  add_means(report, "creutz_ratios", loops.creutz_ratios, count);
  if (loops.streams > 1) {
    report.json["wilson_loops_agreement"] = member_of(loops.loops, &Estimate::agreement);
    report.table.push_back({"agreement on the largest loop",
                            io::formatted("{:.2g}", loops.loops.back().back().agreement)});
  }
  io::Rows& rows = report.grids.emplace_back(io::Rows{{"R", "T", "Wilson loop", "Creutz ratio"}});
  for (std::size_t r = 0; r < loops.loops.size(); ++r) {
    for (std::size_t t = 0; t < loops.loops[r].size(); ++t) {
      rows.push_back({std::to_string(r + 1), std::to_string(t + 1), cell_of(loops.loops[r][t]),
                      cell_of(loops.creutz_ratios[r][t])});
    }
  }
  if (loops.potential) {
    add_potential(report, *loops.potential, count);
  } else {
    report.json.update({{"potential", nullptr}, {"r0", nullptr}, {"string_tension", nullptr}});
  }
  if (!loops.polyakov_correlator.empty()) {
    add_polyakov_correlator(report, loops);
  }
  return report;
}

}  // namespace lockstep::gauge
