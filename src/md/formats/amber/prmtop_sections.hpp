/// Splits a prmtop into its %FLAG sections, and parses their numbers and the atoms' names.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "md/formats/input_text.hpp"

namespace lockstep::md {

/// The parsed sections of one prmtop. The text must outlive this object.
class PrmtopSections {
 public:
  /// Refuses, by name, any section that is unknown or that holds physics which is not supported.
  explicit PrmtopSections(const InputText& file);

  [[nodiscard]] const InputText& file() const { return *file_; }
  [[nodiscard]] bool has(const std::string& flag) const { return sections_.contains(flag); }
  /// Returns a section's numbers, and refuses the file if the section is missing.
  [[nodiscard]] std::span<const double> all(const std::string& flag) const;
  /// Returns a section's numbers, and refuses the file unless there are exactly `count`.
  [[nodiscard]] std::span<const double> exactly(const std::string& flag, double count) const;

  /// Returns the names in upper case. Their count may differ from the atom count, and may be zero.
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

  const InputText* file_;
  std::map<std::string, Section> sections_;
  std::size_t numbers_ = 0;  ///< The count of numbers in all sections.
  std::vector<std::string> atom_names_;
};

}  // namespace lockstep::md
