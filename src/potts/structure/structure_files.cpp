/// Takes the atoms from PDB and mmCIF files.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <optional>

#include "io/text/cif_table.hpp"
#include "io/text/strings.hpp"
#include "io/text/text_file.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/data.hpp"
#include "lockstep/potts/contacts.hpp"
#include "potts/structure/structure.hpp"

namespace lockstep::potts {
namespace {

/// The parser of mmCIF holds about twenty times the text.
constexpr std::size_t kMaxCifBytes = std::size_t{1} << 28;
constexpr std::uint64_t kMaxPdbAtoms = 1 << 23;

enum class StructureFormat : std::uint8_t { none, pdb, mmcif };

StructureFormat detect_structure(const comm::Communicator& ranks, const std::string& path) {
  constexpr std::size_t kHeadBytes = 1 << 16;
  constexpr std::array kPdbRecords{"ATOM ", "HETATM", "HEADER ", "CRYST1", "SEQRES", "REMARK "};
  const std::string* given = io::text_in_memory(ranks, path);
  const std::string head = given != nullptr ? given->substr(0, kHeadBytes)
                                            : std::string(io::TextFile(path).next(kHeadBytes).text);
  std::string_view rest = head;
  for (std::string_view line; !(line = io::trimmed(io::next_line(rest))).empty();) {
    if (line.starts_with("PFRMAT RR")) {  // CASP's list of contacts has remarks too.
      break;
    }
    if (line.starts_with("data_") || line.starts_with("_atom_site.")) {
      return StructureFormat::mmcif;
    }
    if (std::ranges::any_of(kPdbRecords,
                            [&](const char* name) { return line.starts_with(name); })) {
      return StructureFormat::pdb;
    }
  }
  return StructureFormat::none;
}

/// Returns nothing unless the three texts are finite numbers.
std::optional<Point> parse_point(const std::array<std::string_view, 3>& texts) {
  Point point{};
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    point[axis] = io::parse_real(texts[axis]).value_or(NAN);
  }
  return std::isfinite(point[0] + point[1] + point[2]) ? std::optional(point) : std::nullopt;
}

/// Parses an ATOM or HETATM record, whose fields have fixed columns.
std::optional<AtomRecord> parse_pdb_atom(std::string_view line) {
  constexpr std::size_t kCoordinatesEnd = 54;
  const auto field = [&](std::size_t first, std::size_t last) {
    return io::trimmed(line.substr(std::min(first - 1, line.size()), last - first + 1));
  };
  const std::optional<Point> position = parse_point({field(31, 38), field(39, 46), field(47, 54)});
  if (!position || line.size() < kCoordinatesEnd) {
    return std::nullopt;
  }
  // The oldest files have a line number where the element now is.
  const std::string_view element = field(77, 78);
  return AtomRecord{.chain = field(22, 22),
                    .segment = field(22, 22).empty() ? field(73, 76) : "",
                    .residue_id = std::string(field(23, 27)),
                    .number = io::parse_whole_real(field(23, 26)).value_or(0),
                    .residue_name = field(18, 21),
                    .name = field(13, 16),
                    .element = io::parse_whole(element) ? "" : element,
                    .is_hetero = line[0] == 'H',
                    .position = *position};
}

std::vector<Chain> read_pdb_chains(const comm::Communicator& ranks, const std::string& path) {
  ChainBuilder builder;
  std::uint64_t atoms = 0;
  bool has_ended = false;
  io::each_line(ranks, path, [&](std::uint64_t number, std::string_view line) {
    has_ended =
        has_ended || (atoms > 0 && (line.starts_with("ENDMDL") || line.starts_with("MODEL ")));
    if (line.starts_with("TER") || line == "END") {
      builder.terminate();
    } else if (!has_ended && (line.starts_with("ATOM") || line.starts_with("HETATM"))) {
      const std::optional<AtomRecord> atom = parse_pdb_atom(line);
      if (!atom) {
        throw InputError(fmt::format(
            "{}: line {}: expected an atom's coordinates in columns 31 to 54, and found {}", path,
            number, io::in_quotes(line)));
      }
      if (++atoms > kMaxPdbAtoms) {
        throw InputError(fmt::format("{}: line {}: more atoms than the limit of {}", path, number,
                                     kMaxPdbAtoms));
      }
      builder.add(*atom);
    }
  });
  return builder.finish();
}

io::CifBlock parse_atom_block(const comm::Communicator& ranks, const std::string& path) {
  const std::string* given = io::text_in_memory(ranks, path);
  const std::string text = given != nullptr ? *given : io::read_text(path, kMaxCifBytes);
  try {
    return {text, "_atom_site.Cartn_x"};
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{}: is not well-formed mmCIF, or is cut short ({})", path,
                                 io::printable(error.what())));
  }
}

/// Chains go by the authors' names, which are those of the PDB file and the paper. Numbers go by
/// the labels, which count along the whole sequence.
std::vector<Chain> read_cif_chains(const comm::Communicator& ranks, const std::string& path) {
  enum Column : std::uint8_t {
    kX,
    kY,
    kZ,
    kAuthorsChain,
    kChain,
    kNumber,
    kAuthorsNumber,
    kInsertion,
    kResidue,
    kAuthorsResidue,
    kAtom,
    kAuthorsAtom,
    kElement,
    kGroup,
    kModel
  };
  const io::CifBlock block = parse_atom_block(ranks, path);
  ChainBuilder builder;
  std::string model;
  std::uint64_t atoms = 0;
  const auto add_atom = [&](const io::CifRow& row) {
    model = atoms++ == 0 ? row[kModel] : model;
    if (row[kModel] != model) {
      return true;
    }
    const std::optional<Point> position = parse_point({row[kX], row[kY], row[kZ]});
    if (!position) {
      throw InputError(fmt::format("{}: the coordinates of atom {} are not numbers", path, atoms));
    }
    const auto either = [&](Column first, Column second) -> const std::string& {
      return row[row[first].empty() ? second : first];
    };
    builder.add(
        {.chain = either(kAuthorsChain, kChain),
         .segment = row[kChain],
         .residue_id = fmt::format("{} {}{}", row[kNumber], row[kAuthorsNumber], row[kInsertion]),
         .number = io::parse_whole_real(either(kNumber, kAuthorsNumber)).value_or(0),
         .residue_name = either(kResidue, kAuthorsResidue),
         .name = either(kAtom, kAuthorsAtom),
         .element = row[kElement],
         .is_hetero = row[kGroup] == "HETATM",
         .position = *position});
    return true;
  };
  if (block.exists()) {
    block.each_row(
        "_atom_site.",
        {"Cartn_x", "Cartn_y", "Cartn_z", "?auth_asym_id", "?label_asym_id", "?label_seq_id",
         "?auth_seq_id", "?pdbx_PDB_ins_code", "?label_comp_id", "?auth_comp_id", "?label_atom_id",
         "?auth_atom_id", "?type_symbol", "?group_PDB", "?pdbx_PDB_model_num"},
        add_atom);
  }
  return builder.finish();
}

}  // namespace

bool is_structure(const comm::Communicator& ranks, const std::string& path) {
  bool found = false;
  ranks.together([&] { found = detect_structure(ranks, path) != StructureFormat::none; });
  return found;
}

std::vector<Chain> read_chains(const comm::Communicator& ranks, const std::string& path) {
  std::vector<Chain> chains = detect_structure(ranks, path) == StructureFormat::mmcif
                                  ? read_cif_chains(ranks, path)
                                  : read_pdb_chains(ranks, path);
  if (chains.empty()) {
    throw InputError(path + ": holds no atoms of a protein or a nucleic acid");
  }
  return chains;
}

}  // namespace lockstep::potts
