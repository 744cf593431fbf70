#include "sparse/header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "io/text/strings.hpp"
#include "lockstep/io/parameters.hpp"
#include "sparse/cells.hpp"
#include "sparse/fields.hpp"
#include "sparse/layout.hpp"
#include "sparse/names.hpp"
#include "sparse/sample.hpp"

namespace lockstep::sparse {
namespace {

using Kind = Header::Kind;
using Field = Header::Field;
using Symmetry = Header::Symmetry;
using Words = std::vector<std::string>;

Words words_of(std::string_view line) {
  Words words;
  for (Fields fields(line, ' '); fields.has_field();) {
    words.emplace_back(fields.text());
  }
  return words;
}

template <class T>
T meaning_of(const std::string& word, std::string_view what, const io::Words<T>& known) {
  Words names;
  for (const auto& [name, meaning] : known) {
    if (name == word) {
      return meaning;
    }
    names.push_back(name);
  }
  throw BadLine(fmt::format("the banner's {} is {}, and should be one of: {}", what,
                            io::in_quotes(word), fmt::join(names, ", ")));
}

void parse_banner(const Words& words, Header& header) {
  if (words.size() != 5 || words[0] != "matrixmarket") {
    throw BadLine("the banner should read %%MatrixMarket matrix FORMAT FIELD SYMMETRY");
  }
  meaning_of<bool>(words[1], "object", {{"matrix", true}});
  header.kind = meaning_of<Kind>(words[2], "format",
                                 {{"coordinate", Kind::coordinate}, {"array", Kind::array}});
  header.field = meaning_of<Field>(words[3], "field",
                                   {{"real", Field::real},
                                    {"double", Field::real},
                                    {"integer", Field::integer},
                                    {"unsigned-integer", Field::integer},
                                    {"pattern", Field::pattern},
                                    {"complex", Field::complex}});
  header.symmetry = meaning_of<Symmetry>(words[4], "symmetry",
                                         {{"general", Symmetry::general},
                                          {"symmetric", Symmetry::symmetric},
                                          {"skew-symmetric", Symmetry::skew},
                                          {"hermitian", Symmetry::symmetric}});
  if (header.field == Field::pattern &&
      (header.kind == Kind::array || header.symmetry == Symmetry::skew)) {
    throw BadLine("a pattern has no values, so it can be neither an array nor skew-symmetric");
  }
  header.fields = (header.kind == Kind::array ? 0 : 2) +
                  static_cast<int>(header.field != Field::pattern) +
                  static_cast<int>(header.field == Field::complex);
}

std::uint64_t array_entries(const Header& header) {
  const auto [rows, columns] = header.shape;
  std::uint64_t all = 0;
  if (__builtin_mul_overflow(rows, columns, &all)) {
    throw BadLine(
        fmt::format("the number of entries in an array of {} x {} overflows", rows, columns));
  }
  if (header.symmetry == Symmetry::general) {
    return all;
  }
  return (all - rows) / 2 + (header.symmetry == Symmetry::skew ? 0 : rows);
}

void parse_size(std::string_view line, Header& header) {
  const bool is_array = header.kind == Kind::array;
  if (words_of(line).size() != (is_array ? 2 : 3)) {
    throw BadLine(fmt::format("the size line is {}, and should give the numbers of {}",
                              io::in_quotes(io::trimmed(line)),
                              is_array ? "rows and columns" : "rows, columns and entries"));
  }
  Fields fields(line, ' ');
  const auto next = [&](const char* what) {
    fields.has_field();
    return fields.whole(what);
  };
  header.shape = {next("the number of rows"), next("the number of columns")};
  if (header.symmetry != Symmetry::general && header.shape.rows != header.shape.columns) {
    throw BadLine(fmt::format("a matrix with a symmetry must be square, and this one is {} x {}",
                              header.shape.rows, header.shape.columns));
  }
  header.promised = is_array ? array_entries(header) : next("the number of entries");
}

/// A comment may be the banner, or SNAP's "Nodes: N Edges: M".
void parse_comment(std::string_view line, Header& header) {
  const std::size_t start = line.find_first_not_of(" \t%#");
  const std::string text = io::lower_case(line.substr(start));
  const Words words = words_of(text);
  const bool has_name = !words.empty() && words[0] == "matrixmarket";
  // A misspelt banner must not turn the file into an edge list.
  if ((has_name && line.substr(0, start).ends_with('%')) ||
      (line.find("%%") < start && text.starts_with("matrix"))) {
    parse_banner(words, header);
  } else if (words.size() == 4 && words[0] == "nodes:" && words[2] == "edges:") {
    header.promised = io::parse_whole(words[3]);
  }
}

void parse_name(std::string_view comment, Header& header, std::uint64_t& name_bytes) {
  Cells splitter(',');
  const std::string_view index = io::next_word(comment);
  const std::span<const Cell> cells = splitter.split(comment);
  if (io::parse_whole(index) != header.labels.size() + 1 || cells.size() != 1) {
    throw BadLine(fmt::format("should give the name of index {}", header.labels.size() + 1));
  }
  check_name(cells[0].text);
  name_bytes += cells[0].text.size() + sizeof(std::string);
  if (name_bytes > kMaxNameBytes) {
    throw BadLine(fmt::format("the names are past the limit of {} bytes in all", kMaxNameBytes));
  }
  header.labels.emplace_back(cells[0].text);
}

/// Only a square matrix has names on both its sides.
void check_names(Header& header) {
  if (header.shape.rows != header.shape.columns) {
    header.labels.clear();
  }
  if (!header.labels.empty() && header.labels.size() != header.shape.rows) {
    throw BadLine(fmt::format("the matrix has {} rows, and the comments name {}", header.shape.rows,
                              header.labels.size()));
  }
}

class HeaderReader {
 public:
  /// True once enough is read.
  bool take(const SourceText::Piece& line) {
    const std::string_view text = io::trimmed(line.text);
    if (text.find_first_not_of(" \t\f\v,;") == std::string_view::npos) {
      return false;
    }
    refuse_error_cell(text);
    if (is_comment_mark(text[0]) && (header_.is_market() || !is_line_of_hashtags(text))) {
      take_comment(line, text);
      return false;
    }
    if (header_.is_market()) {
      parse_size(line.text, header_);
      check_names(header_);
      header_.body = line.end;
      return true;
    }
    return sample_.add(line);
  }

  Header finish(SourceText& text, bool is_whole, Purpose purpose, const ReadOptions& options) {
    if (header_.is_market()) {
      if (is_whole) {
        throw DamagedFile(text.path() + ": truncated: it ends before the line that gives the size");
      }
      return std::move(header_);
    }
    if (sample_.lines.empty()) {
      throw InputError(text.path() + ": is empty: it has no Matrix Market banner, and no edge");
    }
    sample_.is_whole = is_whole;
    sample_.path = text.path();
    try {
      sample_.split();
      lay_out(sample_, purpose, options, header_);
    } catch (const BadLine& fault) {
      throw InputError(fmt::format("{}: line {}: {}", text.path(),
                                   text.file().line_at(sample_.lines[0].begin), fault.what()));
    }
    if (header_.doubtful_size) {
      header_.doubtful_size->line = text.file().line_at(sample_.lines[0].begin);
    }
    return std::move(header_);
  }

 private:
  void take_comment(const SourceText::Piece& line, std::string_view text) {
    if (header_.is_market()) {
      if (text.starts_with(kNameComment)) {
        parse_name(text.substr(kNameComment.size()), header_, name_bytes_);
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

Header read_header(SourceText& text, Purpose purpose, const ReadOptions& options) {
  HeaderReader reader;
  text.file().select(0);
  for (auto line = text.next(1); !line.text.empty(); line = text.next(1)) {
    bool is_enough = false;
    try {
      is_enough = reader.take(line);
    } catch (const BadLine& fault) {
      throw InputError(
          fmt::format("{}: line {}: {}", text.path(), text.line_at(line, 0), fault.what()));
    }
    if (is_enough) {
      return reader.finish(text, false, purpose, options);
    }
  }
  return reader.finish(text, true, purpose, options);
}

}  // namespace lockstep::sparse
