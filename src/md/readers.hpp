/// The reader of each format. They work on a text that every rank holds, and so fail together.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lockstep/md/files.hpp"

namespace lockstep::md {

struct Text {
  std::string path;
  std::string content;  ///< UTF-8, with Unix line ends.

  /// These throw an `InputError` that starts with the path, and with the line if they know one.
  [[noreturn]] void refuse(std::string_view reason) const;
  [[noreturn]] void refuse_at(std::ptrdiff_t offset, std::string_view reason) const;
  /// `part` lies within the content.
  [[noreturn]] void refuse(std::string_view part, std::string_view reason) const;

  /// All of them, blank ones too, without their line ends.
  [[nodiscard]] std::vector<std::string_view> lines() const;

  /// Appends a line's numbers. They stand in Fortran's fields of this width, and so may touch.
  void read_fields(std::string_view line, std::size_t width, bool are_whole,
                   std::vector<double>& values) const;
};

System read_system_xml(const Text& file);
System read_prmtop(const Text& file, const AmberOptions& options);

/// Refuses a state whose global parameters differ from the system's.
State read_state_xml(const Text& file, const System& system);
State read_inpcrd(const Text& file);
State read_pdb(const Text& file, const io::Notify& notify);
bool looks_like_pdb(const Text& file);

}  // namespace lockstep::md
