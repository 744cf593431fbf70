/// A table of mutants, as deep mutational scans publish them: CSV or TSV with any further columns,
/// or a bare list.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/cells.hpp"
#include "lockstep/potts/energy.hpp"

namespace lockstep::potts {

class MutantTable {
 public:
  static constexpr std::size_t kMaxBytes = std::size_t{1} << 30;

  /// Finds the rows and the layout of a file's text. `wanted` is the title of the mutants' column,
  /// or empty. Throws an `InputError` that names `path` and the line.
  MutantTable(std::string path, std::string text, const Alphabet& alphabet,
              const std::string& wanted);
  MutantTable(const MutantTable&) = delete;
  MutantTable& operator=(const MutantTable&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const io::Cells& titles() const { return titles_; }
  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] std::uint64_t line(std::size_t row) const { return rows_[row].line; }
  /// Returns a row's cells, one for each title.
  [[nodiscard]] io::Cells cells(std::size_t row) const;
  /// Returns the text of a row's mutant.
  [[nodiscard]] std::string mutant(std::size_t row) const;

  [[noreturn]] void refuse(std::uint64_t line, const std::string& reason) const;

 private:
  struct Row {
    std::uint64_t line;
    std::string_view text;
  };

  void find_rows();
  void find_titles(const std::string& wanted);
  void find_mutant_columns(const std::string& wanted);
  [[nodiscard]] std::vector<std::size_t> columns_with_mutants() const;
  [[nodiscard]] io::Cells split(std::string_view line) const;
  [[nodiscard]] bool has_substitutions(std::string_view cell) const;

  std::string path_;
  std::string text_;
  Alphabet alphabet_;
  std::vector<Row> rows_;
  char separator_ = '\n';  ///< A line end means that a row is one cell.
  io::Cells titles_;
  std::uint64_t title_line_ = 0;  ///< It is 0 if the file has no titles.
  /// The column of the mutants, or those of the wild type, the position and the new residue.
  std::vector<std::size_t> columns_;
};

/// A table's mutants in a model's columns and states.
struct ResolvedMutants {
  Mutants mutants;  ///< One for each row. An unscored one has no substitutions.
  std::vector<std::string> names;
  std::vector<bool> is_scored;
  std::vector<std::string> warnings;
};

/// Adds `offset` to the positions, and checks each wild type against the model's focus. A mutant
/// outside the model's positions or states is left unscored, with a warning.
ResolvedMutants resolve_mutants(const MutantTable& table, const SavedModel& saved,
                                std::int64_t offset);

/// Returns the text of a table of every single substitution in the focus sequence.
std::string single_mutants_table(const SavedModel& saved);

}  // namespace lockstep::potts
