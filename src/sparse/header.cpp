#include "sparse/header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/text.hpp"
#include "lockstep/io/run_file.hpp"
#include "sparse/fields.hpp"

namespace lockstep::sparse {
namespace {

using Kind = Header::Kind;
using Field = Header::Field;
using Symmetry = Header::Symmetry;
using Words = std::vector<std::string>;

void refuse_binary(const std::string& path) {
  constexpr std::size_t kTarMark = 257;
  const std::string head = io::InputFile(path).head(kTarMark + 5);
  const auto refuse = [&](std::string_view format, std::string_view remedy) {
    throw InputError(fmt::format("{}: is {}; {}", path, format, remedy));
  };
  if (io::looks_like_hdf5(head) || head.starts_with("MATLAB")) {
    refuse(head.starts_with("MATLAB") ? "a MATLAB file" : "an HDF5 file",
           "only Matrix Market files and edge lists are read");
  }
  if (head.size() == kTarMark + 5 && head.ends_with("ustar")) {
    refuse("a tar archive", "take the matrix out of it first");
  }
}

Words words_of(std::string_view line, char separator) {
  Words words;
  for (Fields fields(line, separator); fields.has_field();) {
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
  header.fields = header.index_fields() + static_cast<int>(header.field != Field::pattern) +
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
  if (words_of(line, ' ').size() != (is_array ? 2 : 3)) {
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
  const Words words = words_of(text, ' ');
  const bool has_name = !words.empty() && words[0] == "matrixmarket";
  // A misspelt banner must not turn the file into an edge list.
  if ((has_name && line.substr(0, start).ends_with('%')) ||
      (line.find("%%") < start && text.starts_with("matrix"))) {
    parse_banner(words, header);
  } else if (words.size() == 4 && words[0] == "nodes:" && words[2] == "edges:") {
    header.promised = io::parse_whole(words[3]);
  }
}

/// What follows the first field.
char separator_of(std::string_view line) {
  line = io::trimmed(line);
  const std::size_t at = line.find_first_not_of(" \t", line.find_first_of(" \t,;"));
  return at != std::string_view::npos && (line[at] == ',' || line[at] == ';') ? line[at] : ' ';
}

/// The line's titles, if it has names alone. They may hold blanks if something else parts them.
Words titles_in(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(" \t\r\n,;") + 1);
  const std::size_t at = line.find_first_of(",;");
  const char separator = at != std::string_view::npos ? line[at] : '\t';
  Words titles;
  for (std::size_t begin = 0, end = 0; end != std::string_view::npos; begin = end + 1) {
    end = line.find(separator, begin);
    titles.emplace_back(io::trimmed(line.substr(begin, end - begin)));
  }
  if (titles.size() == 1) {
    titles = words_of(titles[0] + '\n', ' ');
  }
  for (std::string& title : titles) {
    std::erase(title, '"');
  }
  std::erase(titles, "");
  const auto is_name = [](const std::string& title) {
    return std::isalpha(static_cast<unsigned char>(title[0])) != 0;
  };
  return titles.size() >= 2 && std::ranges::all_of(titles, is_name) ? titles : Words{};
}

/// The vertices must come first, and not after a column that numbers the lines.
void check_titles(const Words& titles, Header& header) {
  if (std::ssize(titles) < header.fields) {
    throw BadLine(fmt::format(
        "has {} fields under {} titles; if a column without a title numbers the lines, remove it",
        header.fields, titles.size()));
  }
  for (const std::string& title : std::span(titles).subspan(2)) {
    if (const Words ends{"source", "target", "src", "dst", "from", "to"};
        std::ranges::count(ends, io::lower_case(title)) > 0) {
      throw BadLine(
          fmt::format("the vertices must be in the first two columns, and column {} comes later",
                      io::in_quotes(title)));
    }
  }
  header.notices.push_back(
      fmt::format("a line of titles was skipped; the vertices are in columns {} and {}",
                  io::in_quotes(titles[0]), io::in_quotes(titles[1])));
}

void parse_first_edge(std::string_view line, Header& header) {
  header.separator = separator_of(line);
  const Words words = words_of(line, header.separator);
  if (words.size() < 2) {
    throw BadLine(fmt::format("{} is neither a Matrix Market banner nor an edge of two vertex ids",
                              io::in_quotes(io::trimmed(line))));
  }
  header.fields = static_cast<int>(words.size());
  header.field = header.fields > 2 && words[2] != "{}" ? Field::real : Field::pattern;
}

/// True if the header ends with this line.
bool parse_line(const io::TextFile::Piece& line, Words& titles, Header& header) {
  const std::string_view text = line.text.substr(line.text.find_first_not_of(" \t,;"));
  if (!Fields(text, ' ').has_field()) {
    if (header.kind == Kind::edge_list && line.text.find_first_of("%#") != std::string_view::npos) {
      parse_comment(line.text, header);
    }
    return false;
  }
  if (header.kind != Kind::edge_list) {
    parse_size(line.text, header);
    header.body = line.offset + line.text.size() - (line.is_cut ? 1 : 0);
    return true;
  }
  if (titles.empty()) {
    titles = titles_in(line.text);
    if (!titles.empty()) {
      return false;
    }
  }
  parse_first_edge(line.text, header);
  if (!titles.empty()) {
    check_titles(titles, header);
  }
  header.body = line.offset;
  return true;
}

}  // namespace

Header read_header(io::TextFile& file, const std::string& path) {
  refuse_binary(path);
  Header header;
  Words titles;
  file.select(0);
  for (auto line = file.next(1); !line.text.empty(); line = file.next(1)) {
    try {
      if (parse_line(line, titles, header)) {
        if (header.kind == Kind::edge_list &&
            io::lower_case(path).find(".mtx") != std::string::npos) {
          header.notices.emplace_back(
              "it has no Matrix Market banner, so even its first line is an edge");
        }
        return header;
      }
    } catch (const BadLine& fault) {
      throw InputError(
          fmt::format("{}: line {}: {}", path, file.line_at(line.offset), fault.what()));
    }
  }
  if (header.kind != Kind::edge_list) {
    throw DamagedFile(path + ": truncated: it ends before the line that gives the size");
  }
  if (!titles.empty()) {
    throw InputError(path + ": has text, but neither a Matrix Market banner nor an edge");
  }
  header.notices.emplace_back("the file has no entries");
  return header;
}

}  // namespace lockstep::sparse
