/// Turns a table's mutants into a model's columns and states, and checks their wild types.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <utility>

#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "potts/alignment/records.hpp"
#include "potts/mutants/mutant_table.hpp"
#include "potts/mutants/notation.hpp"

namespace lockstep::potts {
namespace {

/// Some rows with one fault, of which a message names the first few.
struct FaultyRows {
  static constexpr std::size_t kMaxNamed = 5;
  std::uint64_t count = 0;
  std::vector<std::string> named;

  void add(std::uint64_t line, const std::string& text) {
    if (count++ < kMaxNamed) {
      named.push_back(fmt::format("line {}: {}", line, text));
    }
  }
  [[nodiscard]] std::string describe() const {
    return fmt::format(
        "{}{}", fmt::join(named, "; "),
        count > named.size() ? fmt::format("; and {} more", count - named.size()) : "");
  }
};

class MutantResolver {
 public:
  MutantResolver(const MutantTable& table, const SavedModel& saved, std::int64_t offset)
      : table_(&table),
        saved_(&saved),
        offset_(offset),
        states_(state_table(saved.model.alphabet)) {
    for (int i = 0; i < saved.model.length; ++i) {
      const std::int64_t number = saved.residues[i];
      if (number != Alignment::kNoResidue && !column_of_.emplace(number, i).second) {
        throw InputError(fmt::format(
            "the model gives the number {} to two columns, so mutants cannot name them", number));
      }
    }
  }

  void add(std::size_t row) {
    const std::uint64_t line = table_->line(row);
    const std::string& text = resolved_.names.emplace_back(table_->mutant(row));
    const std::optional<WrittenMutant> written =
        parse_mutant(text, letters(saved_->model.alphabet));
    if (!written) {
      table_->refuse(
          line, "expected a mutant such as A24G or A24G:L25P, and found " + io::in_quotes(text));
    }
    std::vector<Substitution>& substitutions = resolved_.mutants.substitutions;
    const std::size_t first = substitutions.size();
    FaultyRows* reason = written->is_other ? &unsupported_ : nullptr;
    for (const WrittenSubstitution& one : written->substitutions) {
      if (FaultyRows* fault = substitute(line, text, one, first)) {
        reason = fault;
      }
    }
    if (reason != nullptr) {
      reason->add(line, io::in_quotes(text));
      substitutions.resize(first);
    }
    if (text.empty()) {
      empty_.add(line, "''");
    }
    resolved_.is_scored.push_back(reason == nullptr);
    resolved_.mutants.end_mutant();
  }

  ResolvedMutants finish() {
    const std::string& path = table_->path();
    if (mismatched_.count > 0) {
      throw InputError(fmt::format("{}: {}{}", path, mismatched_.describe(), offset_hint()));
    }
    if (outside_.count > 0) {
      const std::string text =
          fmt::format("{}: {} mutants have a position that the model lacks, and get no score: {}",
                      path, outside_.count, outside_.describe());
      if (resolved_.mutants.substitutions.empty()) {
        throw InputError(text + offset_hint());
      }
      resolved_.warnings.push_back(text);
    }
    if (unsupported_.count > 0) {
      resolved_.warnings.push_back(fmt::format(
          "{}: {} mutants are no substitutions among the model's states, and get no score: {}",
          path, unsupported_.count, unsupported_.describe()));
    }
    if (empty_.count > 0) {
      resolved_.warnings.push_back(
          fmt::format("{}: {} mutants are empty, and are taken for the wild type: {}", path,
                      empty_.count, empty_.describe()));
    }
    return std::move(resolved_);
  }

 private:
  [[nodiscard]] int state_of(char letter) const {
    return states_[static_cast<unsigned char>(letter)];
  }

  /// Appends a substitution to the mutant that begins at `first`, or returns why it has no score.
  FaultyRows* substitute(std::uint64_t line, const std::string& text,
                         const WrittenSubstitution& one, std::size_t first) {
    const int gap = state_of('-');
    const std::int64_t position = one.position + offset_;
    wild_types_.emplace(position, state_of(one.from));
    const auto found = column_of_.find(position);
    if (found == column_of_.end()) {
      return &outside_;
    }
    const int column = found->second;
    const int wild_type = saved_->focus[column];
    if (state_of(one.from) != wild_type) {
      mismatched_.add(line, fmt::format("{} has the wild type {}, and the model has {} at {}",
                                        io::in_quotes(text), one.from,
                                        letters(saved_->model.alphabet)[wild_type], position));
    }
    const int state = state_of(one.to);
    if ((state == gap && one.to != '-') ||
        (saved_->model.ignores_gaps && (state == gap || wild_type == gap))) {
      return &unsupported_;
    }
    std::vector<Substitution>& substitutions = resolved_.mutants.substitutions;
    if (std::ranges::count(std::span(substitutions).subspan(first), column, &Substitution::column) >
        0) {
      table_->refuse(
          line, fmt::format("{} changes position {} twice", io::in_quotes(text), one.position));
    }
    substitutions.push_back({column, state});
    return nullptr;
  }

  /// Names the shift of the positions, if there is just one, under which the table's wild types are
  /// the focus's.
  [[nodiscard]] std::string offset_hint() const {
    constexpr std::size_t kMaxPositions = 256;
    constexpr std::size_t kMinEvidence = 3;
    // For each shift, the numbers of positions that would match and that would not.
    std::map<std::int64_t, std::array<std::size_t, 2>> tallies;
    const std::size_t used = std::min(kMaxPositions, wild_types_.size());
    std::for_each_n(wild_types_.begin(), used, [&](const auto& entry) {
      for (const auto& [number, column] : column_of_) {
        ++tallies[number - entry.first][saved_->focus[column] == entry.second ? 0 : 1];
      }
    });
    std::erase_if(tallies, [&](const auto& tally) {
      return tally.first == 0 || tally.second[1] > 0 ||
             tally.second[0] < std::max(kMinEvidence, used / 2);
    });
    return tallies.size() == 1 ? fmt::format(". The wild types would match with --offset {}",
                                             offset_ + tallies.begin()->first)
                               : "";
  }

  const MutantTable* table_;
  const SavedModel* saved_;
  std::int64_t offset_;
  StateTable states_;
  std::map<std::int64_t, int> column_of_;
  std::map<std::int64_t, int> wild_types_;  ///< The state that the table gives each position.
  FaultyRows mismatched_;
  FaultyRows outside_;
  FaultyRows empty_;
  FaultyRows unsupported_;
  ResolvedMutants resolved_;
};

}  // namespace

ResolvedMutants resolve_mutants(const MutantTable& table, const SavedModel& saved,
                                std::int64_t offset) {
  MutantResolver resolver(table, saved, offset);
  for (std::size_t row = 0; row < table.size(); ++row) {
    resolver.add(row);
  }
  return resolver.finish();
}

std::string single_mutants_table(const SavedModel& saved) {
  const std::string_view names = letters(saved.model.alphabet);
  std::string text = "mutant\tposition\tfrom\tto\n";
  for (std::size_t i = 0; i < saved.focus.size(); ++i) {
    const char from = names[saved.focus[i]];
    for (const char to : names) {
      if (to != from && to != '-' && from != '-' && saved.residues[i] >= 0) {
        text += fmt::format("{0}{1}{2}\t{1}\t{0}\t{2}\n", from, saved.residues[i], to);
      }
    }
  }
  return text;
}

}  // namespace lockstep::potts
