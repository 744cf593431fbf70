/// Takes the atoms and the cell from an mmCIF file's tables.
#include "md/formats/mmcif.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <utility>

#include "io/text/cif_table.hpp"
#include "io/text/strings.hpp"
#include "md/formats/amber/units.hpp"
#include "md/formats/pdb.hpp"

namespace lockstep::md {
namespace {

enum CifColumn : std::uint8_t {
  kCartesianX,
  kCartesianY,
  kCartesianZ,
  kAuthorsAtom,
  kAuthorsResidue,
  kAuthorsChain,
  kAuthorsNumber,
  kLabelAtom,
  kLabelResidue,
  kLabelChain,
  kLabelNumber,
  kInsertionCode,
  kElementSymbol,
  kAlternateLocation,
  kModelNumber
};

/// A number may end in its uncertainty, such as 1.54(2).
std::optional<double> cif_number(const std::string& text) {
  const std::optional<double> number = io::parse_real(text.substr(0, text.find('(')));
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<UnitCell> cif_cell(const io::CifBlock& block) {
  UnitCell cell{};
  block.each_row(
      "_cell.",
      {"length_a", "?length_b", "?length_c", "?angle_alpha", "?angle_beta", "?angle_gamma"},
      [&](const io::CifRow& row) {
        for (int axis = 0; axis < 3; ++axis) {
          cell.lengths.at(axis) = kAngstrom * cif_number(row[axis]).value_or(0);
          cell.angles.at(axis) = cif_number(row[3 + axis]).value_or(90);
        }
        return false;
      });
  return cell.lengths[0] > kAngstrom ? std::optional(cell) : std::nullopt;
}

/// The authors' names are those of a PDB file, so they come first.
AtomLabel cif_label(const io::CifRow& row) {
  const auto either = [&](int authors, int label) {
    return io::upper_case(row[row[authors].empty() ? label : authors]);
  };
  const std::string chain = either(kAuthorsChain, kLabelChain);
  const std::string number = either(kAuthorsNumber, kLabelNumber);
  AtomLabel label{.name = either(kAuthorsAtom, kLabelAtom),
                  .element = io::upper_case(row[kElementSymbol]),
                  .chain = chain.empty() ? ' ' : chain[0],
                  .residue_number = io::parse_real(number).value_or(0),
                  .residue_name = either(kAuthorsResidue, kLabelResidue),
                  .residue_id = number + io::upper_case(row[kInsertionCode])};
  label.residue = fmt::format("{} {} {}", label.residue_name, chain, label.residue_id);
  return label;
}

io::CifBlock block_of_atoms(const InputText& file) {
  try {
    return {file.content, "_atom_site.Cartn_x"};
  } catch (const std::exception& error) {
    file.refuse(fmt::format("is not well-formed mmCIF, or is cut short ({})", error.what()));
  }
}

}  // namespace

CoordinateFile read_mmcif(const InputText& file, const io::Log& log) {
  const io::CifBlock block = block_of_atoms(file);
  if (!block.exists()) {
    file.refuse("is mmCIF, but has no _atom_site.Cartn_x");
  }
  CoordinateFile read{.cell = cif_cell(block)};
  AlternateLocations locations;
  std::string model;
  const auto add_atom = [&](const io::CifRow& row) {
    model = read.labels.empty() ? row[kModelNumber] : model;
    if (row[kModelNumber] != model) {
      log.warn(file.path + ": only the first model is used, and not the atoms after it");
      return false;
    }
    AtomLabel label = cif_label(row);
    if (!locations.takes(label.chain + label.residue_id, io::upper_case(row[kAlternateLocation]))) {
      return true;
    }
    for (const CifColumn column : {kCartesianX, kCartesianY, kCartesianZ}) {
      const std::optional<double> x = cif_number(row[column]);
      if (!x) {
        file.refuse(fmt::format("atom {} (counted from 0) has the coordinate {}, expected a number",
                                read.labels.size(), io::in_quotes(row[column])));
      }
      read.state.positions.push_back(kAngstrom * *x);
    }
    read.labels.push_back(std::move(label));
    return true;
  };
  block.each_row(
      "_atom_site.",
      {"Cartn_x", "Cartn_y", "Cartn_z", "?auth_atom_id", "?auth_comp_id", "?auth_asym_id",
       "?auth_seq_id", "?label_atom_id", "?label_comp_id", "?label_asym_id", "?label_seq_id",
       "?pdbx_PDB_ins_code", "?type_symbol", "?label_alt_id", "?pdbx_PDB_model_num"},
      add_atom);
  locations.warn_of_others(file, log);
  return read;
}

}  // namespace lockstep::md
