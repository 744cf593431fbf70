/// Draws sequences from a saved model, and writes them with their energies.
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "io/parallel/raw_file.hpp"
#include "io/text/strings.hpp"
#include "lockstep/io/output.hpp"
#include "lockstep/potts/model_jobs.hpp"
#include "potts/formats/csv.hpp"
#include "potts/scoring/model_inputs.hpp"

namespace lockstep::potts {
namespace {

void write_samples(const comm::Communicator& ranks, const Samples& samples,
                   const std::string& path) {
  const std::string name = io::lower_case(path);
  if (name.ends_with(".aln")) {
    write_alignment(ranks, samples.alignment, path);
    return;
  }
  const bool is_table = name.ends_with(".csv") || name.ends_with(".tsv");
  io::write_text(ranks, path, [&] {
    std::string text = is_table
                           ? joined_cells(std::array<std::string, 3>{"name", "sequence", "energy"},
                                          separator_for(path))
                           : "";
    for (int n = 0; n < samples.alignment.depth(); ++n) {
      const std::array cells{fmt::format("sample_{}", n + 1), samples.alignment.text(n),
                             number_cell(samples.energies[n])};
      text += is_table ? joined_cells(cells, separator_for(path))
                       : fmt::format(">{} energy={}\n{}\n", cells[0], cells[2], cells[1]);
    }
    return text;
  });
}

/// The error of a few chains' mean is itself too uncertain for this test.
void warn_of_drift(const Samples& samples, const io::Log& log) {
  constexpr int kMinChains = 10;
  constexpr double kMaxErrors = 4;
  if (samples.alignment.depth() >= kMinChains &&
      std::abs(samples.drift) > kMaxErrors * samples.drift_error) {
    log.warn(
        fmt::format("the chains are not in equilibrium: their mean energy changed by {:.3g} +- "
                    "{:.2g} in the second half of the sweeps; give more --sweeps",
                    samples.drift, samples.drift_error));
  }
}

}  // namespace

SampleResult sample(const comm::Context& context, const SampleJob& job,
                    const io::Observer& observer) {
  const io::Log log(observer);
  io::check_apart(context.ranks(), {job.model.path, job.model.wild_type}, {job.output});
  std::optional<io::OutputClaim> claim;
  if (!job.output.empty()) {
    claim.emplace(context.ranks(), job.output, job.overwrite, log);
  }
  const SavedModel saved = open_model(context, job.model, log);
  const EnergyModel model(context, saved);
  SampleResult result{model.sample(job.settings, observer)};
  result.focus_energy = saved.focus.empty() ? std::numeric_limits<double>::quiet_NaN()
                                            : model.energies(saved.focus)[0];
  result.digest = result.alignment.digest() + reduce::Digest::of("energies", result.energies);
  warn_of_drift(result, log);
  if (claim) {
    write_samples(context.ranks(), result, job.output);
  }
  result.warnings = log.warnings();
  return result;
}

}  // namespace lockstep::potts
