#include "inflation/potential.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "io/text.hpp"
#include "io/text_file.hpp"
#include "lockstep/error.hpp"

namespace lockstep::inflation {
namespace {

constexpr std::size_t kLeastKnots = 4;
constexpr std::size_t kMostKnots = 1 << 20;

/// Also with Fortran's D for the exponent.
std::optional<double> parse_cell(std::string_view cell) {
  std::string text = io::lower_case(cell);
  std::ranges::replace(text, 'd', 'e');
  return io::parse_real(text);
}

/// A line that has semicolons or white space between its cells may use a decimal comma.
std::vector<std::string> cells_of(std::string_view line) {
  std::string text(line);
  std::ranges::replace(text, '"', ' ');
  const auto words = [&](std::string_view separators) {
    std::vector<std::string> found;
    std::string_view rest = text;
    for (auto word = io::next_word(rest, separators); !word.empty();
         word = io::next_word(rest, separators)) {
      found.emplace_back(word);
    }
    return found;
  };
  std::vector<std::string> cells = words("; \t");
  if (cells.size() == 2 && !cells[0].ends_with(',') && !cells[1].starts_with(',')) {
    for (std::string& cell : cells) {
      std::ranges::replace(cell, ',', '.');
    }
    return cells;
  }
  return words(",; \t");
}

/// A spreadsheet's error, such as #N/A, is a bad cell, and must not hide its row.
std::string_view without_comment(std::string_view line) {
  const std::size_t mark = line.starts_with('%') || line.starts_with('!') ? 0 : line.find('#');
  for (const char* error : {"#N/A", "#VALUE!", "#DIV/0!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}) {
    if (mark < line.size() && line.substr(mark).starts_with(error)) {
      return line;
    }
  }
  return line.substr(0, mark);
}

class TableReader {
 public:
  explicit TableReader(std::string path) : path_(std::move(path)) {}

  void read(std::uint64_t number, std::string_view line) {
    number_ = number;
    const std::vector<std::string> cells = cells_of(without_comment(line));
    if (cells.empty()) {
      return;
    }
    if (knots_.empty() && std::ranges::none_of(cells, [](const std::string& cell) {
          return parse_cell(cell).has_value();
        })) {
      take_titles(cells);
      return;
    }
    if (cells.size() != 2) {
      refuse(fmt::format("expected two columns, phi and V, and found {} in {}", cells.size(),
                         io::in_quotes(line)));
    }
    add(number_in(cells[is_swapped_ ? 1 : 0]), number_in(cells[is_swapped_ ? 0 : 1]));
  }

  std::vector<Knot> finish() {
    if (knots_.size() < kLeastKnots) {
      throw InputError(fmt::format("{}: has {} rows of phi and V, and a spline needs {}", path_,
                                   knots_.size(), kLeastKnots));
    }
    std::ranges::sort(knots_, {}, &Knot::phi);
    return std::move(knots_);
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const {
    throw InputError(fmt::format("{}:{}: {}", path_, number_, reason));
  }

  void take_titles(const std::vector<std::string>& cells) {
    const std::string first = io::lower_case(cells[0]);
    is_swapped_ = is_swapped_ || (cells.size() == 2 && (first == "v" || first == "v(phi)"));
  }

  [[nodiscard]] double number_in(const std::string& cell) const {
    const std::optional<double> number = parse_cell(cell);
    if (!number || !std::isfinite(*number)) {
      refuse(fmt::format("expected a finite number, and found {}", io::in_quotes(cell)));
    }
    return *number;
  }

  void add(double phi, double value) {
    if (knots_.size() == kMostKnots) {
      refuse(fmt::format("a potential has at most {} rows", kMostKnots));
    }
    if (!knots_.empty()) {
      const double before = knots_.back().phi;
      if (phi == before || (knots_.size() > 1 && (phi > before) != (before > knots_[0].phi))) {
        refuse(fmt::format("phi must rise or fall throughout, but {} follows {}", phi, before));
      }
    }
    knots_.push_back({phi, {value}});
  }

  std::string path_;
  std::uint64_t number_ = 0;

  bool is_swapped_ = false;
  std::vector<Knot> knots_;
};

/// The slopes at the knots solve a tridiagonal system. Its first and last rows make the third
/// derivative continuous at the knots next to the ends.
void fit_spline(std::vector<Knot>& knots) {
  const std::size_t last = knots.size() - 1;
  const auto width = [&](std::size_t i) { return knots[i + 1].phi - knots[i].phi; };
  const auto chord = [&](std::size_t i) {
    return (knots[i + 1].cubic[0] - knots[i].cubic[0]) / width(i);
  };
  struct Row {
    double before, own, after, right;
  };
  const auto end_row = [&](std::size_t outer, std::size_t inner) {
    const double both = width(outer) + width(inner);
    return Row{both, width(inner), both,
               ((width(outer) + 2 * both) * width(inner) * chord(outer) +
                width(outer) * width(outer) * chord(inner)) /
                   both};
  };
  std::vector<Row> rows{end_row(0, 1)};
  for (std::size_t i = 1; i <= last; ++i) {
    Row row = i == last ? end_row(last - 1, last - 2)
                        : Row{width(i), 2 * (width(i - 1) + width(i)), width(i - 1),
                              3 * (width(i) * chord(i - 1) + width(i - 1) * chord(i))};
    const double factor = row.before / rows.back().own;
    row.own -= factor * rows.back().after;
    row.right -= factor * rows.back().right;
    rows.push_back(row);
  }
  knots[last].cubic[1] = rows[last].right / rows[last].own;
  for (std::size_t i = last; i-- > 0;) {
    const double next = knots[i + 1].cubic[1];
    const double slope = (rows[i].right - rows[i].after * next) / rows[i].own;
    const double bend = (slope + next - 2 * chord(i)) / width(i);
    knots[i].cubic = {knots[i].cubic[0], slope, (chord(i) - slope) / width(i) - bend,
                      bend / width(i)};
  }
}

}  // namespace

std::vector<Knot> read_potential(const comm::Communicator& ranks, const std::string& path) {
  const std::string bytes = ranks.ask_root([&] {
    TableReader reader(path);
    io::each_line(path,
                  [&](std::uint64_t number, std::string_view line) { reader.read(number, line); });
    std::vector<Knot> knots = reader.finish();
    fit_spline(knots);
    return std::string(reinterpret_cast<const char*>(knots.data()), knots.size() * sizeof(Knot));
  });
  std::vector<Knot> knots(bytes.size() / sizeof(Knot));
  std::memcpy(knots.data(), bytes.data(), bytes.size());
  return knots;
}

}  // namespace lockstep::inflation
