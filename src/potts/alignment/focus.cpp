/// Finds the focus sequence, and numbers the columns by its residues.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "potts/alignment/records.hpp"

namespace lockstep::potts {
namespace {

/// Returns the first and the last residue number in a name such as "DYR_ECOLI/8-166". On a reverse
/// strand the first is the larger.
std::optional<Pair> range_in(std::string_view name) {
  const std::size_t slash = name.rfind('/');
  const std::size_t dash = name.rfind('-');
  if (slash == std::string_view::npos || dash == std::string_view::npos || dash < slash) {
    return std::nullopt;
  }
  const auto first = io::parse_whole(name.substr(slash + 1, dash - slash - 1));
  const auto last = io::parse_whole(name.substr(dash + 1));
  if (!first || !last || std::max(*first, *last) > kMaxResidueNumber) {
    return std::nullopt;
  }
  return Pair(*first, *last);
}

std::string_view without_range(std::string_view name) {
  return range_in(name) ? name.substr(0, name.rfind('/')) : name;
}

/// Returns the short names of a sequence: each field of "sp|P0ABQ4|DYR_ECOLI/1-159", also without
/// its range, a version such as ".2", or a prefix such as "UniRef90_".
std::vector<std::string_view> short_names(std::string_view name) {
  std::vector<std::string_view> names;
  while (!name.empty()) {
    std::string_view field = io::next_word(name, "|");
    names.push_back(field);
    field = without_range(field);
    names.push_back(field);
    if (const std::size_t dot = field.rfind('.');
        dot != std::string_view::npos && io::parse_whole(field.substr(dot + 1))) {
      names.push_back(field.substr(0, dot));
    }
    if (field.starts_with("uniref")) {
      names.push_back(field.substr(field.find('_') + 1));
    }
  }
  return names;
}

/// Returns whether one name contains the other, or the two differ in one place by at most two
/// letters.
bool is_similar_name(std::string_view name, std::string_view wanted) {
  constexpr std::size_t kMinLength = 3;
  if (std::min(name.size(), wanted.size()) < kMinLength) {
    return false;
  }
  if (name.find(wanted) != std::string_view::npos || wanted.find(name) != std::string_view::npos) {
    return true;
  }
  const std::size_t slack = wanted.size() > 2 * kMinLength ? 2 : 1;
  const std::size_t head = std::ranges::mismatch(name, wanted).in1 - name.begin();
  name.remove_prefix(head);
  wanted.remove_prefix(head);
  const std::size_t tail =
      std::ranges::mismatch(name.rbegin(), name.rend(), wanted.rbegin(), wanted.rend()).in1 -
      name.rbegin();
  return std::max(name.size(), wanted.size()) - tail <= slack;
}

[[noreturn]] void refuse_focus(const SequenceRecords& records, const std::string& wanted) {
  constexpr std::size_t kMaxShown = 3;
  const std::string lower = io::lower_case(wanted);
  std::vector<std::string> similar;
  for (const SequenceRecord& row : records.rows) {
    const std::string name = io::lower_case(row.name);
    if (similar.size() < kMaxShown && std::ranges::any_of(short_names(name), [&](auto part) {
          return is_similar_name(part, lower);
        })) {
      similar.push_back(io::in_quotes(row.name));
    }
  }
  const std::string& first = records.rows[0].name;
  std::string hint = first.empty() ? "" : "; the first is " + io::in_quotes(first);
  if (!similar.empty()) {
    hint = fmt::format("; did you mean {}?", fmt::join(similar, " or "));
  }
  throw InputError(fmt::format("{}: no sequence is named {}, and their numbers are 1 to {}{}",
                               records.path, io::in_quotes(wanted), records.rows.size(), hint));
}

/// Returns the first row whose name passes `test`. Another row may pass only if it has the same
/// sequence and range.
template <class Test>
std::optional<std::size_t> only_match(const SequenceRecords& records, const Test& test) {
  const std::vector<SequenceRecord>& rows = records.rows;
  const auto found = std::ranges::find_if(rows, test, &SequenceRecord::name);
  if (found == rows.end()) {
    return std::nullopt;
  }
  const auto other = std::find_if(found, rows.end(), [&](const SequenceRecord& row) {
    return test(row.name) &&
           (row.text != found->text || range_in(row.name) != range_in(found->name));
  });
  if (other != rows.end()) {
    records.refuse(
        other->line,
        fmt::format("the focus could be sequence {} ({}, on line {}) or {} ({}); give its number",
                    found - rows.begin() + 1, io::in_quotes(found->name), found->line,
                    other - rows.begin() + 1, io::in_quotes(other->name)));
  }
  return found - rows.begin();
}

/// Finds the focus by its whole name or header, by its name without the range, by its number, or by
/// a short name, in that order.
std::size_t find_focus(const SequenceRecords& records, const std::string& wanted) {
  if (const auto found =
          only_match(records, [&](const std::string& name) { return name == wanted; })) {
    return *found;
  }
  const std::string whole = io::lower_case(wanted);
  std::string_view header = std::string_view(whole).substr(whole.starts_with('>') ? 1 : 0);
  const std::string_view word = io::next_word(header);
  if (const auto found = only_match(records, [&](const std::string& name) {
        const std::string lower = io::lower_case(name);
        const std::string_view stem = std::string_view(lower).substr(0, lower.rfind('/'));
        return !name.empty() && (lower == whole || lower == word || stem == word);
      })) {
    return *found;
  }
  if (const auto number = io::parse_whole(wanted); number && *number - 1 < records.rows.size()) {
    return *number - 1;
  }
  if (const auto found = only_match(records, [&](const std::string& name) {
        const std::string lower = io::lower_case(name);
        std::string_view rest = lower;
        return !word.empty() &&
               (io::next_word(rest) == word || std::ranges::count(short_names(lower), word) > 0);
      })) {
    return *found;
  }
  refuse_focus(records, wanted);
}

/// The focus's residue k, from 0, has the number `first` + k `step`.
struct ResidueNumbers {
  std::int64_t first = 1;
  std::int64_t step = 1;
};

/// Returns the focus's residue numbers, or nothing if results are to number the columns.
std::optional<ResidueNumbers> residue_numbers(SequenceRecords& records, const ReadOptions& options,
                                              Alignment& alignment) {
  if (options.numbering == Numbering::column) {
    return std::nullopt;
  }
  if (const std::optional<std::uint64_t> first = *options.first_residue) {
    return ResidueNumbers{static_cast<std::int64_t>(*first)};
  }
  const SequenceRecord& focus = records.rows[alignment.focus];
  std::string_view header = focus.name;
  const std::optional<Pair> range = range_in(io::next_word(header));
  if (!range) {
    const bool has_residues = options.numbering || !options.focus.empty() ||
                              (records.has_insertions && std::ranges::any_of(focus.text, is_lower));
    return has_residues ? std::optional(ResidueNumbers{}) : std::nullopt;
  }
  const auto [first, last] = *range;
  const std::int64_t count =
      std::ranges::count_if(focus.text, [&](char letter) { return records.is_residue(letter); });
  const std::int64_t range_length = std::abs(last - first) + 1;
  if (range_length == count || (focus.has_stop && range_length == count + 1)) {
    return ResidueNumbers{first, last < first ? -1 : 1};
  }
  const std::string mismatch =
      fmt::format("{} has {} residues, and its range has {}, so their numbers are not known",
                  io::in_quotes(focus.name), count, range_length);
  alignment.numbering_error = fmt::format(
      "{}: line {}: {}; give --first-residue N to count upward from there, or --numbering column",
      records.path, focus.line, mismatch);
  records.notify(mismatch);
  return std::nullopt;
}

}  // namespace

std::optional<Pair> select_focus_columns(SequenceRecords& records, const ReadOptions& options,
                                         Alignment& alignment) {
  const bool is_named = !options.focus.empty();
  alignment.focus = is_named ? static_cast<int>(find_focus(records, options.focus)) : 0;
  const SequenceRecord& focus = records.rows[alignment.focus];
  alignment.focus_name = focus.name;
  const std::optional<ResidueNumbers> found = residue_numbers(records, options, alignment);
  const auto [first, step] = found.value_or(ResidueNumbers{});
  std::int64_t residue = first - step;
  std::int64_t column = 0;
  for (const char letter : focus.text) {
    const bool is_residue = records.is_residue(letter);
    residue += is_residue ? step : 0;
    column += records.is_column(letter) ? 1 : 0;
    if (records.is_column(letter) && (!is_named || is_residue)) {
      alignment.columns.push_back(column);
      alignment.residues.push_back(is_residue ? residue : Alignment::kNoResidue);
    }
  }
  const auto unnumbered = std::ranges::count(alignment.residues, Alignment::kNoResidue);
  if (alignment.columns.empty() || (found && unnumbered == alignment.length())) {
    records.refuse(focus.line, "this sequence has no residue in any column");
  }
  if (!found) {
    const bool is_same = alignment.residues == alignment.columns &&
                         alignment.numbering_error.empty() &&
                         options.numbering != Numbering::column;
    alignment.residues = alignment.columns;
    return is_same ? std::optional(Pair(first, residue)) : std::nullopt;
  }
  alignment.numbering = Numbering::residue;
  records.notify(fmt::format(
      "positions are the residues {} to {} of {}{}", first, residue,
      focus.name.empty() ? fmt::format("sequence {}", alignment.focus + 1)
                         : io::in_quotes(focus.name),
      unnumbered == 0
          ? ""
          : fmt::format("; the {} columns where it has gaps are fitted, but ranked only "
                        "with --numbering column",
                        unnumbered)));
  return Pair(std::min(first, residue), std::max(first, residue));
}

}  // namespace lockstep::potts
