#include "sparse/sample.hpp"

#include <algorithm>

#include "io/text/strings.hpp"
#include "sparse/cells.hpp"
#include "sparse/fields.hpp"

namespace lockstep::sparse {
namespace {

constexpr std::size_t kSampleLines = 1000;
constexpr std::size_t kSampleBytes = 1 << 20;
constexpr std::size_t kMinSampleLines = 3;

/// Such as "1 2 0", which is what a comma leaves of "1 2 0,5".
bool is_run_of_numbers(const Cell& cell) {
  std::string_view rest = cell.text;
  return !cell.is_quoted && is_number(io::next_word(rest)) && is_number(io::next_word(rest));
}

/// NetworkX's dictionaries and tuples hold commas, in lines that blanks part.
bool has_python_between_blanks(std::string_view line) {
  const std::size_t brace = line.find(" {");
  return (brace != std::string_view::npos && brace > 0 && is_dictionary(line.substr(brace + 1)) &&
          line[brace - 1] != ',' && line.find('"') > brace) ||
         (line.starts_with('(') && line.find(") (") != std::string_view::npos);
}

/// Tabs that indent or align numbers are only blanks.
bool is_aligned_by_tabs(std::span<const Cell> first) {
  const std::span<const Cell> used = first.first(filled_cells(first));
  const auto is_empty = [](const Cell& cell) { return cell.text.empty(); };
  return std::ranges::any_of(used, is_run_of_numbers) ||
         std::ranges::any_of(used.subspan(std::min<std::size_t>(1, used.size())), is_empty);
}

bool parts_most_lines(SampleLines lines, char separator) {
  Cells splitter(separator);
  std::size_t parted = 0;
  std::size_t indented = 0;
  for (const Sample::Line& line : lines) {
    try {
      const std::span<const Cell> cells = splitter.split(line.text);
      if ((is_run_of_numbers(cells[0]) && (cells.size() == 1 || &line == lines.data())) ||
          (separator == '\t' && &line == lines.data() && is_aligned_by_tabs(cells))) {
        return false;
      }
      parted += filled_cells(cells) >= 2 ? 1 : 0;
      indented += cells[0].text.empty() ? 1 : 0;
    } catch (const BadLine&) {
      continue;  // The separator doesn't part this line.
    }
  }
  return 2 * parted > lines.size() - (lines.size() == 2 ? 1 : 0) &&
         (separator != '\t' || indented < lines.size());
}

char separator_of(const Sample& sample) {
  const SampleLines lines = sample.lines;
  // NetworkX's adjacency list may begin with a single tuple, whose commas would pass for
  // separators.
  if (std::ranges::any_of(sample.has_networkx_heading ? lines : lines.first(1),
                          has_python_between_blanks, &Sample::Line::text)) {
    return ' ';
  }
  // In this order, since names between tabs may hold commas, and so may numbers between semicolons.
  for (const char separator : {'\t', ';', ',', '|'}) {
    if (lines[0].text.find(separator) != std::string::npos && parts_most_lines(lines, separator)) {
      return separator;
    }
  }
  return ' ';
}

}  // namespace

bool Sample::add(const SourceText::Piece& line) {
  const std::string_view text = line.text.substr(0, line.text.size() - 1);
  if (lines.empty() && text.size() == 5 && text.starts_with("sep=")) {
    start = line.end;
    return false;
  }
  lines.push_back({line.begin, line.end, std::string(text)});
  bytes += text.size();
  return lines.size() == kSampleLines || (bytes >= kSampleBytes && lines.size() >= kMinSampleLines);
}

void Sample::split() {
  separator = separator_of(*this);
  Cells splitter(separator);
  for (Line& line : lines) {
    try {
      const std::span<const Cell> cells = splitter.split(line.text);
      for (const Cell& cell : cells.first(filled_cells(cells))) {
        line.cells.emplace_back(cell.text);
        line.quoted.push_back(cell.is_quoted);
      }
    } catch (const BadLine&) {
      if (&line == lines.data()) {
        throw;
      }
    }
  }
  if (lines[0].cells.empty()) {
    throw BadLine("has only empty fields");
  }
  std::erase_if(lines, [](const Line& line) { return line.cells.empty(); });
}

bool is_line_of_hashtags(std::string_view line) {
  if (!is_marked_word(line)) {
    return false;
  }
  for (std::size_t at = 1; at < line.size(); ++at) {
    if (line[at] == line[0] && std::string_view(" \t,;|").find(line[at - 1]) != std::string::npos &&
        is_marked_word(line.substr(at))) {
      return true;
    }
  }
  return false;
}

bool counts_lines(SampleLines lines, std::size_t field, std::uint64_t first) {
  return std::ranges::all_of(
      lines, [&](const Sample::Line& line) { return io::parse_whole(line[field]) == first++; });
}

bool counts_lines(SampleLines lines, std::size_t field) {
  return counts_lines(lines, field, 0) || counts_lines(lines, field, 1);
}

}  // namespace lockstep::sparse
