/// Parses the atom records of a PDB file, also where their fields have left the standard columns.
#include "md/formats/pdb.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/text/strings.hpp"
#include "md/formats/amber/inpcrd.hpp"
#include "md/formats/amber/units.hpp"

namespace lockstep::md {
namespace {

/// Returns a line's record name, such as ATOM, in upper case.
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

/// Appends an atom's coordinates. They are read from their standard columns or, if the columns have
/// moved, from the first words with a decimal point.
void read_pdb_position(const InputText& file, std::string_view line,
                       std::vector<double>& positions) {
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
    // Without the occupancy after the coordinates, nothing shows that the last one is complete.
    if (io::trimmed(rest).empty() &&
        line.data() + line.size() == file.content.data() + file.content.size()) {
      file.refuse(line, "the file is cut short in an atom's record");
    }
  }
  if (positions.size() != wanted) {
    file.refuse(line, "expected an atom's three coordinates, in columns 31 to 54");
  }
}

/// Reads an atom's names. If the fields have left their columns, their order identifies them: a
/// serial number, the atom's name, and then the residue's fields up to the first coordinate.
AtomLabel label_of(std::string_view line) {
  const auto field = [&](std::size_t first, std::size_t width) {
    return io::upper_case(io::trimmed(line.substr(std::min(first, line.size()), width)));
  };
  if (has_pdb_columns(line)) {
    return {.name = field(12, 4),
            .residue = field(17, 10) + field(72, 4),
            .element = field(76, 2),
            .chain = line[21],
            .residue_number = io::parse_real(field(22, 4)).value_or(0),
            .residue_name = field(17, 4),
            .residue_id = field(22, 5)};
  }
  std::string_view rest = io::trimmed(line).substr(record_of(line).size());
  io::next_word(rest);
  AtomLabel label{.name = io::upper_case(io::next_word(rest))};
  for (std::string_view word = io::next_word(rest);
       !word.empty() && word.find('.') == std::string_view::npos; word = io::next_word(rest)) {
    label.residue += word;
    (label.residue_name.empty() ? label.residue_name : label.residue_id) = io::upper_case(word);
    label.residue_number = io::parse_real(word).value_or(label.residue_number);
  }
  return label;
}

/// Reads a CRYST1 record. A structure that has no cell states one of 1 Angstrom.
std::optional<UnitCell> cell_of(std::string_view line) {
  std::vector<double> numbers;
  line = io::trimmed(line).substr(std::string_view("CRYST1").size());
  while (const std::optional<double> number = io::parse_real(io::next_word(line))) {
    numbers.push_back(*number);
  }
  if (numbers.size() < 6 || numbers[0] <= 1) {
    return std::nullopt;
  }
  return UnitCell{{kAngstrom * numbers[0], kAngstrom * numbers[1], kAngstrom * numbers[2]},
                  {numbers[3], numbers[4], numbers[5]}};
}

}  // namespace

bool AlternateLocations::takes(const std::string& residue, const std::string& location) {
  const bool is_chosen =
      location.empty() || chosen_.emplace(residue, location).first->second == location;
  others_ += is_chosen ? 0 : 1;
  return is_chosen;
}

void AlternateLocations::warn_of_others(const InputText& file, const io::Log& log) const {
  if (others_ > 0) {
    log.warn(fmt::format("{}: only each residue's first location is used, and not {} alternatives",
                         file.path, others_));
  }
}

bool looks_like_pdb(const InputText& file) {
  std::string_view rest = file.content;
  std::string_view line = io::next_line(rest);
  // An inpcrd's title may start with any word.
  if (std::string_view after = rest; is_inpcrd_count_line(io::next_line(after))) {
    return false;
  }
  while (!line.empty() && !is_atom_record(line)) {
    line = io::next_line(rest);
  }
  return !line.empty();
}

CoordinateFile read_pdb(const InputText& file, const io::Log& log) {
  constexpr std::size_t kAlternative = 16;
  std::vector<double> positions;
  std::vector<AtomLabel> labels;
  bool is_over = false;
  AlternateLocations locations;
  std::optional<UnitCell> cell;
  std::string_view rest = file.content;
  for (std::string_view line = io::next_line(rest); !line.empty(); line = io::next_line(rest)) {
    const std::string record = record_of(line);
    if (record == "CRYST1" && !is_over) {
      cell = cell_of(line);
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
    if (!has_pdb_columns(line) ||
        locations.takes(std::string(line.substr(21, 6)),
                        std::string(io::trimmed(line.substr(kAlternative, 1))))) {
      read_pdb_position(file, line, positions);
      labels.push_back(label_of(line));
    }
  }
  locations.warn_of_others(file, log);
  return {{.positions = converted(positions, kAngstrom)}, std::move(labels), cell};
}

}  // namespace lockstep::md
