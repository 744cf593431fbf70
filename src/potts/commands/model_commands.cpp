/// The commands `lockstep potts score` and `lockstep potts sample`, which use a saved model.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <memory>
#include <numeric>
#include <utility>

#include "io/text/strings.hpp"
#include "lockstep/potts/model_jobs.hpp"
#include "potts/commands/commands.hpp"
#include "potts/formats/arrays.hpp"

namespace lockstep::potts {
namespace {

std::vector<io::Argument> model_arguments(ModelSource& source) {
  return {{.name = "MODEL",
           .help = "plmc's binary model, an HDF5 model or run file, or CCMpred's .raw",
           .value = &source.path,
           .holds = kModelKind}};
}

/// Results that go to no file are listed in the report. A caller who takes the data needs no grid.
struct Listing {
  bool in_json;
  bool in_grid;

  Listing(const std::string& output, const io::Observer& observer)
      : in_json(output.empty()), in_grid(output.empty() && !observer.takes_data) {}
};

io::Report describe_scores(const std::shared_ptr<const ScoreResult>& result, Listing listing) {
  io::Report report;
  report.add(result->has_mutants ? "mutants" : "sequences", result->names.size());
  if (result->has_mutants) {
    report.add("unscored", result->unscored);
  }
  report.add("columns", result->length);
  report.json["states"] = letters(result->alphabet);
  report.add_rounded("focus_energy", "focus energy", result->focus_energy, "{:.6f}");
  if (listing.in_json) {
    report.json.update({{"names", result->names},
                        {"energies", result->energies},
                        {"energy_changes", result->changes}});
  }
  if (listing.in_grid) {
    io::Rows& rows = report.grids.emplace_back(
        io::Rows{{result->has_mutants ? "mutant" : "name", "energy", "energy change"}});
    for (std::size_t n = 0; n < result->names.size(); ++n) {
      rows.push_back({io::printable(result->names[n]), io::formatted("{:.6f}", result->energies[n]),
                      io::formatted("{:.6f}", result->changes[n])});
    }
  }
  report.add("digest", result->digest.hex());
  report.data["names"] = [result] {
    return io::Data{"lines", {}, {{"text", fmt::format("{}", fmt::join(result->names, "\n"))}}};
  };
  report.data["energies"] = [result] { return io::Data::of(io::Tensor::of(result->energies)); };
  report.data["energy_changes"] = [result] {
    return io::Data::of(io::Tensor::of(result->changes));
  };
  if (result->has_mutants) {
    report.data["singles"] = [result] { return data_of(result->singles); };
  }
  return report;
}

io::Report describe_samples(const std::shared_ptr<const SampleResult>& result,
                            SampleSettings settings, Listing listing) {
  const Alignment& alignment = result->alignment;
  io::Report report;
  report.add("sequences", alignment.depth());
  report.add("columns", alignment.length());
  report.json["states"] = letters(alignment.alphabet);
  report.add_rounded(
      "mean_energy", "mean energy",
      std::accumulate(result->energies.begin(), result->energies.end(), 0.0) / alignment.depth(),
      "{:.6f}");
  report.add_rounded("focus_energy", "focus energy", result->focus_energy, "{:.6f}");
  report.add_estimate("drift", "drift, second half", result->drift, result->drift_error);
  if (listing.in_json) {
    io::Rows rows{{"energy", "sequence"}};
    for (int n = 0; n < alignment.depth(); ++n) {
      report.json["alignment"].push_back(alignment.text(n));
      rows.push_back({io::formatted("{:.6f}", result->energies[n]), alignment.text(n)});
    }
    report.json["energies"] = result->energies;
    report.grids.resize(listing.in_grid ? 1 : 0, rows);
  }
  report.json["parameters"] = io::stored_parameters(parameters_of(settings));
  report.add("digest", result->digest.hex());
  report.data["alignment"] = [result] { return data_of(result->alignment); };
  report.data["energies"] = [result] { return io::Data::of(io::Tensor::of(result->energies)); };
  return report;
}

}  // namespace

io::Command score_command() {
  return io::make_command<ScoreJob>(
      {.name = "potts score",
       .help = "Score sequences or mutants with a fitted model",
       .parameters = [](ScoreJob& job) { return parameters_of(job); },
       .arguments = [](ScoreJob& job) { return model_arguments(job.model); },
       .run =
           [](const comm::Context& context, const ScoreJob& job, const io::Observer& observer) {
             return describe_scores(
                 std::make_shared<const ScoreResult>(score(context, job, observer)),
                 {job.output, observer});
           }});
}

io::Command sample_command() {
  return io::make_command<SampleJob>(
      {.name = "potts sample",
       .help = "Draw sequences from a fitted model",
       .parameters = [](SampleJob& job) { return parameters_of(job); },
       .arguments = [](SampleJob& job) { return model_arguments(job.model); },
       .run =
           [](const comm::Context& context, const SampleJob& job, const io::Observer& observer) {
             return describe_samples(
                 std::make_shared<const SampleResult>(sample(context, job, observer)), job.settings,
                 {job.output, observer});
           }});
}

}  // namespace lockstep::potts
