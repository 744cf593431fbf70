/// A table's first lines, from which its layout is told.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sparse/source_text.hpp"

namespace lockstep::sparse {

/// Every rank takes the same sample, whatever the rank count.
struct Sample {
  struct Line {
    std::uint64_t begin;
    std::uint64_t end;
    std::string text;
    std::vector<std::string> cells;  ///< Up to the last that isn't empty.
    std::vector<bool> quoted;

    /// Empty past the line's end.
    [[nodiscard]] std::string_view operator[](std::size_t field) const {
      return field < cells.size() ? std::string_view(cells[field]) : std::string_view();
    }
  };

  std::string path;
  std::vector<Line> lines;  ///< Without comments and blank lines.
  std::uint64_t bytes = 0;
  bool is_whole = false;    ///< Whether the file has no more.
  std::uint64_t start = 0;  ///< The offset after a spreadsheet's "sep=" line, if there is one.
  char separator = ' ';
  std::string last_comment;  ///< Before the first line.
  bool has_networkx_heading = false;

  /// True once the sample is large enough.
  bool add(const SourceText::Piece& line);
  /// Finds the separator and the cells. Throws a `BadLine` if the first line can't be split, and
  /// leaves out any other such line, whose fault the reader reports.
  void split();
};

using SampleLines = std::span<const Sample::Line>;

/// Such as "#cats,#dogs", which is an edge and no comment.
bool is_line_of_hashtags(std::string_view line);

/// Whether a field holds consecutive numbers from `first` on.
bool counts_lines(SampleLines lines, std::size_t field, std::uint64_t first);
/// The same, from 0 or 1.
bool counts_lines(SampleLines lines, std::size_t field);

}  // namespace lockstep::sparse
