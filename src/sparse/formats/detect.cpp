/// Reads a file's first lines, and tells Matrix Market from a table.
#include "sparse/formats/header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/text/strings.hpp"
#include "sparse/formats/matrix_market.hpp"
#include "sparse/formats/parse/cells.hpp"
#include "sparse/formats/parse/number_scanner.hpp"
#include "sparse/formats/tables/layout.hpp"
#include "sparse/formats/tables/sample.hpp"

namespace lockstep::sparse {
namespace {

/// Throws an `InputError` for the binary formats in which people often have their matrices.
void refuse_binary_format(const io::TextFile& file) {
  constexpr std::size_t kTarMagicOffset = 257;
  constexpr std::string_view kTarMagic = "ustar";
  constexpr std::string_view kOnlyText =
      "only Matrix Market, tables of text and Lockstep's own HDF5 files are read";
  const std::string_view head = file.signature();
  const auto refuse = [&](std::string_view format, std::string_view remedy) {
    throw InputError(fmt::format("{}: is {}; {}", file.path(), format, remedy));
  };
  if (head.starts_with("MATLAB")) {
    refuse("a MATLAB file", kOnlyText);
  }
  if (head.starts_with("\x93NUMPY")) {
    refuse("a binary NumPy file", kOnlyText);
  }
  if (head.size() == kTarMagicOffset + kTarMagic.size() && head.ends_with(kTarMagic)) {
    refuse("a tar archive", "take the matrix out of it first");
  }
}

/// A comment before the first entry may be Matrix Market's banner, or SNAP's "Nodes: N Edges: M".
void parse_comment(std::string_view line, Header& header) {
  const std::size_t start = line.find_first_not_of(" \t%#");
  const std::string text = io::lower_case(line.substr(start));
  const std::vector<std::string> words = split_words(text);
  const bool has_name = !words.empty() && words[0] == "matrixmarket";
  // A misspelt banner must not turn the file into an edge list.
  if ((has_name && line.substr(0, start).ends_with('%')) ||
      (line.find("%%") < start && text.starts_with("matrix"))) {
    parse_banner(words, header);
  } else if (words.size() == 4 && words[0] == "nodes:" && words[2] == "edges:") {
    header.declared_entries = io::parse_whole(words[3]);
  }
}

/// Takes lines until it has Matrix Market's size line, or a large enough sample of a table.
class HeaderReader {
 public:
  /// Returns true once no more lines are needed.
  bool take(const io::TextFile::Piece& line) {
    const std::string_view text = io::trimmed(line.text);
    if (text.find_first_not_of(" \t\f\v,;") == std::string_view::npos) {
      return false;
    }
    refuse_error_cell(text);
    if (is_comment_mark(text[0]) && (header_.is_matrix_market() || !is_line_of_hashtags(text))) {
      take_comment(line, text);
      return false;
    }
    if (header_.is_matrix_market()) {
      parse_size_line(line.text, header_);
      check_name_count(header_);
      header_.body_offset = end_offset(line);
      return true;
    }
    return sample_.add(line);
  }

  /// `is_complete` tells whether the file ended before `take` had enough.
  Header finish(io::TextFile& file, bool is_complete, Purpose purpose, const ReadOptions& options) {
    if (header_.is_matrix_market()) {
      if (is_complete) {
        throw DamagedFile(file.path() + ": truncated: it ends before the line that gives the size");
      }
      return std::move(header_);
    }
    if (sample_.lines.empty()) {
      throw InputError(file.path() + ": is empty: it has no Matrix Market banner, and no edge");
    }
    sample_.is_complete = is_complete;
    sample_.path = file.path();
    try {
      sample_.split();
      detect_layout(sample_, purpose, options, header_);
    } catch (const BadLine& fault) {
      throw InputError(fmt::format("{}: line {}: {}", file.path(),
                                   file.line_at(sample_.lines[0].begin), fault.what()));
    }
    if (header_.ambiguous_size_line) {
      header_.ambiguous_size_line->line = file.line_at(sample_.lines[0].begin);
    }
    return std::move(header_);
  }

 private:
  void take_comment(const io::TextFile::Piece& line, std::string_view text) {
    if (header_.is_matrix_market()) {
      if (text.starts_with(kNameComment)) {
        parse_name_comment(text.substr(kNameComment.size()), header_, name_bytes_);
      }
    } else if (sample_.lines.empty()) {
      parse_comment(line.text, header_);
      sample_.last_comment = text;
      sample_.has_networkx_heading |= text.starts_with("# GMT ");
    }
  }

  Header header_;
  Sample sample_;
  std::uint64_t name_bytes_ = 0;
};

}  // namespace

Header read_header(io::TextFile& file, Purpose purpose, const ReadOptions& options) {
  refuse_binary_format(file);
  HeaderReader reader;
  file.select(0);
  for (auto line = file.next(1); !line.text.empty(); line = file.next(1)) {
    bool is_enough = false;
    try {
      is_enough = reader.take(line);
    } catch (const BadLine& fault) {
      throw InputError(
          fmt::format("{}: line {}: {}", file.path(), file.line_at(line.offset), fault.what()));
    }
    if (is_enough) {
      return reader.finish(file, false, purpose, options);
    }
  }
  return reader.finish(file, true, purpose, options);
}

}  // namespace lockstep::sparse
