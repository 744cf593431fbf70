/// The numbers and the atoms' names in a prmtop's sections.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "md/readers.hpp"

namespace lockstep::md {

/// The text must outlive it.
class Sections {
 public:
  /// Refuses, by name, each section that holds physics which isn't computed, or that isn't known.
  explicit Sections(const Text& file);

  [[nodiscard]] const Text& file() const { return *file_; }
  [[nodiscard]] bool has(const std::string& flag) const { return sections_.contains(flag); }
  /// Refuses a section that is missing.
  [[nodiscard]] std::span<const double> all(const std::string& flag) const;
  /// Also refuses one of another length.
  [[nodiscard]] std::span<const double> exactly(const std::string& flag, double count) const;

  /// In upper case. There may be none, or another number than there are atoms.
  [[nodiscard]] const std::vector<std::string>& atom_names() const { return atom_names_; }

  /// Throws an `InputError` that names the section and its line.
  [[noreturn]] void refuse(const std::string& flag, std::string_view reason) const;

 private:
  struct Section {
    std::string_view heading;
    bool holds_numbers = false;
    bool holds_names = false;
    bool are_whole = false;
    std::size_t width = 0;
    std::vector<double> values;
  };

  Section& open(std::string_view heading);
  void read_format(std::string_view line, Section& section) const;
  void read_numbers(std::string_view line, Section& section);
  void read_names(std::string_view line);

  const Text* file_;
  std::map<std::string, Section> sections_;
  std::size_t numbers_ = 0;  ///< In all sections.
  std::vector<std::string> atom_names_;
};

}  // namespace lockstep::md
