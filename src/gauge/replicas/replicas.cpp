/// Plans a set of chains, runs it, and averages the replicas of each beta together.
#include "lockstep/gauge/replicas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "gauge/formats/run_files.hpp"
#include "gauge/lattice/counts.hpp"
#include "gauge/lattice/rough_memory.hpp"
#include "gauge/quarks/sea/sea_action.hpp"
#include "gauge/replicas/packing.hpp"
#include "gauge/run/provenance.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/replica_set.hpp"

namespace lockstep::gauge {
namespace {

/// A replica's history reaches the other ranks in one message, which must be under 2 GiB.
constexpr std::uint64_t kMaxReplicaUpdates = 40'000'000;
/// The memory of one update's history while the results are gathered and averaged.
constexpr double kHistoryBytes = 120;

std::size_t ensemble_count(const ReplicaSettings& settings) {
  return std::max<std::size_t>(1, settings.betas.size());
}

std::string name_of(const ReplicaSettings& settings, std::size_t place) {
  const std::string name = io::replica_name(place % settings.replicas);
  return settings.betas.empty()
             ? name
             : fmt::format("b{}.{}", settings.betas[place / settings.replicas], name);
}

/// Whether "{}" in the start stands for a name without a beta, as when a scan starts from a set of
/// one beta.
bool starts_by_index(const comm::Communicator& ranks, const ReplicaSettings& settings) {
  const std::string& start = settings.run.start;
  return !io::exists(ranks, io::fill_in(start, name_of(settings, 0))) &&
         io::exists(ranks, io::fill_in(start, io::replica_name(0)));
}

RunSettings settings_of(const ReplicaSettings& settings, std::size_t place, bool by_index) {
  RunSettings own = settings.run;
  own.replica_index = place % settings.replicas;
  own.start.storage() = io::fill_in(
      own.start, by_index ? io::replica_name(own.replica_index) : name_of(settings, place));
  if (!settings.betas.empty()) {
    own.theory.beta = settings.betas[place / settings.replicas];
  }
  return own;
}

void check_set(const comm::Context& context, const ReplicaSettings& settings) {
  io::refuse_replica_index(settings.run.replica_index);
  std::set<double> seen;
  for (const double beta : settings.betas) {
    if (!seen.insert(beta).second) {
      throw InputError(fmt::format(
          "beta {} is listed twice; --replicas runs several chains at each beta", beta));
    }
  }
  const std::uint64_t chains = ensemble_count(settings) * settings.replicas;
  if (chains > io::kMaxReplicas || settings.run.updates > kMaxReplicaUpdates) {
    throw InputError(
        fmt::format("a set may have {} chains of {} updates, and this one has {} of {}",
                    io::kMaxReplicas, kMaxReplicaUpdates, chains, *settings.run.updates));
  }
  context.require_memory(
      {.host = kHistoryBytes * static_cast<double>(chains * settings.run.updates)},
      fmt::format("the history of {} chains", chains));
}

/// The lattice is the options', unless the start file or a run file states another. A file that
/// can't be read is left for its replica to report.
comm::MemoryNeed chain_memory(const comm::Context& context, const ReplicaSettings& settings,
                              bool by_index) {
  RunSettings first = settings_of(settings, 0, by_index);
  FileSummary lattice{.group = first.theory.group, .size = first.theory.size};
  if (names_file(first.start)) {
    for (const std::string& path :
         {*first.start, io::replica_path(first.checkpoints.output, name_of(settings, 0))}) {
      try {
        lattice = inspect(context, path);
        take_sea_quarks(lattice.labels, path, first.quarks.action, io::Log());
        break;
      } catch (const InputError&) {
        continue;
      }
    }
  }
  constexpr double kUpdateFields = 3;
  constexpr double kMeasurementFields = 4;
  return rough_memory(lattice.group, lattice.size,
                      kUpdateFields + (first.flow_every > 0 ? kMeasurementFields : 0) +
                          (first.loops_every > 0 ? kMeasurementFields : 0),
                      first.quarks.exist() ? quark_site_bytes(lattice.group, needs_of(first.quarks))
                                           : multilevel_site_bytes(lattice.group, first.loops));
}

io::ReplicaPlan plan_of(const comm::Context& context, const ReplicaSettings& settings,
                        bool by_index) {
  double grid_ranks = 1;
  for (const int ranks : settings.run.split.grid) {
    grid_ranks *= ranks;
  }
  if (grid_ranks > context.ranks().size()) {
    throw InputError(
        fmt::format("the grid {} is for each replica, and needs more than the {} ranks",
                    comm::to_string(settings.run.split.grid), context.ranks().size()));
  }
  io::ReplicaPlan plan{
      .steps = settings.run.updates,
      .layout = {.group_ranks = static_cast<int>(grid_ranks), .concurrent = settings.concurrent}};
  const comm::MemoryNeed memory = chain_memory(context, settings, by_index);
  for (std::size_t place = 0; place < ensemble_count(settings) * settings.replicas; ++place) {
    plan.replicas.push_back({name_of(settings, place), {.memory = memory}});
  }
  return plan;
}

EnsembleAverages average_ensemble(std::span<const ChainSamples> chains, bool is_scan,
                                  const io::Log& log) {
  const double beta = chains.front().run.settings.theory.beta;
  for (const ChainSamples& chain : chains) {
    const Theory own = chain.run.settings.theory;
    const Theory first = chains.front().run.settings.theory;
    if (own.beta != beta || own.c0 != first.c0 || own.cg != first.cg ||
        own.geometry.boundary != first.geometry.boundary || !same_lattice(own, first)) {
      throw InputError(
          "the replicas' start files hold different lattices or actions, so their chains can't be "
          "averaged together; each replica's own run file holds its results");
    }
  }
  const std::string prefix = is_scan ? fmt::format("at beta {}, ", beta) : "";
  const io::Log named({.warn = [&](const std::string& warning) { log.warn(prefix + warning); }});
  return {average_chains(chains, named), beta};
}

void write_results(io::RunFileWriter& file, const ReplicaSetResult& result) {
  const auto write = [&](const std::string& name, double (*value)(const EnsembleAverages&)) {
    std::vector<double> values(result.ensembles.size());
    std::ranges::transform(result.ensembles, values.begin(), value);
    file.write(name, values);
  };
  write("beta", [](const EnsembleAverages& one) { return one.beta; });
  write("plaquette", [](const EnsembleAverages& one) { return one.plaquette.mean; });
  const EnsembleAverages& first = result.ensembles.front();
  if (!std::isnan(first.action_derivative.mean)) {
    write("sf_coupling", [](const EnsembleAverages& one) { return one.sf_coupling.mean; });
    write("sf_coupling_error", [](const EnsembleAverages& one) { return one.sf_coupling.error; });
  }
  if (first.flow && !std::isnan(first.flow->coupling_norm)) {
    write("flow_coupling", [](const EnsembleAverages& one) {
      return one.flow.value_or(FlowResult()).coupling.mean;
    });
    write("flow_coupling_error", [](const EnsembleAverages& one) {
      return one.flow.value_or(FlowResult()).coupling.error;
    });
  }
  write("plaquette_error", [](const EnsembleAverages& one) { return one.plaquette.error; });
  write("plaquette_agreement", [](const EnsembleAverages& one) { return one.plaquette.agreement; });
  file.set("digest", result.digest.hex());
}

}  // namespace

io::Parameters parameters_of(ReplicaSettings& settings) {
  io::Parameters parameters = parameters_of(settings.run);
  io::Parameter& beta = *std::ranges::find(parameters, "beta", &io::Parameter::name);
  const io::Binding one = beta.binding;
  std::vector<double>& betas = settings.betas;
  const auto list = [](std::vector<double>& values) { return io::reals(values, {0, kMaxBeta}); };
  beta.help += "; a list, such as 5.7,5.8,5.9, makes a scan with chains at each";
  beta.binding.expected += ", or several with commas between them";
  beta.binding.type = "NUMBER,...";
  beta.binding.read = [one, list, &betas](std::string_view text) {
    std::vector<double> values;
    if (!one.read(text) && (!list(values).read(text) || values.size() < 2)) {
      return false;
    }
    betas = values;
    return true;
  };
  beta.binding.value = [one, list, &betas] {
    return betas.empty() ? one.value() : list(betas).value();
  };
  beta.binding.is_given = [one, &betas] { return !betas.empty() || one.is_given(); };
  const auto index = std::ranges::find(parameters, "replica-index", &io::Parameter::name);
  parameters.insert(index, {io::replicas_parameter(settings.replicas),
                            io::concurrent_parameter(settings.concurrent)});
  return parameters;
}

ReplicaSetResult run_replicas(const comm::Context& context, ReplicaSettings settings,
                              const io::Observer& observer) {
  io::Setting<std::string>& start = settings.run.start;
  const std::string input = names_file(start) ? *start : "";
  start.storage() = input.empty() ? *start : io::as_replica_pattern(context, input);
  io::ReplicaSet set(context, settings.run.checkpoints,
                     {.application = kApplication, .unit = "updates", .inputs = {input}},
                     parameters_of(settings), observer);
  check_set(context, settings);
  const bool by_index = starts_by_index(context.ranks(), settings);
  const io::ReplicaPlan plan = plan_of(context, settings, by_index);
  std::vector<io::ReplicaOutcome> outcomes = set.run(plan, [&](const io::ReplicaRun& replica) {
    RunSettings own = settings_of(settings, replica.index, by_index);
    if (replica.checkpoints.resumes()) {
      own.start = RunSettings().start;  // Its run file knows the start, which may be gone by now.
    }
    own.checkpoints = replica.checkpoints;
    return pack_chain(run_chain(*replica.context, own, replica.observer));
  });

  ReplicaSetResult result{.settings = settings};
  std::vector<reduce::Digest> digests;
  for (std::size_t place = 0; place < outcomes.size();) {
    std::vector<ChainSamples> chains;
    for (; chains.size() < settings.replicas; ++place) {
      const ChainSamples& chain =
          chains.emplace_back(unpack_chain(std::exchange(outcomes[place].result, {})));
      ReplicaResult& replica = result.replicas.emplace_back(
          ReplicaResult{chain.run, plan.replicas[place].name, outcomes[place].run_file});
      static_cast<Averages&>(replica) = average_histories({&chain, 1});
      digests.push_back(replica.digest);
    }
    result.ensembles.push_back(average_ensemble(chains, !settings.betas.empty(), set.log()));
  }
  result.digest = io::digest_of_replicas(digests);
  result.effort = set.finish([&](io::RunFileWriter& file) { write_results(file, result); });
  result.warnings = set.log().warnings();
  return result;
}

}  // namespace lockstep::gauge
