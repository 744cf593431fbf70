/// Reads Amber's inpcrd and ASCII restart files, and the PDB's coordinates.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "io/text/strings.hpp"
#include "md/amber_units.hpp"
#include "md/readers.hpp"

namespace lockstep::md {
namespace {

constexpr std::size_t kInpcrdWidth = 12;

std::vector<double> scaled(std::span<const double> values, double factor) {
  std::vector<double> result(values.size());
  std::ranges::transform(values, result.begin(), [&](double value) { return value * factor; });
  return result;
}

/// Whether it holds a whole number, and at most the time and a replica's temperature.
bool is_count_line(std::string_view line) {
  if (!io::parse_whole(io::next_word(line))) {
    return false;
  }
  int more = 0;
  for (std::string_view word = io::next_word(line); !word.empty(); word = io::next_word(line)) {
    more += word.find_first_of("0123456789") != std::string_view::npos ? 1 : 3;
  }
  return more <= 2;
}

std::string record_of(std::string_view line) {
  line = io::trimmed(line);
  const std::string head = io::upper_case(line.substr(0, 6));
  return head.substr(0, head.starts_with("CRYST") ? 6 : head.find_first_of(" \t0123456789"));
}

bool is_atom_record(std::string_view line) {
  return record_of(line) == "ATOM" || record_of(line) == "HETATM";
}

constexpr std::size_t kPdbFirstColumn = 30;
constexpr std::size_t kPdbWidth = 8;

bool has_pdb_columns(std::string_view line) {
  constexpr std::size_t kPoint = kPdbFirstColumn + 4;
  return line.size() >= kPdbFirstColumn + 3 * kPdbWidth && line[kPoint] == '.' &&
         line[kPoint + kPdbWidth] == '.' && line[kPoint + 2 * kPdbWidth] == '.';
}

/// From their columns, or where those have moved, from the first words with a decimal point.
void read_pdb_position(const Text& file, std::string_view line, std::vector<double>& positions) {
  const std::size_t wanted = positions.size() + 3;
  if (has_pdb_columns(line)) {
    file.read_fields(line.substr(kPdbFirstColumn, 3 * kPdbWidth), kPdbWidth, false, positions);
  } else {
    std::string_view rest = line;
    for (std::string_view word = io::next_word(rest); !word.empty() && positions.size() < wanted;
         word = io::next_word(rest)) {
      if (positions.size() + 3 > wanted || word.find('.') != std::string_view::npos) {
        file.read_fields(word, kPdbWidth, false, positions);
      }
    }
    // Without the occupancy after them, nothing shows that the last coordinate is whole.
    if (io::trimmed(rest).empty() &&
        line.data() + line.size() == file.content.data() + file.content.size()) {
      file.refuse(line, "the file is cut short in an atom's record");
    }
  }
  if (positions.size() != wanted) {
    file.refuse(line, "expected an atom's three coordinates, in columns 31 to 54");
  }
}

/// Names that have left their columns are told by their order: a serial number, the atom's name,
/// and then those of its residue up to the first coordinate.
AtomLabel label_of(std::string_view line) {
  const auto field = [&](std::size_t first, std::size_t width) {
    return io::upper_case(io::trimmed(line.substr(std::min(first, line.size()), width)));
  };
  if (has_pdb_columns(line)) {
    return {.name = field(12, 4),
            .residue = field(17, 10) + field(72, 4),
            .element = field(76, 2),
            .chain = line[21],
            .residue_number = io::parse_real(field(22, 4)).value_or(0)};
  }
  std::string_view rest = io::trimmed(line).substr(record_of(line).size());
  io::next_word(rest);
  AtomLabel label{.name = io::upper_case(io::next_word(rest))};
  for (std::string_view word = io::next_word(rest);
       !word.empty() && word.find('.') == std::string_view::npos; word = io::next_word(rest)) {
    label.residue += word;
    label.residue_number = io::parse_real(word).value_or(label.residue_number);
  }
  return label;
}

/// Whether these are a box's lengths in Angstrom, and perhaps its angles in degrees. No velocity in
/// Amber's units comes near either.
bool is_box(std::span<const double> values) {
  const auto is_length = [](double value) { return value > 5; };
  const auto is_angle = [](double value) { return value >= 30 && value <= 150; };
  return (values.size() == 3 && std::ranges::all_of(values, is_length)) ||
         (values.size() == 6 && std::ranges::all_of(values.last(3), is_angle));
}

/// Every field has the same count of decimals.
std::size_t decimals_of(std::string_view line) {
  return io::trimmed(line).size() - io::trimmed(line).rfind('.');
}

}  // namespace

State read_inpcrd(const Text& file, const io::Log& log) {
  std::string_view rest = file.content;
  std::string_view head = io::next_line(rest);
  // The title may be blank, and may be a number.
  if (std::string_view after = rest; is_count_line(io::next_line(after))) {
    head = io::next_line(rest);
  }
  if (!is_count_line(head)) {
    file.refuse("is not a State XML, an Amber inpcrd or ASCII restart, a PDB file or a run file");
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
  if ((before_last == count || before_last == 2 * count) &&
      is_box(std::span(values).subspan(before_last))) {
    log.note(file.path + ": its box is not used, since the system isn't periodic");
    values.resize(before_last);
  }
  if (values.size() != count && values.size() != 2 * count) {
    refuse_count(std::to_string(values.size()));
  }
  if (!file.content.ends_with('\n') && values.size() > before_last &&
      decimals_of(last) < decimals_of(first)) {
    file.refuse(last, "the file is cut short in its last number");
  }
  return {scaled(std::span(values).first(count), kAngstrom),
          scaled(std::span(values).subspan(count), kAngstrom * kAmberTimes),
          header.size() > 1 ? header[1] : 0};
}

bool looks_like_pdb(const Text& file) {
  std::string_view rest = file.content;
  std::string_view line = io::next_line(rest);
  // An inpcrd's title may start with any word.
  if (std::string_view after = rest; is_count_line(io::next_line(after))) {
    return false;
  }
  while (!line.empty() && !is_atom_record(line)) {
    line = io::next_line(rest);
  }
  return !line.empty();
}

CoordinateFile read_pdb(const Text& file, const io::Log& log) {
  constexpr std::size_t kAlternative = 16;
  std::vector<double> positions;
  std::vector<AtomLabel> labels;
  bool is_over = false;
  int alternatives = 0;
  std::map<std::string, char> chosen;  // The first location of each residue that has several.
  std::string_view rest = file.content;
  for (std::string_view line = io::next_line(rest); !line.empty(); line = io::next_line(rest)) {
    const std::string record = record_of(line);
    std::string_view cell = line.substr(std::min<std::size_t>(line.size(), 6));
    if (record == "CRYST1" && !is_over && io::parse_real(io::next_word(cell)) > 1) {
      log.note(file.path + ": its CRYST1 cell is not used, since the system isn't periodic");
    }
    is_over = is_over ||
              (!positions.empty() && (record == "ENDMDL" || record == "END" || record == "MODEL"));
    if (!is_atom_record(line)) {
      continue;
    }
    if (is_over) {
      log.warn(file.path + ": only the first model is used, and not the atoms after it");
      break;
    }
    if (labels.size() == kMaxAtoms) {
      file.refuse(line, fmt::format("more atoms than the limit of {}", kMaxAtoms));
    }
    const char location = has_pdb_columns(line) ? line[kAlternative] : ' ';
    if (location != ' ' && chosen.emplace(line.substr(21, 6), location).first->second != location) {
      ++alternatives;
    } else {
      read_pdb_position(file, line, positions);
      labels.push_back(label_of(line));
    }
  }
  if (alternatives > 0) {
    log.warn(fmt::format("{}: only each residue's first location is used, and not {} alternatives",
                         file.path, alternatives));
  }
  return {{.positions = scaled(positions, kAngstrom)}, std::move(labels)};
}

}  // namespace lockstep::md
