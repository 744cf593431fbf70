/// FASTA, A2M and A3M look alike, but in the last two, lower case and dots are insertions.
#include <fmt/format.h>

#include <algorithm>

#include "io/text.hpp"
#include "potts/records.hpp"

namespace lockstep::potts {
namespace {

template <class Test>
bool has_any(const Records& records, const Test& test) {
  return std::ranges::any_of(
      records.rows, [&](const Record& row) { return std::ranges::any_of(row.text, test); });
}

std::size_t width(const Records& records, const Record& row) {
  return records.has_insertions
             ? std::ranges::count_if(row.text,
                                     [&](char letter) { return records.is_column(letter); })
             : row.text.size();
}

/// How many rows from the first on have its width, under this reading.
std::size_t even_rows(Records& records, bool has_insertions) {
  records.has_insertions = has_insertions;
  const std::size_t first = width(records, records.rows[0]);
  return std::ranges::find_if(records.rows,
                              [&](const Record& row) { return width(records, row) != first; }) -
         records.rows.begin();
}

bool is_named_for_insertions(const std::string& path) {
  std::string name = io::lower_case(path);
  name.resize(name.size() - (name.ends_with(".gz") ? 3 : 0));
  return name.ends_with(".a2m") || name.ends_with(".a3m");
}

bool guess_insertions(Records& records) {
  const bool has_lower = has_any(records, is_lower);
  if (has_lower ? !has_any(records, is_upper)
                : !has_any(records, [](char c) { return c == '.'; })) {
    return false;
  }
  const bool is_named = is_named_for_insertions(records.path);
  if (is_named && has_lower) {
    return true;
  }
  const std::size_t all = records.rows.size();
  const std::size_t kept = even_rows(records, false);
  const std::size_t dropped = even_rows(records, true);
  if (kept == all && dropped == all && !is_named) {
    records.notify(
        "lower case and dots could be columns (FASTA) or insertions (A2M), since the rows are even "
        "both ways; they are read as columns, and --format a2m would drop them");
    return false;
  }
  if (dropped == all && !is_named) {
    records.notify("read as A3M: the rows are even only without their lower case and dots");
  }
  return dropped > kept || dropped == all;
}

}  // namespace

std::size_t settle_insertions(Records& records) {
  const Format format = records.format;
  const bool has_insertions = format == Format::automatic
                                  ? guess_insertions(records)
                                  : format == Format::a2m || format == Format::a3m;
  const std::size_t even = even_rows(records, has_insertions);
  const Record& first = records.rows[0];
  if (even < records.rows.size()) {
    const auto called = [](const Record& row) {
      return row.name.empty() ? "the sequence" : "sequence " + io::in_quotes(row.name);
    };
    const Record& row = records.rows[even];
    records.refuse(
        row.line, fmt::format("ragged: {} has {} columns, and {} on line {} has {}{}", called(row),
                              width(records, row), called(first), first.line, width(records, first),
                              has_insertions ? " (lower case and dots count as insertions; "
                                               "--format fasta makes them columns)"
                                             : ""));
  }
  if (format == Format::stockholm && has_any(records, is_lower) && has_any(records, is_upper)) {
    records.notify("lower-case insertions count as columns, unless a --focus has gaps there");
  }
  return width(records, first);
}

}  // namespace lockstep::potts
