/// The command `gauge run`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "gauge/boundary/background.hpp"
#include "gauge/commands/commands.hpp"
#include "gauge/commands/reports.hpp"
#include "gauge/formats/arrays.hpp"
#include "gauge/run/averages.hpp"
#include "lockstep/gauge/replicas.hpp"
#include "lockstep/io/replica_set.hpp"

namespace lockstep::gauge {
namespace {

/// The table's rows that say what was run.
io::Rows describe_chain(RunResult result, const std::string& beta) {
  const RunSettings& settings = result.settings;
  const Theory theory = settings.theory;
  const io::Json stored = io::stored_parameters(parameters_of(result.settings));
  const std::string update =
      settings.update == Update::hmc
          ? fmt::format("HMC, {} step{} of {}, length {}", result.steps,
                        result.steps == 1 ? "" : "s", to_string(settings.hmc.integrator),
                        *settings.hmc.length)
          : fmt::format("heatbath and {} overrelaxation sweeps", *settings.overrelax);
  io::Rows rows{
      {"theory", fmt::format("{}, beta {}, c0 {:.6g}", describe_lattice(theory), beta, theory.c0)}};
  if (theory.cg != Theory().cg) {
    rows.back().back() += fmt::format(", cG {}", fmt::join(theory.cg, " and "));
  }
  const SeaQuarks& quarks = settings.quarks;
  if (quarks.action.kappa > 0) {
    rows.push_back({"two flavours", describe_quarks(quarks.action)});
  }
  if (quarks.kappa_strange > 0) {
    rows.push_back({"one flavour", describe_quarks(quarks.single_flavour())});
  }
  rows.push_back(
      {"update", fmt::format("{}, {} precision", update, stored["precision"].get<std::string>())});
  return rows;
}

void add_averages(io::Report& report, const Averages& averages, const RunSettings& settings) {
  const stats::Estimate& plaquette = averages.plaquette;
  report.add_estimate("plaquette", "plaquette", plaquette.mean, plaquette.error);
  if (std::isnan(plaquette.mean)) {
    report.table.back().back() += " (no update is known to be in equilibrium)";
  }
  report.add_estimate("tau_int", "tau int", plaquette.tau, plaquette.tau_error);
  report.json["acceptance"] = averages.acceptance;
  if (settings.update == Update::hmc) {
    report.table.push_back({"acceptance", io::formatted("{:.3f}", averages.acceptance)});
    report.add_estimate("exp_minus_dH", "exp(-dH)", averages.exp_minus_delta_h.mean,
                        averages.exp_minus_delta_h.error);
  } else {
    report.json["exp_minus_dH"] = nullptr;
    report.json["exp_minus_dH_error"] = nullptr;
  }
  report.json["solver_iterations"] = averages.solver_iterations;
  if (settings.quarks.exist()) {
    report.table.push_back(
        {"solver iterations", io::formatted("{:.0f} in a trajectory", averages.solver_iterations)});
  }
  if (has_sf_coupling(settings.theory)) {
    const stats::Estimate& coupling = averages.sf_coupling;
    report.add_estimate("sf_coupling", "SF coupling", coupling.mean, coupling.error);
    report.add_estimate("sf_coupling_tau_int", "coupling's tau int", coupling.tau,
                        coupling.tau_error);
    report.add_estimate("dS_deta", "dS/d eta", averages.action_derivative.mean,
                        averages.action_derivative.error);
    report.add_rounded("sf_coupling_norm", "normalisation k", sf_coupling_norm(settings.theory),
                       "{:.10g}");
  } else {
    report.json.update({{"sf_coupling", nullptr}, {"sf_coupling_error", nullptr}});
  }
  add_polyakov(report, averages.polyakov);
  if (averages.flow) {
    report.add_part("flow", flow_report(*averages.flow, settings.flow_slices));
  }
  if (averages.loops) {
    report.add_part("loops", loop_report(*averages.loops));
  }
}

io::Report chain_report(const RunResult& result) {
  const RunSettings& settings = result.settings;
  io::Report report{.table = describe_chain(result, io::to_text(*settings.theory.beta))};
  report.table.push_back(
      {"updates", fmt::format("{}, of which {} discarded", *settings.updates, result.discarded)});
  report.table.push_back({"grid", comm::to_string(settings.split.grid)});
  add_averages(report, result, settings);
  report.json["reversibility"] = nullptr;
  if (const std::optional<Reversibility>& miss = result.reversibility) {
    report.json["reversibility"] = {{"dH", miss->delta_h}, {"links", miss->links}};
    report.table.push_back(
        {"reversibility",
         fmt::format("H returns to within {:.1e}, links to {:.1e}", miss->delta_h, miss->links)});
  }
  report.add("digest", result.digest.hex());
  report.json["updates"] = *settings.updates;
  report.json["discarded"] = result.discarded;
  report.json["steps"] = settings.update == Update::hmc ? io::Json(result.steps) : io::Json();
  report.json["warm_up_updates"] = result.history.warm_up_updates;
  report.json["grid"] = settings.split.grid;
  return report;
}

void add_replicas(io::Report& report, const std::vector<ReplicaResult>& replicas) {
  const bool is_sf = has_sf_coupling(replicas.front().settings.theory);
  io::Rows rows{{"replica", "plaquette", is_sf ? "SF coupling" : "|polyakov|", "acceptance",
                 "discarded", "digest"}};
  for (const ReplicaResult& replica : replicas) {
    io::Json entry{{"name", replica.name},
                   {"beta", *replica.settings.theory.beta},
                   {"replica_index", *replica.settings.replica_index},
                   {"output", io::or_null(replica.run_file)}};
    entry.update(chain_report(replica).json);
    report.data[fmt::format("replicas/{}/history", report.json["replicas"].size())] =
        [history = replica.history] { return data_of(history); };
    report.json["replicas"].push_back(entry);
    rows.push_back({replica.name, cell_of(replica.plaquette),
                    cell_of(is_sf ? replica.sf_coupling : replica.polyakov.modulus),
                    io::formatted("{:.3f}", replica.acceptance), std::to_string(replica.discarded),
                    replica.digest.hex()});
  }
  report.grids.insert(report.grids.begin(), rows);
}

io::Report ensemble_part(const EnsembleAverages& ensemble, const RunSettings& settings) {
  io::Report report{.json = {{"beta", ensemble.beta}}};
  add_averages(report, ensemble, settings);
  add_agreement(report, "plaquette", ensemble.plaquette);
  add_agreement(report, "polyakov_modulus", ensemble.polyakov.modulus);
  if (has_sf_coupling(settings.theory)) {
    add_agreement(report, "sf_coupling", ensemble.sf_coupling);
  }
  return report;
}

/// A scan has one row for each beta, and no averages over them all.
io::Report scan_part(const std::vector<EnsembleAverages>& ensembles, const Theory& theory) {
  const EnsembleAverages& first = ensembles.front();
  const auto of_flow = [](const EnsembleAverages& one, stats::Estimate FlowResult::* member) {
    return cell_of(one.flow ? *one.flow.*member : stats::Estimate());
  };
  const bool has_flow_coupling = first.flow && !std::isnan(first.flow->coupling_norm);
  io::Rows rows(1);
  for (const EnsembleAverages& one : ensembles) {
    std::vector<std::string>& row = rows.emplace_back();
    const auto add = [&](const char* title, const std::string& cell) {
      row.push_back(cell);
      if (&one == &first) {
        rows.front().emplace_back(title);
      }
    };
    add("beta", io::to_text(one.beta));
    add("plaquette", cell_of(one.plaquette));
    add("agreement", io::formatted("{:.2g}", one.plaquette.agreement));
    if (has_sf_coupling(theory)) {
      add("SF coupling", cell_of(one.sf_coupling));
    } else {
      add("|polyakov|", cell_of(one.polyakov.modulus));
      add("its susceptibility", cell_of(one.polyakov.susceptibility));
    }
    if (has_flow_coupling) {
      add("flow coupling", of_flow(one, &FlowResult::coupling));
    } else if (first.flow) {
      add("t0", of_flow(one, &FlowResult::t0));
      add("w0", of_flow(one, &FlowResult::w0));
    }
    if (first.loops && first.loops->potential) {
      add("r0", cell_of(one.loops.value_or(LoopResult()).potential.value_or(StaticPotential()).r0));
    }
  }
  io::Report report{.json = {{"plaquette", nullptr}, {"plaquette_error", nullptr}},
                    .grids = {rows}};
  if (ensembles.front().loops) {
    report.table.push_back({"loops", "in the JSON, for each beta"});
  }
  return report;
}

io::Report set_report(ReplicaSetResult result) {
  ReplicaSettings& settings = result.settings;
  const ReplicaResult& first = result.replicas.front();
  const RunSettings shown = first.settings;
  const bool is_scan = result.ensembles.size() > 1;
  io::Report report = is_scan ? scan_part(result.ensembles, shown.theory)
                              : ensemble_part(result.ensembles.front(), shown);
  io::Rows head = describe_chain(first, is_scan ? fmt::format("{}", fmt::join(settings.betas, ", "))
                                                : io::to_text(result.ensembles.front().beta));
  head.push_back({"replicas", fmt::format("{}{}, of {} updates each", *settings.replicas,
                                          is_scan ? " at each beta" : "", *shown.updates)});
  report.table.insert(report.table.begin(), head.begin(), head.end());
  report.add("digest", result.digest.hex());
  report.json["updates"] = *shown.updates;
  add_replicas(report, result.replicas);
  for (const EnsembleAverages& ensemble : result.ensembles) {
    report.json["ensembles"].push_back(ensemble_part(ensemble, shown).json);
  }
  settings.run = shown;
  report.add_run(result.effort, parameters_of(settings));
  return report;
}

io::Report run_one_or_many(const comm::Context& context, ReplicaSettings settings,
                           const io::Observer& observer) {
  if (settings.replicas.is_given() || !settings.betas.empty() ||
      io::resumes_replicas(context, settings.run.checkpoints)) {
    return set_report(run_replicas(context, settings, observer));
  }
  io::refuse_unused(parameters_of(settings), {"concurrent"}, "without --replicas");
  return run_report(run(context, settings.run, observer));
}

}  // namespace

io::Data data_of(const History& history) {
  io::Data data{"series"};
  for (const auto& [name, series] : kSeries) {
    if ((history.*series).size() == history.size()) {
      data.arrays[name] = io::Tensor::of(history.*series);
    }
  }
  return data;
}

io::Report run_report(RunResult result) {
  io::Report report = chain_report(result);
  report.add_run(result.effort, parameters_of(result.settings));
  report.data["history"] = [history = std::move(result.history)] { return data_of(history); };
  if (result.links) {
    report.data["links"] = [links = result.links] { return data_of(links); };
  }
  return report;
}

io::Command run_command() {
  return io::make_command<ReplicaSettings>(
      {.name = "gauge run",
       .help = "Generate configurations",
       .parameters = [](ReplicaSettings& settings) { return parameters_of(settings); },
       .run = run_one_or_many});
}

}  // namespace lockstep::gauge
