/// Scores the sequences of an alignment, or the mutants of a table, and writes them as a table.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "io/files/input_file.hpp"
#include "io/parallel/raw_file.hpp"
#include "io/text/text_file.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/data.hpp"
#include "lockstep/io/output.hpp"
#include "lockstep/potts/model_jobs.hpp"
#include "potts/formats/csv.hpp"
#include "potts/mutants/mutant_table.hpp"
#include "potts/scoring/model_inputs.hpp"

namespace lockstep::potts {
namespace {

constexpr double kNoScore = std::numeric_limits<double>::quiet_NaN();

void check_score_options(ScoreJob job) {
  const io::Parameters parameters = parameters_of(job);
  io::validate(parameters);
  if (!job.sequences.empty() && !job.mutants.empty()) {
    throw InputError("give --sequences or --mutants, and not both");
  }
  if (job.mutants.empty()) {
    io::refuse_unused(parameters, {"mutant-column", "offset"}, "without --mutants");
  }
  if (job.sequences.empty()) {
    io::refuse_unused(parameters, {"format", "sequence-column"}, "without --sequences");
  }
  if (*job.offset != std::floor(*job.offset)) {
    throw InputError(fmt::format("--offset must be a whole number, and is {}", *job.offset));
  }
}

/// Writes the root's rows, of which `row(n)` gives the cells.
template <class Row>
void write_score_table(const comm::Communicator& ranks, const std::string& path,
                       const io::Cells& titles, std::size_t count, const Row& row) {
  if (path.empty()) {
    return;
  }
  const char separator = separator_for(path);
  io::write_in_turns(ranks, path, [&](const io::Put& put) {
    for (std::size_t n = 0; n <= count && ranks.is_root(); ++n) {
      put(joined_cells(n == 0 ? titles : row(n - 1), separator));
    }
  });
}

void score_sequences(const comm::Context& context, const ScoreJob& job, const SavedModel& saved,
                     const io::Log& log, ScoreResult& result) {
  LoadedAlignment loaded = read_in_model_columns(
      context, job.sequences, {.format = *job.format, .sequence_column = job.sequence_column},
      saved, log);
  const std::vector<std::uint8_t>& states = loaded.alignment.states;
  if (saved.model.ignores_gaps &&
      std::ranges::count(states, state_count(saved.model.alphabet) - 1) > 0) {
    log.note("the model ignores gaps, so they add nothing to a sequence's energy");
  }
  const EnergyModel model(context, saved);
  result.focus_energy = saved.focus.empty() ? kNoScore : model.energies(saved.focus)[0];
  result.energies = model.energies(states);
  result.names = std::move(loaded.names);
  for (std::size_t n = 0; n < result.names.size(); ++n) {
    result.names[n] = result.names[n].empty() ? std::to_string(n + 1) : result.names[n];
    result.changes.push_back(result.energies[n] - result.focus_energy);
  }
  result.digest = reduce::Digest::of("energies", result.energies);
  write_score_table(context.ranks(), job.output, {"name", "energy", "energy_change"},
                    result.names.size(), [&](std::size_t n) {
                      return io::Cells{result.names[n], number_cell(result.energies[n]),
                                       number_cell(result.changes[n])};
                    });
}

std::string read_mutants_text(const comm::Context& context, const std::string& path) {
  std::string text;
  context.ranks().together([&] {
    if (const std::string* given = io::text_in_memory(context.ranks(), path)) {
      text = *given;
    } else {
      io::InputFile(path).refuse_pipe();
      text = io::read_text(path, MutantTable::kMaxBytes);
    }
  });
  // Each row gets a place in the table, a name, its substitutions and its results.
  constexpr double kRowBytes = 200;
  context.require_memory({.host = 2.0 * static_cast<double>(text.size()) +
                                  kRowBytes * static_cast<double>(std::ranges::count(text, '\n'))},
                         path);
  return text;
}

void score_mutants(const comm::Context& context, const ScoreJob& job, const SavedModel& saved,
                   const io::Log& log, ScoreResult& result) {
  if (saved.focus.empty()) {
    throw InputError(job.model.path +
                     ": has no focus sequence to mutate; give one with --wild-type FILE, or score "
                     "whole --sequences");
  }
  const bool has_table = !job.mutants.empty();
  const MutantTable table(
      has_table ? job.mutants : job.model.path,
      has_table ? read_mutants_text(context, job.mutants) : single_mutants_table(saved),
      saved.model.alphabet, job.mutant_column);
  ResolvedMutants resolved = resolve_mutants(table, saved, static_cast<std::int64_t>(*job.offset));
  log.warn(resolved.warnings);
  const EnergyModel model(context, saved);
  const Mutants& mutants = resolved.mutants;
  result.focus_energy = model.energies(saved.focus)[0];
  result.changes = model.effects(saved.focus, mutants);
  result.names = std::move(resolved.names);
  for (std::size_t m = 0; m < mutants.size(); ++m) {
    result.changes[m] = resolved.is_scored[m] ? result.changes[m] : kNoScore;
    result.energies.push_back(result.focus_energy + result.changes[m]);
    result.singles.emplace_back(-1, -1);
    if (mutants.starts[m + 1] == mutants.starts[m] + 1) {
      const Substitution one = mutants.substitutions[mutants.starts[m]];
      result.singles.back() = {saved.residues[one.column], one.state};
    }
  }
  result.unscored = std::ranges::count(resolved.is_scored, false);
  result.digest = reduce::Digest::of("energy changes", result.changes);

  io::Cells titles = table.titles();
  std::string title = "energy_change";
  for (int k = 2; std::ranges::count(titles, title) > 0; ++k) {
    title = fmt::format("energy_change_{}", k);
  }
  titles.push_back(title);
  write_score_table(context.ranks(), job.output, titles, table.size(), [&](std::size_t row) {
    io::Cells cells = table.cells(row);
    cells.push_back(number_cell(result.changes[row]));
    return cells;
  });
}

}  // namespace

ScoreResult score(const comm::Context& context, const ScoreJob& job, const io::Observer& observer) {
  check_score_options(job);
  const io::Log log(observer);
  io::check_apart(context.ranks(),
                  {job.model.path, job.model.wild_type, job.sequences, job.mutants}, {job.output});
  std::optional<io::OutputClaim> claim;
  if (!job.output.empty()) {
    claim.emplace(context.ranks(), job.output, job.overwrite, log);
  }
  const SavedModel saved = open_model(context, job.model, log);
  ScoreResult result{saved.model.alphabet, saved.model.length, job.sequences.empty()};
  (result.has_mutants ? score_mutants : score_sequences)(context, job, saved, log, result);
  result.warnings = log.warnings();
  return result;
}

}  // namespace lockstep::potts
