/// The sample of a table's first lines from which its separator and layout are detected.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/text_file.hpp"

namespace lockstep::sparse {

/// Every rank takes the same sample, whatever the rank count.
struct Sample {
  struct Line {
    std::uint64_t begin;  ///< The offsets of the line in the file's text.
    std::uint64_t end;
    std::string text;
    std::vector<std::string> cells;  ///< The cells up to the last that isn't empty.
    std::vector<bool> quoted;

    /// A cell's text, which is empty past the line's end.
    [[nodiscard]] std::string_view operator[](std::size_t field) const {
      return field < cells.size() ? std::string_view(cells[field]) : std::string_view();
    }
  };

  std::string path;
  std::vector<Line> lines;  ///< The lines that are neither comments nor blank.
  std::uint64_t bytes = 0;
  bool is_complete = false;  ///< Whether the file has no more lines.
  std::uint64_t start = 0;   ///< The offset after a spreadsheet's "sep=" line, if there is one.
  char separator = ' ';
  std::string last_comment;  ///< The comment just before the first line.
  bool has_networkx_heading = false;

  /// Adds a line, and returns true once the sample is large enough.
  bool add(const io::TextFile::Piece& line);
  /// Detects the separator, and splits the lines into cells. Throws a `BadLine` if the first line
  /// can't be split. Any other such line is left out, and the parser reports it later.
  void split();
};

/// The offset in the file's text just after a piece, not counting a line end that was added.
inline std::uint64_t end_offset(const io::TextFile::Piece& piece) {
  return piece.offset + piece.text.size() - (piece.is_cut ? 1 : 0);
}

using SampleLines = std::span<const Sample::Line>;

/// Whether a line is like "#cats,#dogs", which is an edge and not a comment.
bool is_line_of_hashtags(std::string_view line);

/// Whether a field holds consecutive numbers from `first` on.
bool counts_lines(SampleLines lines, std::size_t field, std::uint64_t first);
/// The same, from 0 or 1.
bool counts_lines(SampleLines lines, std::size_t field);

/// Whether at least half the lines begin with a number and the next, as a path's edges do.
bool resembles_path(SampleLines lines);

}  // namespace lockstep::sparse
