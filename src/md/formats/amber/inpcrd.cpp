/// Parses an inpcrd: a title, the atom count, and then numbers in fixed-width fields.
#include "md/formats/amber/inpcrd.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/strings.hpp"
#include "md/formats/amber/units.hpp"

namespace lockstep::md {
namespace {

constexpr std::size_t kInpcrdWidth = 12;

/// Tells whether the values are a box's lengths in Angstrom, and perhaps its angles in degrees. No
/// velocity in Amber's units comes near either range.
bool is_box(std::span<const double> values) {
  const auto is_length = [](double value) { return value > 5; };
  const auto is_angle = [](double value) { return value >= 30 && value <= 150; };
  return (values.size() == 3 && std::ranges::all_of(values, is_length)) ||
         (values.size() == 6 && std::ranges::all_of(values.last(3), is_angle));
}

/// Measures the decimals of a line's last field. In a complete file, all fields have the same
/// count.
std::size_t decimals_of(std::string_view line) {
  return io::trimmed(line).size() - io::trimmed(line).rfind('.');
}

}  // namespace

bool is_inpcrd_count_line(std::string_view line) {
  if (!io::parse_whole(io::next_word(line))) {
    return false;
  }
  int more = 0;
  for (std::string_view word = io::next_word(line); !word.empty(); word = io::next_word(line)) {
    more += word.find_first_of("0123456789") != std::string_view::npos ? 1 : 3;
  }
  return more <= 2;
}

CoordinateFile read_inpcrd(const InputText& file) {
  std::string_view rest = file.content;
  std::string_view head = io::next_line(rest);
  // The title may be blank, and may be a number.
  if (std::string_view after = rest; is_inpcrd_count_line(io::next_line(after))) {
    head = io::next_line(rest);
  }
  if (!is_inpcrd_count_line(head)) {
    file.refuse(
        "is not a State XML, an Amber inpcrd or restart, a PDB or mmCIF file, or a run file");
  }
  std::vector<double> header;
  file.read_fields(head, kInpcrdWidth, false, header);
  if (header[0] < 1 || header[0] > kMaxAtoms) {
    file.refuse(head, fmt::format("{} atoms, expected 1 to {}", header[0], kMaxAtoms));
  }
  const auto count = 3 * static_cast<std::size_t>(header[0]);
  const auto refuse_count = [&](const std::string& found) {
    file.refuse(
        fmt::format("says {} atoms, which need {} numbers, or {} with velocities, but it has {}",
                    count / 3, count, 2 * count, found));
  };
  std::vector<double> values;
  std::size_t before_last = 0;
  const std::string_view first = io::next_line(rest);
  std::string_view last;
  for (std::string_view line = first; !line.empty(); line = io::next_line(rest)) {
    if (values.size() > 2 * count) {
      refuse_count("more");
    }
    before_last = values.size();
    last = line;
    file.read_fields(line, kInpcrdWidth, false, values);
  }
  std::optional<UnitCell> cell;
  if ((before_last == count || before_last == 2 * count) &&
      is_box(std::span(values).subspan(before_last))) {
    values.resize(before_last + 6, 90);
    const std::span box = std::span(values).last(6);
    cell = {{kAngstrom * box[0], kAngstrom * box[1], kAngstrom * box[2]}, {box[3], box[4], box[5]}};
    values.resize(before_last);
  }
  if (values.size() != count && values.size() != 2 * count) {
    refuse_count(std::to_string(values.size()));
  }
  if (!file.content.ends_with('\n') && values.size() > before_last &&
      decimals_of(last) < decimals_of(first)) {
    file.refuse(last, "the file is cut short in its last number");
  }
  return {.state = {converted(std::span(values).first(count), kAngstrom),
                    converted(std::span(values).subspan(count), kAngstrom * kAmberTimes),
                    header.size() > 1 ? header[1] : 0},
          .cell = cell};
}

}  // namespace lockstep::md
