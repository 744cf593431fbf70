/// Estimates each listed alignment's cost, and fits them all as a set of replicas.
#include <fmt/format.h>

#include <bit>
#include <filesystem>
#include <map>

#include "lockstep/error.hpp"
#include "lockstep/io/replica_set.hpp"
#include "lockstep/potts/list.hpp"
#include "potts/list/alignment_list.hpp"
#include "potts/run/fitter.hpp"
#include "potts/run/memory.hpp"

namespace lockstep::potts {
namespace {

/// An iteration costs L^2 N for the likelihood. The minimiser's own work on the couplings is worth
/// about this many sequences more.
constexpr double kMinimiserSequences = 1000;

comm::ReplicaLoad load_of(const comm::Context& lone, const std::string& path, const FitJob& job) {
  try {
    const Alignment alignment = read_alignment(lone, path, job.reading).alignment;
    FitSettings settings = job.settings;
    if (settings.history == 0) {
      settings.history = default_history(alignment);
    }
    const double length = alignment.length();
    return {length * length * (static_cast<double>(alignment.depth()) + kMinimiserSequences),
            memory_need(lone, alignment, settings, 0, 1)};
  } catch (const InputError&) {
    return {.cost = 0};  // The fit will give the reason.
  }
}

/// Reads each alignment once, on some rank, to learn its size.
std::vector<io::Replica> survey(const comm::Context& context,
                                const std::vector<ListedAlignment>& alignments, const FitJob& job) {
  const comm::Communicator& ranks = context.ranks();
  const comm::Context lone = context.alone();
  std::vector<std::uint64_t> words(3 * alignments.size());
  ranks.together([&] {
    for (std::size_t i = ranks.rank(); i < alignments.size(); i += ranks.size()) {
      const auto [cost, memory] = load_of(lone, alignments[i].path, job);
      words[3 * i] = std::bit_cast<std::uint64_t>(cost);
      words[3 * i + 1] = std::bit_cast<std::uint64_t>(memory.device);
      words[3 * i + 2] = std::bit_cast<std::uint64_t>(memory.host);
    }
  });
  ranks.sum(words);
  std::vector<io::Replica> replicas;
  for (const ListedAlignment& alignment : alignments) {
    const auto value = [&](int i) { return std::bit_cast<double>(words[3 * replicas.size() + i]); };
    replicas.push_back({alignment.name, {value(0), {value(1), value(2)}}});
  }
  return replicas;
}

void remember_paths(io::ReplicaSet& set, ListJob& job) {
  FitOutputs& outputs = job.fit.outputs;
  for (const auto& [name, path] : {std::pair{"list", &job.list},
                                   {"contacts", &job.fit.contacts},
                                   {"start", &job.fit.settings.start},
                                   {"scores", &outputs.scores},
                                   {"raw", &outputs.raw},
                                   {"model", &outputs.model},
                                   {"ranked", &outputs.ranked},
                                   {"mutations", &outputs.mutations},
                                   {"plmc-model", &outputs.plmc_model},
                                   {"plmc-couplings", &outputs.plmc_couplings}}) {
    set.remember(name, *path);
  }
  if (outputs.scores.empty()) {
    outputs.scores =
        std::filesystem::path(job.fit.settings.checkpoints.output).replace_filename("{}.mat");
  } else if (io::is_same_file(outputs.scores, std::string(FitOutputs::kNowhere))) {
    outputs.scores = FitOutputs::kNowhere;
  }
}

/// The set remembers each name, so that it holds when the list grows.
std::vector<ListedAlignment> named_alignments(const comm::Communicator& ranks, io::ReplicaSet& set,
                                              const std::string& list) {
  const std::string prefix = "alignment ";
  std::map<std::string, std::string> named;
  for (const auto& [name, path] : set.remembered()) {
    if (name.starts_with(prefix)) {
      named[name.substr(prefix.size())] = path;
    }
  }
  std::vector<ListedAlignment> alignments = read_alignment_list(ranks, list, named, set.log());
  for (ListedAlignment& alignment : alignments) {
    set.remember(prefix + alignment.name, alignment.path);
  }
  return alignments;
}

FitJob job_of(FitJob job, const ListedAlignment& alignment) {
  job.alignment = alignment.path;
  job.contacts = io::fill_in(job.contacts, alignment.name);
  job.settings.start = io::fill_in(job.settings.start, alignment.name);
  FitOutputs& outputs = job.outputs;
  for (std::string* path : {&outputs.scores, &outputs.raw, &outputs.model, &outputs.ranked,
                            &outputs.mutations, &outputs.plmc_model, &outputs.plmc_couplings}) {
    *path = *path == FitOutputs::kNowhere ? *path : io::replica_path(*path, alignment.name);
  }
  // The user has named none of these files, so none may be lost unasked.
  outputs.replaces_earlier_fit = false;
  return job;
}

nlohmann::json pack_fit(const JobResult& result) {
  nlohmann::json packed{
      {"scores", result.job.outputs.scores},  {"sequences", result.alignment.depth()},
      {"columns", result.alignment.length()}, {"neff", result.neff},
      {"objective", result.status.value},     {"iterations", result.status.iterations},
      {"stop", result.status.stop},           {"precision", nlohmann::json::array()},
      {"digest", result.digest.value}};
  for (const auto& [separation, divisor, pairs, contacts] : result.precision) {
    packed["precision"].push_back({separation, divisor, pairs, contacts});
  }
  return packed;
}

ListedFit unpack_fit(const io::ReplicaOutcome& outcome, const ListedAlignment& alignment) {
  ListedFit fit{alignment.name, alignment.path, outcome.error};
  if (const nlohmann::json& packed = outcome.result; fit.error.empty()) {
    fit.run_file = outcome.run_file;
    fit.scores = packed.at("scores");
    fit.sequences = packed.at("sequences");
    fit.columns = packed.at("columns");
    fit.neff = packed.at("neff");
    fit.objective = packed.at("objective");
    fit.iterations = packed.at("iterations");
    fit.stop = packed.at("stop");
    for (const nlohmann::json& entry : packed.at("precision")) {
      fit.precision.push_back({entry[0], entry[1], entry[2], entry[3]});
    }
    fit.notices = outcome.notices;
    fit.digest = {packed.at("digest").get<std::uint64_t>()};
  }
  return fit;
}

}  // namespace

io::Parameters parameters_of(ListJob& job) {
  return io::joined(
      parameters_of(job.fit),
      io::in_group(
          "Replicas",
          {{"list",
            "Fit each alignment whose path is on a line of this file, in place of ALIGNMENT",
            io::file_name(job.list)},
           {"scores",
            "With --list, the files of contact scores, in which {} is an alignment's name; the "
            "default is {}.mat beside the run file",
            io::file_name(job.fit.outputs.scores)},
           io::concurrent_parameter(job.concurrent)}));
}

ListResult fit_list(const comm::Context& context, ListJob job, const io::Observer& observer) {
  if (!job.fit.alignment.empty()) {
    throw InputError(
        "--list replaces ALIGNMENT and SCORES; name the files of scores with --scores "
        "'FOLDER/{}.mat'");
  }
  io::ReplicaSet set(context, job.fit.settings.checkpoints, fit_run_kind({job.list}),
                     parameters_of(job), observer);
  remember_paths(set, job);
  const std::vector<ListedAlignment> alignments = named_alignments(context.ranks(), set, job.list);
  const io::ReplicaPlan plan{.replicas = survey(context, alignments, job.fit),
                             .steps = job.fit.settings.iterations,
                             .layout = {.concurrent = job.concurrent},
                             .noun = "alignment",
                             .tolerates_failures = true,
                             .are_combined = false};
  const std::vector<io::ReplicaOutcome> outcomes =
      set.run(plan, [&](const io::ReplicaRun& replica) {
        FitJob own = job_of(job.fit, alignments[replica.index]);
        own.settings.checkpoints = replica.checkpoints;
        return pack_fit(fit(*replica.context, own, replica.observer));
      });

  ListResult result{.job = job};
  std::vector<reduce::Digest> digests;
  for (std::size_t i = 0; i < alignments.size(); ++i) {
    const ListedFit& fit = result.fits.emplace_back(unpack_fit(outcomes[i], alignments[i]));
    digests.push_back(fit.digest);
    if (!fit.error.empty()) {
      ++result.failures;
      set.log().warn(fmt::format("alignment {} is not fitted: {}", fit.name, fit.error));
    }
  }
  result.digest = io::digest_of_replicas(digests);
  result.effort = set.finish([&](io::RunFileWriter& file) {
    file.set("failures", result.failures);
    file.set("digest", result.digest.hex());
  });
  result.warnings = set.log().warnings();
  return result;
}

}  // namespace lockstep::potts
