/// Splits a prmtop into its %FLAG sections, and parses their numbers and names.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "md/formats/input_text.hpp"
#include "md/formats/refusals.hpp"

namespace lockstep::md {

/// The parsed sections of one prmtop. The text must outlive this object.
class PrmtopSections {
 public:
  explicit PrmtopSections(const InputText& file);

  [[nodiscard]] const InputText& file() const { return *file_; }
  [[nodiscard]] bool has(const std::string& flag) const { return sections_.contains(flag); }
  /// Returns a section's numbers, and refuses the file if the section is missing.
  [[nodiscard]] std::span<const double> all(const std::string& flag) const;
  /// Returns a section's numbers, and refuses the file unless there are exactly `count`.
  [[nodiscard]] std::span<const double> exactly(const std::string& flag, double count) const;

  /// Returns a section's names in upper case. Their count is unchecked, and may be zero.
  [[nodiscard]] std::span<const std::string> names(const std::string& flag) const;

  /// Checks an index that counts from 1, and converts the index to count from 0.
  [[nodiscard]] int place(const std::string& flag, double number, double count) const;

  /// Refuses, by name, each section that is unknown or holds physics which is not supported.
  void refuse_unknown(Refusals& refusals) const;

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
    std::vector<std::string> names;
  };

  Section& open(std::string_view heading);
  void read_format(std::string_view line, Section& section) const;
  void read_numbers(std::string_view line, Section& section);
  static void read_names(std::string_view line, Section& section);

  const InputText* file_;
  std::map<std::string, Section> sections_;
  std::size_t numbers_ = 0;  ///< The count of numbers in all sections.
};

}  // namespace lockstep::md
