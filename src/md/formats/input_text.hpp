/// The whole text of an input file. Every rank holds the text and parses it, so all ranks fail
/// together.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::md {

/// A file's path and content, with the means to refuse the file.
struct InputText {
  std::string path;
  std::string content;  ///< The text as `io::read_text` returns it: UTF-8, with Unix line ends.

  /// Throws an `InputError` whose message starts with the path.
  [[noreturn]] void refuse(std::string_view reason) const;
  /// Throws an `InputError` that also names the line at an offset into the content.
  [[noreturn]] void refuse_at(std::ptrdiff_t offset, std::string_view reason) const;
  /// Throws an `InputError` that also names the line of `part`, which is a view of the content.
  [[noreturn]] void refuse(std::string_view part, std::string_view reason) const;

  /// Appends the numbers of a line, which stand in Fortran fields of this width and so may touch.
  void read_fields(std::string_view line, std::size_t width, bool are_whole,
                   std::vector<double>& values) const;
};

}  // namespace lockstep::md
