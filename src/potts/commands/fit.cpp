/// The command `lockstep potts fit`, with those of CCMpred's flags that have no place in the
/// library.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/replica_set.hpp"
#include "lockstep/potts/list.hpp"
#include "potts/commands/commands.hpp"
#include "potts/formats/arrays.hpp"

namespace lockstep::potts {
namespace {

/// CCMpred's -b, -d and -t. The later of -d and -t decides whether the GPU is used.
struct CcmpredFlags {
  std::string msgpack;
  int gpu = 0;
  int threads = 0;
  bool on_cpu = false;
};

struct FitOptions {
  ListJob job;
  CcmpredFlags ccmpred;
};

io::Parameters ccmpred_parameters(CcmpredFlags& flags) {
  constexpr int kMaxGpu = 1024;
  constexpr int kMaxThreads = 1024;
  io::Binding device = io::whole(flags.gpu, {0, kMaxGpu});
  device.expected = "a GPU's number from 0, or -1";
  device.read = [&flags, read = device.read](std::string_view text) {
    flags.on_cpu = text == "-1";
    return flags.on_cpu || read(text);
  };
  io::Binding threads = io::whole(flags.threads, {0, kMaxThreads});
  threads.read = [&flags, read = threads.read](std::string_view text) {
    const bool is_valid = read(text);
    flags.on_cpu = flags.on_cpu || flags.threads > 0;
    return is_valid;
  };
  return io::joined(
      io::in_group("Output", {{"msgpack", "CCMpred's binary model, which is not supported",
                               io::file_name(flags.msgpack), io::Role::local, 'b'}}),
      io::in_group(
          "Devices and ranks",
          {{"device", "The GPU of a node's first rank; -1 selects the CPU", device, io::Role::local,
            'd'},
           {"cpu-threads",
            "Use the CPU, with this many threads a rank; 0 leaves the choice of device alone",
            threads, io::Role::local, 't'}}));
}

void apply_ccmpred_flags(const FitOptions& options, comm::ContextOptions& context) {
  const CcmpredFlags& flags = options.ccmpred;
  if (!flags.msgpack.empty()) {
    throw InputError(
        "-b: the MessagePack format is not supported; use -r for text, or --model for HDF5");
  }
  context.first_gpu = flags.gpu;
  if (flags.on_cpu) {
    if (context.backend == comm::BackendChoice::cuda) {
      throw InputError("-t and -d -1 turn the GPU off, and --backend cuda asks for it");
    }
    context.backend = comm::BackendChoice::cpu;
    context.threads = flags.threads > 0 ? flags.threads : context.threads;
  }
}

io::Parameters fit_parameters(FitOptions& options) {
  return io::joined(parameters_of(options.job), ccmpred_parameters(options.ccmpred));
}

std::vector<io::Argument> fit_arguments(FitOptions& options) {
  return {{.name = "ALIGNMENT",
           .help = "The alignment: PSICOV, FASTA, A2M, A3M, Stockholm, CSV or TSV, gzipped or not",
           .value = &options.job.fit.alignment,
           .required = false,
           .holds = kAlignmentKind},
          {"SCORES", "The matrix of contact scores to write, as CCMpred's .mat",
           &options.job.fit.outputs.scores, false}};
}

std::string top_of(int divisor) { return divisor == 1 ? "L" : fmt::format("L/{}", divisor); }

void add_precision(const std::vector<Precision>& entries, io::Report& report) {
  std::map<int, std::vector<std::string>> cells;
  for (const auto& [separation, divisor, pairs, contacts] : entries) {
    const std::string top = top_of(divisor);
    const double fraction = contacts / static_cast<double>(pairs);
    report.json["precision"].push_back({{"separation", separation},
                                        {"top", top},
                                        {"pairs", pairs},
                                        {"contacts", contacts},
                                        {"precision", fraction}});
    cells[separation].push_back(
        pairs > 0 ? fmt::format("{} {:.3f} ({}/{})", top, fraction, contacts, pairs)
                  : fmt::format("{} - (no such pairs)", top));
  }
  for (const auto& [separation, row] : cells) {
    report.table.push_back(
        {fmt::format("precision, {}+ apart", separation), fmt::format("{}", fmt::join(row, ", "))});
  }
}

io::Data ranking_of(const JobResult& result) {
  std::vector<std::int64_t> first;
  std::vector<std::int64_t> second;
  std::vector<double> scores;
  for (const auto& [i, j, score] :
       rank_pairs(result.scores, result.alignment, result.job.outputs.separation)) {
    first.push_back(result.alignment.residues[i]);
    second.push_back(result.alignment.residues[j]);
    scores.push_back(score);
  }
  return {"series",
          {{"i", io::Tensor::of(std::move(first))},
           {"j", io::Tensor::of(std::move(second))},
           {"score", io::Tensor::of(std::move(scores))}}};
}

void add_arrays(const comm::Context& context, const std::shared_ptr<const JobResult>& result,
                io::Report& report) {
  const std::uint64_t length = result->alignment.length();
  report.data["model"] = [result] { return data_of({result, &result->model}, result->alignment); };
  report.data["scores"] = [result, length] {
    return io::Data::of(io::Tensor::of(result->scores.values, {length, length}));
  };
  report.data["residues"] = [result] {
    return io::Data::of(io::Tensor::of(result->alignment.residues));
  };
  report.data["history"] = [result] {
    return io::Data{"series", {{"objective", io::Tensor::of(result->objectives)}}};
  };
  report.data["mutations"] = [&context, result, length] {
    const Alignment& alignment = result->alignment;
    return io::Data::of(io::Tensor::of(
        mutation_effects(context, result->model, alignment.sequence(alignment.focus)),
        {length, letters(alignment.alphabet).size()}));
  };
  if (!result->precision.empty()) {
    report.data["known_contacts"] = [result] { return data_of(result->contact_map.known); };
    report.data["true_contacts"] = [result] {
      return data_of(result->contact_map.true_predictions);
    };
    report.data["false_contacts"] = [result] {
      return data_of(result->contact_map.false_predictions);
    };
  }
  if (result->alignment.numbering_error.empty()) {
    report.data["ranked"] = [result] { return ranking_of(*result); };
  }
}

io::Report describe_fit(const comm::Context& context, JobResult result) {
  const Alignment& alignment = result.alignment;
  io::Report report;
  report.add("sequences", alignment.depth());
  report.add("columns", alignment.length());
  report.add("neff", result.neff);
  report.add("method", io::to_text(bind(result.settings.method.storage()).value()));
  report.add("objective_start", result.objectives.front());
  report.add("objective", result.status.value);
  report.add("iterations", result.status.iterations);
  report.add("evaluations", result.status.evaluations);
  report.add("stop", to_string(result.status.stop));
  report.json["source"] = alignment.source;
  report.json["states"] = letters(alignment.alphabet);
  report.json["numbering"] = to_string(alignment.numbering);
  report.add_run(result.effort, parameters_of(result.job));
  for (const auto& [name, matched, identical] : result.chains) {
    report.json["chains"].push_back(
        {{"name", name}, {"matched", matched}, {"identical", identical}});
    report.table.push_back({"chain " + io::printable(name),
                            fmt::format("{} residues matched, {} identical", matched, identical)});
  }
  add_precision(result.precision, report);
  report.add("digest", result.digest.hex());
  add_arrays(context, std::make_shared<const JobResult>(std::move(result)), report);
  return report;
}

io::Json describe_listed(const ListedFit& fit) {
  io::Report report{.json = {{"name", fit.name},
                             {"alignment", fit.alignment},
                             {"error", io::or_null(fit.error)},
                             {"digest", nullptr}}};
  if (fit.error.empty()) {
    report.json.update({{"digest", fit.digest.hex()},
                        {"output", io::or_null(fit.run_file)},
                        {"scores", fit.scores},
                        {"sequences", fit.sequences},
                        {"columns", fit.columns},
                        {"neff", fit.neff},
                        {"objective", fit.objective},
                        {"iterations", fit.iterations},
                        {"stop", to_string(fit.stop)},
                        {"notices", fit.notices}});
    add_precision(fit.precision, report);
  }
  return report.json;
}

io::Report describe_list(ListResult result) {
  constexpr int kBadInputStatus = 2;
  io::Report report{.status = result.failures > 0 ? kBadInputStatus : 0};
  report.add("fitted", result.fits.size() - result.failures);
  report.add("failed", result.failures);
  io::Rows rows{{"alignment", "sequences", "columns", "neff", "objective", "iterations", "digest"}};
  for (const ListedFit& fit : result.fits) {
    report.json["fits"].push_back(describe_listed(fit));
    if (fit.error.empty()) {
      rows.push_back({fit.name, std::to_string(fit.sequences), std::to_string(fit.columns),
                      io::formatted("{:.1f}", fit.neff), io::formatted("{:.9g}", fit.objective),
                      std::to_string(fit.iterations), fit.digest.hex()});
      if (!fit.precision.empty()) {
        const Precision& first = fit.precision.front();
        rows.front().resize(rows.back().size());
        rows.front().push_back(
            fmt::format("precision, {}, {}+ apart", top_of(first.divisor), first.separation));
        rows.back().push_back(fmt::format("{}/{}", first.contacts, first.pairs));
      }
    } else {
      report.table.push_back({"NOT FITTED", fit.error});
    }
  }
  report.grids = {rows};
  report.add_run(result.effort, parameters_of(result.job));
  report.add("digest", result.digest.hex());
  return report;
}

io::Report fit_one_or_many(const comm::Context& context, FitOptions options,
                           const io::Observer& observer) {
  const FitJob& job = options.job.fit;
  if (!options.job.list.empty() ||
      (job.alignment.empty() && io::resumes_replicas(context, job.settings.checkpoints))) {
    return describe_list(fit_list(context, options.job, observer));
  }
  if (job.alignment.empty() || (job.outputs.scores.empty() && !observer.takes_data)) {
    throw InputError(job.alignment.empty() ? "ALIGNMENT is required, unless --list names many"
                                           : "SCORES is required");
  }
  io::refuse_unused(parameters_of(options.job), {"concurrent"}, "without --list");
  return describe_fit(context, fit(context, job, observer));
}

}  // namespace

io::Command fit_command() {
  return io::make_command<FitOptions>(
      {.name = "potts fit",
       .help = "Fit a model to an alignment, and score its contacts",
       .parameters = fit_parameters,
       .arguments = fit_arguments,
       .run = fit_one_or_many,
       .adjust = apply_ccmpred_flags});
}

}  // namespace lockstep::potts
