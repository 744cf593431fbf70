/// Decides which of a file's characters are columns. FASTA, A2M and A3M look alike, but in the last
/// two, lower case and dots are insertions. Stockholm marks its insertions, and a closing stop is
/// not a residue.
#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "potts/alignment/records.hpp"

namespace lockstep::potts {
namespace {

bool is_dot(char letter) { return letter == '.'; }

template <class Test>
bool has_any(const SequenceRecords& records, const Test& test) {
  return std::ranges::any_of(
      records.rows, [&](const SequenceRecord& row) { return std::ranges::any_of(row.text, test); });
}

std::size_t width(const SequenceRecord& row, bool has_insertions) {
  return has_insertions ? std::ranges::count_if(row.text, is_match) : row.text.size();
}

/// Returns how many rows, from the first on, have the first row's width under this interpretation.
std::size_t count_aligned_rows(const SequenceRecords& records, bool has_insertions) {
  const std::size_t first = width(records.rows[0], has_insertions);
  return std::ranges::find_if(
             records.rows,
             [&](const SequenceRecord& row) { return width(row, has_insertions) != first; }) -
         records.rows.begin();
}

bool is_aligned(const SequenceRecords& records, bool has_insertions) {
  return count_aligned_rows(records, has_insertions) == records.rows.size();
}

/// Removes the '*' that ends a translated sequence, whether it has a column of its own or follows
/// only some rows.
void drop_stops(SequenceRecords& records) {
  const auto has_stop = [](const SequenceRecord& row) { return row.text.ends_with('*'); };
  if (records.is_own('*') || std::ranges::none_of(records.rows, has_stop)) {
    return;
  }
  const bool is_column =
      is_aligned(records, false) || (has_any(records, is_lower) && is_aligned(records, true));
  if (is_column && !std::ranges::all_of(records.rows, [](const SequenceRecord& row) {
        return !row.text.empty() && is_gap_sign(row.text.back());
      })) {
    return;
  }
  for (SequenceRecord& row : records.rows) {
    row.has_stop = has_stop(row);
    if (is_column || row.has_stop) {
      row.text.pop_back();
    }
  }
  if (is_column && !records.reference.empty()) {
    records.reference.pop_back();
  }
  records.notify("the closing '*' is a stop, and no column");
}

bool is_named_for_insertions(const std::string& path) {
  std::string name = io::lower_case(path);
  name.resize(name.size() - (name.ends_with(".gz") ? 3 : 0));
  return name.ends_with(".a2m") || name.ends_with(".a3m");
}

/// Returns whether rows of equal length have their lower case and dots in the same places, as in
/// A2M.
bool has_aligned_insertions(const SequenceRecords& records) {
  return std::ranges::all_of(records.rows, [&](const SequenceRecord& row) {
    return std::ranges::equal(row.text, records.rows[0].text, {}, is_match, is_match);
  });
}

/// Decides whether a file has insertions when its rows have equal widths both with and without
/// their lower case and dots. `is_named` says that it is named .a2m or .a3m.
bool resolve_ambiguous_case(SequenceRecords& records, bool is_named) {
  if (records.is_verbatim) {
    return is_named;
  }
  if (!has_any(records, is_dot)) {
    throw InputError(fmt::format(
        "{}: its lower case could be columns or insertions, since the rows are even both ways; {}",
        records.path,
        records.format == Format::table
            ? "give --format table --verbatim to keep it, or take it out of the file"
            : "give --format fasta to keep it, or --format a2m to drop it"));
  }
  if (!has_aligned_insertions(records)) {
    return false;
  }
  if (!is_named) {
    records.notify("read as A2M: lower case and dots have columns to themselves, as insertions do");
  }
  return true;
}

bool guess_insertions(SequenceRecords& records) {
  const bool has_lower = has_any(records, is_lower);
  if (has_lower ? !has_any(records, is_upper) : !has_any(records, is_dot)) {
    return false;
  }
  const bool is_named = is_named_for_insertions(records.path);
  if (is_named && has_lower) {
    return true;
  }
  const std::size_t all = records.rows.size();
  const std::size_t kept = count_aligned_rows(records, false);
  const std::size_t dropped = count_aligned_rows(records, true);
  if (kept == all && dropped == all) {
    return resolve_ambiguous_case(records, is_named);
  }
  if (dropped == all && !is_named) {
    records.notify("read as A3M: the rows are even only without their lower case and dots");
  }
  return dropped > kept || dropped == all;
}

/// Flags a Stockholm file's insertion columns: those where its reference line has a gap, or else,
/// if no column mixes the letter cases, those with lower case or only dots.
std::vector<char> stockholm_insertions(const SequenceRecords& records) {
  const std::size_t length = records.rows[0].text.size();
  std::vector<char> flags(length);
  if (records.reference.size() == length && !std::ranges::all_of(records.reference, is_gap_sign)) {
    std::ranges::transform(records.reference, flags.begin(), is_gap_sign);
    return flags;
  }
  if (!has_any(records, is_lower) || !has_any(records, is_upper)) {
    return flags;
  }
  constexpr int kLower = 1;
  constexpr int kUpper = 2;
  constexpr int kDash = 4;
  std::vector<int> kinds(length);
  for (const SequenceRecord& row : records.rows) {
    for (std::size_t k = 0; k < length; ++k) {
      const char letter = row.text[k];
      kinds[k] |= (is_lower(letter) ? kLower : 0) | (is_upper(letter) ? kUpper : 0) |
                  (letter == '-' ? kDash : 0);
    }
  }
  if (std::ranges::none_of(kinds, [](int kind) { return (kind & ~kDash) == (kLower | kUpper); })) {
    std::ranges::transform(kinds, flags.begin(),
                           [](int kind) { return kind == 0 || (kind & kLower) != 0; });
  }
  return flags;
}

char as_a2m(const SequenceRecords& records, char letter, bool is_inserted) {
  if (!is_letter(letter)) {
    const char in_column = records.is_own(letter) ? letter : '-';
    return is_inserted ? '.' : in_column;
  }
  return static_cast<char>(is_inserted ? letter | ' ' : letter & ~' ');
}

/// Rewrites a Stockholm file's rows as A2M if it has insertions, and returns whether it has.
bool mark_insertions(SequenceRecords& records) {
  const std::vector<char> flags = stockholm_insertions(records);
  const auto count = std::ranges::count(flags, 1);
  if (count == 0) {
    return false;
  }
  for (SequenceRecord& row : records.rows) {
    std::ranges::transform(row.text, flags, row.text.begin(), [&](char letter, char flag) {
      return as_a2m(records, letter, flag != 0);
    });
  }
  records.notify(fmt::format("dropped {} columns that it marks as insertions", count));
  return true;
}

bool find_insertions(SequenceRecords& records) {
  const bool is_a2m = records.format == Format::a2m || records.format == Format::a3m;
  if (std::ranges::any_of(records.own_letters, is_lower)) {
    if (is_a2m) {
      throw InputError(
          records.path +
          ": in A2M and A3M lower case marks insertions, and in this alphabet it has states");
    }
    return false;
  }
  switch (records.format) {
    case Format::automatic:
    case Format::table:
      return guess_insertions(records);
    case Format::stockholm:
      return !records.is_verbatim && is_aligned(records, false) && mark_insertions(records);
    default:
      return is_a2m;
  }
}

}  // namespace

std::size_t resolve_insertions(SequenceRecords& records) {
  if (!records.is_verbatim) {
    drop_stops(records);
  }
  const bool has_insertions = find_insertions(records);
  records.has_insertions = has_insertions;
  const std::size_t aligned = count_aligned_rows(records, has_insertions);
  const SequenceRecord& first = records.rows[0];
  if (aligned < records.rows.size()) {
    const auto label = [](const SequenceRecord& row) {
      return row.name.empty() ? "the sequence" : "sequence " + io::in_quotes(row.name);
    };
    const SequenceRecord& row = records.rows[aligned];
    records.refuse(row.line, fmt::format("ragged: {} has {} columns, and {} on line {} has {}{}",
                                         label(row), width(row, has_insertions), label(first),
                                         first.line, width(first, has_insertions),
                                         has_insertions && records.format != Format::table
                                             ? " (lower case and dots count as insertions; "
                                               "--format fasta makes them columns)"
                                             : ""));
  }
  return width(first, has_insertions);
}

}  // namespace lockstep::potts
