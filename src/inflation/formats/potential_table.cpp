/// Finds the titles and the columns of a potential's table, and reads its rows.
#include "inflation/formats/potential_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>

#include "inflation/formats/table_columns.hpp"
#include "io/text/strings.hpp"
#include "io/text/text_file.hpp"
#include "lockstep/error.hpp"

namespace lockstep::inflation {
namespace {

constexpr std::size_t kMinKnots = 4;
constexpr std::size_t kMaxKnots = 1 << 20;
/// The titles are looked for in this many lines before the first row.
constexpr std::size_t kMaxHeadings = 32;
constexpr std::size_t kMaxRowBytes = 1 << 16;

/// The position at which a line's comment starts, or `npos`. A spreadsheet's error value, such as
/// #N/A, is a bad cell, and must not hide its row as a comment would.
std::size_t comment_start(std::string_view line) {
  const std::size_t mark = line.starts_with('%') || line.starts_with('!') ? 0 : line.find('#');
  for (const char* error : {"#N/A", "#VALUE!", "#DIV/0!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}) {
    if (mark < line.size() && line.substr(mark).starts_with(error)) {
      return std::string_view::npos;
    }
  }
  return mark;
}

/// Whether the cells are 0, 1, ..., which is how pandas titles columns that have no names.
bool is_counting(const std::vector<std::string>& cells) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != std::to_string(i)) {
      return false;
    }
  }
  return cells.size() > 1;
}

/// A line before the first row, which may hold the columns' titles.
struct Heading {
  TableLine titles;
  bool is_comment;

  [[nodiscard]] std::vector<std::size_t> columns_titled(Title meaning) const {
    std::vector<std::size_t> columns;
    for (std::size_t i = 0; i < titles.cells.size(); ++i) {
      if (meaning_of(titles.cells[i]) == meaning) {
        columns.push_back(i);
      }
    }
    return columns;
  }

  [[nodiscard]] bool names_both() const {
    return !columns_titled(Title::phi).empty() && !columns_titled(Title::potential).empty();
  }

  /// Whether these titles can belong to the row. R and pandas may give the column of row labels no
  /// title, and a delimited row may end early.
  [[nodiscard]] bool fits(const TableLine& row) const {
    const std::size_t count = titles.cells.size();
    const bool has_label = !is_comment && count + 1 == row.cells.size() && count > 1 &&
                           (!parse_cell(row.cells[0]) || io::parse_whole(row.cells[0]));
    return count == row.cells.size() || has_label ||
           (count > row.cells.size() && row.is_delimited && titles.is_delimited && names_both());
  }

  /// Whether a title names phi or V. Prose such as "potential table" names neither, although it may
  /// have one word for each column.
  [[nodiscard]] bool names_one() const {
    return std::ranges::any_of(titles.cells, [&](const std::string& title) {
      const Title meaning = meaning_of(title);
      const std::string word = io::lower_case(title);
      const bool is_english = word == "potential" || word == "field" || word == "inflaton";
      return (meaning == Title::phi || meaning == Title::potential) &&
             (!is_english || (titles.is_delimited && !is_comment));
    });
  }
};

/// The columns of phi and V.
struct Layout {
  std::size_t phi;
  std::size_t value;
  std::size_t cells;  ///< The number of cells in a row.
  bool is_titled;
};

/// Takes a table's lines one at a time. Its first row of numbers decides the layout.
class TableReader {
 public:
  explicit TableReader(std::string path) : path_(std::move(path)) {}

  void read(std::uint64_t number, std::string_view line) {
    line_number_ = number;
    const std::size_t mark = comment_start(line);
    if (mark == 0) {
      // NumPy writes its header as a comment, which may begin with a label such as "columns:".
      line.remove_prefix(std::min(line.size(), line.find_first_not_of("#%! \t")));
      add_heading(line.substr(line.rfind(':') + 1), true);
      return;
    }
    line = io::trimmed(line.substr(0, mark));
    if (line.size() > kMaxRowBytes) {
      refuse(fmt::format("a row has at most {} bytes", kMaxRowBytes));
    }
    TableLine row = split_row(line);
    if (row.cells.empty()) {
      return;
    }
    if (!layout_ && !take_first_row(row, line)) {
      return;
    }
    add_row(std::move(row), line);
  }

  std::vector<Knot> finish() {
    if (counting_row_) {
      resolve_counting_row();
    }
    if (knots_.size() < kMinKnots) {
      throw InputError(fmt::format("{}: has {} rows of phi and V, and a spline needs {}", path_,
                                   knots_.size(), kMinKnots));
    }
    std::ranges::sort(knots_, {}, &Knot::phi);
    return std::move(knots_);
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const {
    throw InputError(fmt::format("{}:{}: {}", path_, line_number_, reason));
  }

  void add_heading(std::string_view line, bool is_comment) {
    if (!layout_ && line.size() <= kMaxRowBytes) {
      headings_.push_front({split_titles(io::trimmed(line)), is_comment});
      headings_.resize(std::min(headings_.size(), kMaxHeadings));
    }
  }

  /// Returns whether the line is a row of numbers, and not a heading. If so, it sets the layout.
  bool take_first_row(const TableLine& row, std::string_view line) {
    const std::vector<std::string>& cells = row.cells;
    const bool has_number = std::ranges::any_of(
        cells, [](const std::string& cell) { return parse_cell(cell).has_value(); });
    const bool follows_index = cells[0].empty() && is_counting({cells.begin() + 1, cells.end()});
    const Heading own{split_titles(line), false};
    if (!has_number || own.names_both() || (follows_index && headings_.empty())) {
      add_heading(line, false);
      return false;
    }
    if (is_counting(cells) && headings_.empty() && !counting_row_) {
      counting_row_ = line_number_;
      add_heading(line, false);
      return false;
    }
    layout_ = layout_for(row);
    if (cells.size() != 2) {
      counting_row_.reset();
    }
    return true;
  }

  /// The titles are the nearest heading that names both columns, or else the nearest that names
  /// one, or else the nearest that fits the row.
  [[nodiscard]] Layout layout_for(const TableLine& row) const {
    for (const int named : {2, 1, 0}) {
      for (const Heading& heading : headings_) {
        const bool counts = named == 0
                                ? !heading.is_comment && row.cells.size() > 2
                                : heading.names_both() || (named == 1 && heading.names_one());
        if (counts && heading.fits(row)) {
          return titled_layout(heading, row);
        }
      }
    }
    return {0, 1, 2, false};
  }

  [[nodiscard]] Layout titled_layout(const Heading& heading, const TableLine& row) const {
    const std::vector<std::string>& titles = heading.titles.cells;
    std::vector<std::size_t> phi = heading.columns_titled(Title::phi);
    std::vector<std::size_t> value = heading.columns_titled(Title::potential);
    // Columns with unknown titles stand for the missing ones, if their number is just right.
    const std::vector<std::size_t> others = heading.columns_titled(Title::other);
    const std::size_t unnamed = (phi.empty() ? 1 : 0) + (value.empty() ? 1 : 0);
    if (unnamed > 0 && others.size() == unnamed) {
      phi = phi.empty() ? std::vector{others.front()} : phi;
      value = value.empty() ? std::vector{others.back()} : value;
    }
    if (phi.size() != 1 || value.size() != 1) {
      refuse(fmt::format("the titles {} don't say which columns are phi and V; title those two so",
                         io::in_quotes(fmt::format("{}", fmt::join(titles, ", ")))));
    }
    const std::size_t labels = row.cells.size() > titles.size() ? 1 : 0;
    return {phi[0] + labels, value[0] + labels, titles.size() + labels, true};
  }

  void add_row(TableLine row, std::string_view line) {
    const Layout layout = layout_.value_or(Layout{});
    std::vector<std::string>& cells = row.cells;
    if (!layout.is_titled) {
      std::erase(cells, "");
    }
    const bool may_end_early =
        row.is_delimited && cells.size() > std::max(layout.phi, layout.value);
    if (cells.size() > layout.cells || (cells.size() < layout.cells && !may_end_early)) {
      refuse(fmt::format("expected {}, and found {} in {}",
                         layout.is_titled
                             ? fmt::format("{} columns, as in the titles", layout.cells)
                             : "two columns, phi and V, or titles that name them",
                         cells.size(), io::in_quotes(line)));
    }
    add(number_in(cells[layout.phi]), number_in(cells[layout.value]));
  }

  [[nodiscard]] double number_in(const std::string& cell) const {
    const std::optional<double> number = parse_cell(cell);
    if (!number || !std::isfinite(*number)) {
      refuse(fmt::format("expected a finite number, and found {}", io::in_quotes(cell)));
    }
    return *number;
  }

  void add(double phi, double value) {
    if (knots_.size() == kMaxKnots) {
      refuse(fmt::format("a potential has at most {} rows", kMaxKnots));
    }
    if (!knots_.empty()) {
      const double before = knots_.back().phi;
      if (phi == before || (knots_.size() > 1 && (phi > before) != (before > knots_[0].phi))) {
        refuse(fmt::format("phi must rise or fall throughout, but {} follows {}", phi, before));
      }
    }
    knots_.push_back({phi, {value}});
  }

  /// Decides what a first line of 0 and 1 is. It holds pandas' titles if phi = 0 would be out of
  /// order, and it is the row V(0) = 1 if the other rows extrapolate to that.
  void resolve_counting_row() {
    if (knots_.size() < 3) {
      return;
    }
    const auto slope = [&](std::size_t i) {
      return (knots_[i + 1].cubic[0] - knots_[i].cubic[0]) / (knots_[i + 1].phi - knots_[i].phi);
    };
    const double gap = knots_[0].phi;
    const double spacing = knots_[1].phi - gap;
    if (gap * spacing <= 0) {
      return;
    }
    constexpr double kTolerance = 3;
    if (std::abs(gap) > kTolerance * std::abs(spacing) ||
        std::abs(knots_[0].cubic[0] - 1) >
            kTolerance * std::abs(gap) * std::max(std::abs(slope(0)), std::abs(slope(1)))) {
      line_number_ = counting_row_.value_or(0);
      refuse("0 and 1 may be the columns' titles, or V(0) = 1; put the titles phi and V first");
    }
    knots_.push_back({0, {1}});
  }

  std::string path_;
  std::uint64_t line_number_ = 0;
  std::deque<Heading> headings_;  ///< The heading nearest to the first row comes first.
  /// The number of a first line that holds 0 and 1.
  std::optional<std::uint64_t> counting_row_;
  std::optional<Layout> layout_;
  std::vector<Knot> knots_;
};

}  // namespace

std::vector<Knot> read_knots(const comm::Communicator& ranks, const std::string& path) {
  TableReader reader(path);
  io::each_line(ranks, path,
                [&](std::uint64_t number, std::string_view line) { reader.read(number, line); });
  return reader.finish();
}

}  // namespace lockstep::inflation
