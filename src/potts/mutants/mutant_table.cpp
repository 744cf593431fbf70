/// Finds a table's rows, its titles and its column of mutants.
#include "potts/mutants/mutant_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <utility>

#include "io/text/strings.hpp"
#include "io/text/text_file.hpp"
#include "lockstep/error.hpp"
#include "potts/formats/csv.hpp"
#include "potts/mutants/notation.hpp"

namespace lockstep::potts {
namespace {

/// The layout follows from this many rows.
constexpr std::size_t kHeadRows = 64;

/// The titles of each kind of column, as `title_key` gives them, with the preferred ones first.
constexpr std::string_view kMutantTitles =
    "mutant mutants mutation mutations aasubstitutions hgvspro hgvsp variant variants substitution "
    "substitutions aachange mut";
constexpr std::array<std::string_view, 3> kPartTitles{
    "wt wtaa aawt wildtype wildtypeaa from ref", "position pos site resi residue",
    "mt mtaa mutaa aamut mutantaa to subs alt mut mutant mutation substitution"};

/// Returns the first column that has the most preferred of some titles and passes `test`.
template <class Test>
std::optional<std::size_t> find_titled(const io::Cells& titles, std::string_view keys,
                                       const Test& test) {
  for (std::string_view key; !(key = io::next_word(keys)).empty();) {
    for (std::size_t k = 0; k < titles.size(); ++k) {
      if (title_key(titles[k]) == key && test(k)) {
        return k;
      }
    }
  }
  return std::nullopt;
}

std::optional<std::size_t> find_titled(const io::Cells& titles, std::string_view keys) {
  return find_titled(titles, keys, [](std::size_t /*column*/) { return true; });
}

/// Returns the end of the row that begins a text. A quoted cell may hold line ends.
std::size_t row_end(std::string_view text) {
  bool is_quoted = false;
  bool begins_cell = true;
  for (std::size_t k = 0; k < text.size(); ++k) {
    const char letter = text[k];
    if (letter == '\n' && !is_quoted) {
      return k;
    }
    const bool toggles = letter == '"' && (is_quoted || begins_cell);
    is_quoted = is_quoted != toggles;
    begins_cell = toggles || letter == ',' || letter == ';' || letter == '\t' ||
                  (begins_cell && letter == ' ');
  }
  return is_quoted ? std::string_view::npos : text.size();
}

}  // namespace

MutantTable::MutantTable(std::string path, std::string text, const Alphabet& alphabet,
                         const std::string& wanted)
    : path_(std::move(path)), text_(std::move(text)), alphabet_(alphabet) {
  find_rows();
  if (!rows_.empty()) {
    find_titles(wanted);
  }
  if (rows_.empty()) {
    throw InputError(path_ + ": lists no mutants");
  }
  find_mutant_columns(wanted);
}

void MutantTable::refuse(std::uint64_t line, const std::string& reason) const {
  throw InputError(fmt::format("{}: line {}: {}", path_, line, reason));
}

void MutantTable::find_rows() {
  using std::string_view_literals::operator""sv;
  std::string_view rest = io::without_mark(text_);
  for (std::uint64_t line = 1; !rest.empty();) {
    const std::string_view first = io::trimmed(rest.substr(0, rest.find('\n')));
    const bool is_comment =
        (first.starts_with('#') && !first.starts_with("#N/A")) || first.starts_with("sep=");
    const std::size_t end = is_comment ? std::min(rest.find('\n'), rest.size()) : row_end(rest);
    if (end > io::TextFile::kMaxLineLength) {
      refuse(line, end == std::string_view::npos
                       ? "a quote is never closed"
                       : fmt::format("a row is longer than the limit of {} bytes",
                                     io::TextFile::kMaxLineLength));
    }
    const std::string_view row = rest.substr(0, end);
    if (!is_comment && row.find_first_not_of(" \t,;\"\0\x1a"sv) != std::string_view::npos) {
      rows_.push_back({line, row});
    }
    line += 1 + std::ranges::count(row, '\n');
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
}

io::Cells MutantTable::split(std::string_view line) const {
  return io::split_cells(separator_ == ' ' ? io::trimmed(line) : line, separator_);
}

bool MutantTable::has_substitutions(std::string_view cell) const {
  const std::optional<WrittenMutant> mutant = parse_mutant(cell, letters(alphabet_));
  return mutant && !mutant->substitutions.empty();
}

/// The titles are the first row with a known one, or else the first row unless it holds a mutant.
void MutantTable::find_titles(const std::string& wanted) {
  const auto is_mutant = [&](const std::string& cell) {
    return !cell.empty() && parse_mutant(cell, letters(alphabet_));
  };
  const auto split_first = [&](std::string_view line) {
    separator_ = '\n';
    const std::string whole = split(line)[0];
    const bool is_one_title = whole.find_first_of(",;\t") == std::string::npos &&
                              (find_titled({whole}, kMutantTitles) || whole == wanted);
    if (!has_substitutions(whole) && !is_one_title) {
      const char found = find_separator(std::array{io::trimmed(line)});
      separator_ = found == ' ' && is_mutant(whole) ? '\n' : found;
    }
    return split(line);
  };
  std::size_t heading = 0;
  for (std::size_t r = 0; r < std::min(kHeadRows, rows_.size()); ++r) {
    const io::Cells row = split_first(rows_[r].text);
    if (std::ranges::any_of(row,
                            [&](const std::string& cell) { return has_substitutions(cell); })) {
      break;
    }
    heading = find_titled(row, kMutantTitles) || find_titled(row, kPartTitles[1]) ? r : heading;
  }
  titles_ = split_first(rows_[heading].text);
  // A mistyped first mutant of a bare list must not pass for a title. pandas' is 0, and R's is V1.
  const bool is_mistyped = titles_.size() == 1 && titles_[0].size() > 2 &&
                           titles_[0].find_first_of("0123456789") != std::string::npos;
  if (wanted.empty() && (is_mistyped || std::ranges::any_of(titles_, is_mutant)) &&
      !find_titled(titles_, kMutantTitles) && !find_titled(titles_, kPartTitles[1])) {
    // The cells of one mutant, as in A24G,L25P,0.5, count once.
    const auto merged =
        std::ranges::unique(titles_, [&](const std::string& left, const std::string& right) {
          return has_substitutions(left) && has_substitutions(right);
        });
    titles_.assign(titles_.size() - merged.size(), "");
    return;
  }
  title_line_ = rows_[heading].line;
  rows_.erase(rows_.begin(), rows_.begin() + static_cast<std::ptrdiff_t>(heading) + 1);
  // Files that were concatenated repeat their titles.
  std::erase_if(rows_, [&](const Row& row) {
    return row.text.find(titles_.back()) != std::string_view::npos && split(row.text) == titles_;
  });
  // R leaves out the title of its row names.
  if (!rows_.empty() && split(rows_[0].text).size() == titles_.size() + 1 &&
      rows_[0].text.starts_with('"') && !has_substitutions(split(rows_[0].text)[0])) {
    titles_.emplace(titles_.begin());
  }
}

std::vector<std::size_t> MutantTable::columns_with_mutants() const {
  std::vector<std::size_t> candidates;
  for (const Row& row : std::span(rows_).first(std::min(kHeadRows, rows_.size()))) {
    const io::Cells row_cells = split(row.text);
    for (std::size_t k = 0; k < std::min(row_cells.size(), titles_.size()); ++k) {
      const bool goes_on =
          k > 0 && row_cells.size() > titles_.size() && has_substitutions(row_cells[k - 1]);
      if (!goes_on && has_substitutions(row_cells[k]) && std::ranges::count(candidates, k) == 0) {
        candidates.push_back(k);
      }
    }
  }
  return candidates;
}

void MutantTable::find_mutant_columns(const std::string& wanted) {
  if (!wanted.empty()) {
    const auto found = std::ranges::find(titles_, io::lower_case(wanted), io::lower_case);
    if (found == titles_.end()) {
      refuse(title_line_, "no column is titled " + io::in_quotes(wanted));
    }
    columns_ = {static_cast<std::size_t>(found - titles_.begin())};
    return;
  }
  const std::vector<std::size_t> candidates = columns_with_mutants();
  const auto is_candidate = [&](std::size_t k) { return std::ranges::count(candidates, k) > 0; };
  for (const std::string_view keys : kPartTitles) {
    if (const std::optional<std::size_t> part = find_titled(titles_, keys)) {
      columns_.push_back(*part);
    }
  }
  if (const auto best = find_titled(titles_, kMutantTitles, is_candidate)) {
    columns_ = {*best};
  } else if (columns_.size() == kPartTitles.size()) {
    return;
  } else if (const auto titled = find_titled(titles_, kMutantTitles)) {
    columns_ = {*titled};
  } else if (candidates.size() == 1 || titles_.size() == 1) {
    columns_ = {candidates.empty() ? 0 : candidates[0]};
  } else {
    refuse(rows_[0].line, fmt::format("{} columns hold mutants such as A24G; title the right one "
                                      "'mutant', or give --mutant-column TITLE",
                                      candidates.size()));
  }
  for (std::size_t k = 0; title_line_ == 0 && k < titles_.size(); ++k) {
    titles_[k] = k == columns_[0] ? "mutant" : fmt::format("column_{}", k + 1);
  }
}

io::Cells MutantTable::cells(std::size_t row) const {
  io::Cells found = split(rows_[row].text);
  // The substitutions of one mutant may be joined by the table's own separator, without quotes.
  const std::size_t next = columns_[0] + 1;
  while (found.size() > titles_.size() && columns_.size() == 1 && has_substitutions(found[next])) {
    found[next - 1] += (separator_ == '\t' ? ',' : separator_) + found[next];
    found.erase(found.begin() + static_cast<std::ptrdiff_t>(next));
  }
  while (found.size() > titles_.size() && found.back().empty()) {
    found.pop_back();
  }
  if (found.size() > titles_.size() || found.size() <= std::ranges::max(columns_)) {
    refuse(line(row),
           fmt::format("has {} cells, and the table has {} columns", found.size(), titles_.size()));
  }
  found.resize(titles_.size());
  return found;
}

std::string MutantTable::mutant(std::size_t row) const {
  const io::Cells found = cells(row);
  if (columns_.size() == 1) {
    return found[columns_[0]];
  }
  // pandas writes whole numbers as 24.0 in a column with a missing value.
  const std::optional<std::int64_t> position = io::parse_whole_real(found[columns_[1]]);
  return found[columns_[0]] + (position ? std::to_string(*position) : found[columns_[1]]) +
         found[columns_[2]];
}

}  // namespace lockstep::potts
