/// Reads Amber's inpcrd and ASCII restart files, and the PDB's coordinates.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/text.hpp"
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

}  // namespace

State read_inpcrd(const Text& file) {
  std::vector<std::string_view> lines = file.lines();
  std::erase_if(lines, [](std::string_view line) { return io::trimmed(line).empty(); });
  // The title may be blank, and may be a number.
  const std::size_t head = lines.size() > 1 && is_count_line(lines[1]) ? 1 : 0;
  if (lines.empty() || !is_count_line(lines[head])) {
    file.refuse("is not a State XML, an Amber inpcrd or ASCII restart, a PDB file or a run file");
  }
  std::vector<double> header;
  file.read_fields(lines[head], kInpcrdWidth, false, header);
  if (header[0] < 1 || header[0] > kMostAtoms) {
    file.refuse(lines[head], fmt::format("{} atoms, expected 1 to {}", header[0], kMostAtoms));
  }
  const auto count = 3 * static_cast<std::size_t>(header[0]);
  std::vector<double> values;
  for (const std::string_view line : std::span(lines).subspan(head + 1)) {
    file.read_fields(line, kInpcrdWidth, false, values);
  }
  const bool has_velocities = values.size() == 2 * count;
  if (values.size() != count && !has_velocities) {
    const std::size_t extra = values.size() - (values.size() > 2 * count ? 2 : 1) * count;
    if (values.size() > count && (extra == 3 || extra == 6)) {
      file.refuse(
          lines.back(),
          "a periodic box is not supported; if the system isn't periodic, remove this line");
    }
    file.refuse(
        fmt::format("says {} atoms, which need {} numbers, or {} with velocities, but it has {}",
                    count / 3, count, 2 * count, values.size()));
  }
  // Every field has the same count of decimals.
  const auto decimals = [](std::string_view line) {
    return io::trimmed(line).size() - io::trimmed(line).rfind('.');
  };
  if (!file.content.ends_with('\n') && decimals(lines.back()) < decimals(lines[head + 1])) {
    file.refuse(lines.back(), "the file is cut short in its last number");
  }
  return {scaled(std::span(values).first(count), kAngstrom),
          scaled(std::span(values).subspan(count), kAngstrom * kAmberTimes),
          header.size() > 1 ? header[1] : 0};
}

bool looks_like_pdb(const Text& file) {
  const std::vector<std::string_view> lines = file.lines();
  // An inpcrd's title may start with any word.
  return std::ranges::any_of(lines, is_atom_record) &&
         (lines.size() < 2 || !is_count_line(lines[1]));
}

State read_pdb(const Text& file, const io::Notify& notify) {
  constexpr std::size_t kAlternative = 16;
  std::vector<double> positions;
  bool is_over = false;
  int later_atoms = 0;
  int alternatives = 0;
  std::map<std::string, char> chosen;  // The first location of each residue that has several.
  for (const std::string_view line : file.lines()) {
    const std::string record = record_of(line);
    std::string_view cell = line.substr(std::min<std::size_t>(line.size(), 6));
    if (record == "CRYST1" && io::parse_real(io::next_word(cell)) > 1) {
      notify(file.path + ": its CRYST1 cell is not used, since the system isn't periodic");
    }
    is_over = is_over ||
              (!positions.empty() && (record == "ENDMDL" || record == "END" || record == "MODEL"));
    if (!is_atom_record(line)) {
      continue;
    }
    const char location = has_pdb_columns(line) ? line[kAlternative] : ' ';
    if (is_over) {
      ++later_atoms;
    } else if (location != ' ' &&
               chosen.emplace(line.substr(21, 6), location).first->second != location) {
      ++alternatives;
    } else {
      read_pdb_position(file, line, positions);
    }
  }
  if (later_atoms > 0) {
    notify(fmt::format("{}: only the first model is used, and not the {} atoms after it", file.path,
                       later_atoms));
  }
  if (alternatives > 0) {
    notify(fmt::format("{}: only each residue's first location is used, and not {} alternatives",
                       file.path, alternatives));
  }
  return {.positions = scaled(positions, kAngstrom)};
}

}  // namespace lockstep::md
