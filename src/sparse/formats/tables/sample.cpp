/// Collects the sample, and detects its separator.
#include "sparse/formats/tables/sample.hpp"

#include <algorithm>
#include <optional>

#include "io/text/strings.hpp"
#include "sparse/formats/parse/cells.hpp"
#include "sparse/formats/parse/number_scanner.hpp"

namespace lockstep::sparse {
namespace {

constexpr std::size_t kSampleLines = 1000;
constexpr std::size_t kSampleBytes = 1 << 20;
constexpr std::size_t kMinSampleLines = 3;

/// Whether a cell is like "1 2 0", which is what splitting "1 2 0,5" at commas gives.
bool is_run_of_numbers(const Cell& cell) {
  std::string_view rest = cell.text;
  return !cell.is_quoted && is_number(io::next_word(rest)) && is_number(io::next_word(rest));
}

/// Whether a line has NetworkX's dictionaries or tuples, whose commas don't separate cells.
bool has_python_literals(std::string_view line) {
  const std::size_t brace = line.find(" {");
  return (brace != std::string_view::npos && brace > 0 && is_dictionary(line.substr(brace + 1)) &&
          line[brace - 1] != ',' && line.find('"') > brace) ||
         (line.starts_with('(') && line.find(") (") != std::string_view::npos);
}

/// Whether the first line's tabs only indent or align numbers, and so count as blanks.
bool is_aligned_by_tabs(std::span<const Cell> first) {
  const std::span<const Cell> used = first.first(filled_cells(first));
  const auto is_empty = [](const Cell& cell) { return cell.text.empty(); };
  return std::ranges::any_of(used, is_run_of_numbers) ||
         std::ranges::any_of(used.subspan(std::min<std::size_t>(1, used.size())), is_empty);
}

bool splits_most_lines(SampleLines lines, char separator) {
  GraphTableSplitter splitter(separator);
  std::size_t split_lines = 0;
  std::size_t indented = 0;
  for (const Sample::Line& line : lines) {
    try {
      const std::span<const Cell> cells = splitter.split(line.text);
      if ((is_run_of_numbers(cells[0]) && (cells.size() == 1 || &line == lines.data())) ||
          (separator == '\t' && &line == lines.data() && is_aligned_by_tabs(cells))) {
        return false;
      }
      split_lines += filled_cells(cells) >= 2 ? 1 : 0;
      indented += cells[0].text.empty() ? 1 : 0;
    } catch (const BadLine&) {
      continue;  // The separator doesn't split this line.
    }
  }
  return 2 * split_lines > lines.size() - (lines.size() == 2 ? 1 : 0) &&
         (separator != '\t' || indented < lines.size());
}

char separator_of(const Sample& sample) {
  const SampleLines lines = sample.lines;
  // NetworkX's adjacency list may begin with a single tuple, whose commas would pass for
  // separators.
  if (std::ranges::any_of(sample.has_networkx_heading ? lines : lines.first(1), has_python_literals,
                          &Sample::Line::text)) {
    return ' ';
  }
  // The order matters: names between tabs may hold commas, and so may numbers between semicolons.
  for (const char separator : {'\t', ';', ',', '|'}) {
    if (lines[0].text.find(separator) != std::string::npos && splits_most_lines(lines, separator)) {
      return separator;
    }
  }
  return ' ';
}

}  // namespace

bool Sample::add(const io::TextFile::Piece& line) {
  const std::string_view text = line.text.substr(0, line.text.size() - 1);
  if (lines.empty() && text.size() == 5 && text.starts_with("sep=")) {
    start = end_offset(line);
    return false;
  }
  lines.push_back({line.offset, end_offset(line), std::string(text)});
  bytes += text.size();
  return lines.size() == kSampleLines || (bytes >= kSampleBytes && lines.size() >= kMinSampleLines);
}

void Sample::split() {
  separator = separator_of(*this);
  GraphTableSplitter splitter(separator);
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

bool resembles_path(SampleLines lines) {
  const auto leads_to_next = [](const Sample::Line& line) {
    const std::optional<std::uint64_t> source = io::parse_whole(line[0]);
    return source && io::parse_whole(line[1]) == *source + 1;
  };
  return 2 * std::ranges::count_if(lines, leads_to_next) >= std::ssize(lines);
}

}  // namespace lockstep::sparse
