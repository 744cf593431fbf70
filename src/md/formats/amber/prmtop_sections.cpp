/// The sections that a prmtop may have, and the parser of their Fortran formats.
#include "md/formats/amber/prmtop_sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "io/text/strings.hpp"
#include "lockstep/md/system.hpp"

namespace lockstep::md {
namespace {

constexpr std::string_view kUsedSections =
    " POINTERS CHARGE MASS ATOM_TYPE_INDEX NUMBER_EXCLUDED_ATOMS NONBONDED_PARM_INDEX"
    " BOND_FORCE_CONSTANT BOND_EQUIL_VALUE ANGLE_FORCE_CONSTANT ANGLE_EQUIL_VALUE"
    " DIHEDRAL_FORCE_CONSTANT DIHEDRAL_PERIODICITY DIHEDRAL_PHASE SCEE_SCALE_FACTOR"
    " SCNB_SCALE_FACTOR LENNARD_JONES_ACOEF LENNARD_JONES_BCOEF BONDS_INC_HYDROGEN"
    " BONDS_WITHOUT_HYDROGEN ANGLES_INC_HYDROGEN ANGLES_WITHOUT_HYDROGEN DIHEDRALS_INC_HYDROGEN"
    " DIHEDRALS_WITHOUT_HYDROGEN EXCLUDED_ATOMS_LIST HBOND_ACOEF HBOND_BCOEF RADII SCREEN IPOL"
    " RESIDUE_POINTER BOX_DIMENSIONS CMAP_COUNT CMAP_RESOLUTION CMAP_INDEX LENNARD_JONES_14_ACOEF"
    " LENNARD_JONES_14_BCOEF CHARMM_UREY_BRADLEY_COUNT CHARMM_UREY_BRADLEY"
    " CHARMM_UREY_BRADLEY_FORCE_CONSTANT CHARMM_UREY_BRADLEY_EQUIL_VALUE CHARMM_NUM_IMPROPERS"
    " CHARMM_IMPROPERS CHARMM_IMPROPER_FORCE_CONSTANT CHARMM_IMPROPER_PHASE ";

/// These sections hold names, labels and obsolete data, which have no part in the energy.
constexpr std::string_view kIgnoredSections =
    " TITLE ATOM_NAME ATOMIC_NUMBER RESIDUE_LABEL SOLTY HBCUT AMBER_ATOM_TYPE"
    " TREE_CHAIN_CLASSIFICATION JOIN_ARRAY IROTAT RADIUS_SET SOLVENT_POINTERS ATOMS_PER_MOLECULE"
    " FORCE_FIELD_TYPE RESIDUE_NUMBER RESIDUE_CHAINID RESIDUE_ICODE ATOM_ELEMENT ATOM_OCCUPANCY"
    " ATOM_BFACTOR ATOM_NUMBER ATOM_ALTLOC CTITLE CHARMM_NUM_IMPR_TYPES ";

bool is_among(std::string_view flag, std::string_view list) {
  return list.find(fmt::format(" {} ", flag)) != std::string_view::npos;
}

bool is_used(std::string_view flag) {
  return is_among(flag, kUsedSections) || flag.starts_with("CMAP_PARAMETER_");
}

/// Names the physics of an unsupported section, by a part of the section's flag.
std::string_view physics_of(std::string_view flag) {
  for (const auto& [part, physics] : {std::pair{"AMOEBA", " (the AMOEBA force field)"},
                                      {"CCOEF", " (12-6-4 potentials)"},
                                      {"POLARIZABILITY", " (polarisation)"}}) {
    if (flag.find(part) != std::string_view::npos) {
      return physics;
    }
  }
  return "";
}

}  // namespace

PrmtopSections::PrmtopSections(const InputText& file) : file_(&file) {
  Section* section = nullptr;
  std::string_view last_numbers;
  std::string_view rest = file.content;
  for (std::string_view padded = io::next_line(rest); !padded.empty();
       padded = io::next_line(rest)) {
    const std::string_view line = io::trimmed(padded);
    const std::string keyword = io::upper_case(line.substr(0, line.starts_with('%') ? 8 : 0));
    if (keyword == "%VERSION" || keyword == "%COMMENT") {
      continue;
    }
    if (keyword.starts_with("%FLAG")) {
      section = &open(line);
    } else if (section == nullptr) {
      file.refuse(line, "expected %FLAG");
    } else if (keyword.starts_with("%FORMAT")) {
      read_format(line, *section);
    } else if (section->holds_numbers && section->width == 0) {
      file.refuse(line, "expected %FORMAT");
    } else if (section->holds_numbers) {
      read_numbers(line, *section);
      last_numbers = section->are_whole ? "" : line;
    } else if (section->holds_names) {
      read_names(padded, *section);
    }
  }
  // A real number ends in its exponent, such as E-01.
  if (const std::size_t size = last_numbers.size();
      size > 0 && last_numbers.end() == std::string_view(file.content).end() &&
      last_numbers.find_first_of("Ee") != std::string_view::npos &&
      last_numbers.find_last_of("Ee") + 4 != size) {
    file.refuse(last_numbers, "the file is cut short in its last number");
  }
}

PrmtopSections::Section& PrmtopSections::open(std::string_view heading) {
  std::string flag = io::upper_case(io::trimmed(heading.substr(5)));
  flag.erase(0, flag.starts_with("CHARMM_CMAP") ? flag.find("CMAP") : 0);
  const auto [place, is_new] = sections_.emplace(
      flag, Section{.heading = heading,
                    .holds_numbers = is_used(flag),
                    .holds_names = is_among(flag, " ATOM_NAME RESIDUE_LABEL AMBER_ATOM_TYPE ")});
  if (!is_new) {
    file_->refuse(heading, fmt::format("a second section {}", flag));
  }
  return place->second;
}

void PrmtopSections::read_format(std::string_view line, Section& section) const {
  if (!section.holds_numbers) {
    return;
  }
  const std::string format = io::upper_case(line.substr(7));
  const std::size_t letter = format.find_first_of("IEFDG");
  std::string_view rest = std::string_view(format).substr(std::min(letter, format.size() - 1) + 1);
  section.width = io::parse_whole(io::next_word(rest, ".)")).value_or(0);
  if (section.width == 0) {
    file_->refuse(line,
                  fmt::format("found {}, expected a format of numbers, such as (10I8) or (5E16.8)",
                              io::in_quotes(line)));
  }
  section.are_whole = format[letter] == 'I';
}

void PrmtopSections::read_numbers(std::string_view line, Section& section) {
  // A protein's prmtop has about 50 numbers for each atom.
  constexpr double kForAnySystem = 4e6;
  constexpr double kForEachAtom = 200;
  const std::size_t before = section.values.size();
  file_->read_fields(line, section.width, section.are_whole, section.values);
  numbers_ += section.values.size() - before;
  if (static_cast<double>(numbers_) > kForAnySystem) {
    const std::span<const double> pointers = all("POINTERS");
    const double atoms = pointers.empty() ? 0 : std::clamp<double>(pointers[0], 0, kMaxAtoms);
    if (const double limit = kForAnySystem + kForEachAtom * atoms;
        static_cast<double>(numbers_) > limit) {
      file_->refuse(line, fmt::format("more numbers than the limit of {:.0f} for {:.0f} atoms",
                                      limit, atoms));
    }
  }
}

void PrmtopSections::read_names(std::string_view line, Section& section) {
  constexpr std::size_t kWidth = 4;
  for (; !io::trimmed(line).empty() && section.names.size() <= kMaxAtoms;
       line.remove_prefix(std::min(kWidth, line.size()))) {
    section.names.push_back(io::upper_case(io::trimmed(line.substr(0, kWidth))));
  }
}

std::span<const double> PrmtopSections::all(const std::string& flag) const {
  if (!has(flag)) {
    file_->refuse(fmt::format("has no section {}", flag));
  }
  return sections_.at(flag).values;
}

std::span<const double> PrmtopSections::exactly(const std::string& flag, double count) const {
  const std::span<const double> values = all(flag);
  if (static_cast<double>(values.size()) != count) {
    refuse(flag,
           fmt::format("has {} values, and the file's counts call for {}", values.size(), count));
  }
  return values;
}

std::span<const std::string> PrmtopSections::names(const std::string& flag) const {
  return has(flag) ? std::span(sections_.at(flag).names) : std::span<const std::string>();
}

int PrmtopSections::place(const std::string& flag, double number, double count) const {
  if (number < 1 || number > count || number != std::floor(number)) {
    refuse(flag, fmt::format("holds the index {}, expected 1 to {}", number, count));
  }
  return static_cast<int>(number) - 1;
}

void PrmtopSections::refuse_unknown(Refusals& refusals) const {
  for (const auto& entry : sections_) {
    if (const std::string& flag = entry.first;
        !is_used(flag) && !is_among(flag, kIgnoredSections)) {
      refusals.attempt([&] {
        file_->refuse(entry.second.heading, fmt::format("the section {}{} is not supported",
                                                        io::in_quotes(flag), physics_of(flag)));
      });
    }
  }
}

void PrmtopSections::refuse(const std::string& flag, std::string_view reason) const {
  file_->refuse(sections_.at(flag).heading, fmt::format("{} {}", flag, reason));
}

}  // namespace lockstep::md
