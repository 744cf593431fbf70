/// Recognises amino acids and nucleotides by their names and atoms, and joins them into chains.
#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>

#include "io/text/strings.hpp"
#include "potts/structure/structure.hpp"

namespace lockstep::potts {
namespace {

/// Each entry has a letter and the names that stand for it: the standard one, the protonation
/// states of Amber and CHARMM, and common modifications.
constexpr std::array<std::string_view, 20> kAminoAcidNames{"A ALA",
                                                           "C CYS CYX CYM CSO CME CSD OCS SEC",
                                                           "D ASP ASH",
                                                           "E GLU GLH CGU PCA",
                                                           "F PHE",
                                                           "G GLY",
                                                           "H HIS HID HIE HIP HSD HSE HSP",
                                                           "I ILE",
                                                           "K LYS LYN MLY M3L KCX LLP ALY PYL",
                                                           "L LEU",
                                                           "M MET MSE FME",
                                                           "N ASN",
                                                           "P PRO HYP",
                                                           "Q GLN",
                                                           "R ARG",
                                                           "S SER SEP",
                                                           "T THR TPO",
                                                           "V VAL",
                                                           "W TRP",
                                                           "Y TYR PTR TYS"};
constexpr std::array<std::string_view, 5> kNucleotideNames{
    "A A DA RA ADE 1MA", "C C DC RC CYT 5MC 5CM OMC", "G G DG RG GUA 1MG 2MG M2G 7MG OMG",
    "T T DT THY", "U U DU RU URA URI PSU H2U 5MU 4SU OMU"};

char letter_among(std::span<const std::string_view> entries, std::string_view name) {
  for (const std::string_view entry : entries) {
    for (std::string_view names = entry.substr(2); !names.empty();) {
      if (io::next_word(names) == name) {
        return entry[0];
      }
    }
  }
  return 0;
}

/// Amber marks the ends of a strand with a 5 or a 3 after the name.
char nucleotide_letter(std::string_view name) {
  const bool is_end = name.ends_with('5') || name.ends_with('3');
  const char letter =
      letter_among(kNucleotideNames, name.substr(0, name.size() - (is_end ? 1 : 0)));
  return letter != 0 ? letter : 'X';
}

bool is_hydrogen(const AtomRecord& atom) {
  if (!atom.element.empty()) {
    return atom.element == "H" || atom.element == "D";
  }
  const std::size_t first = atom.name.find_first_not_of("0123456789");
  return first != std::string_view::npos && atom.name[first] == 'H';
}

}  // namespace

double distance_between(const Point& left, const Point& right) {
  double squares = 0;
  for (std::size_t axis = 0; axis < left.size(); ++axis) {
    squares += (left[axis] - right[axis]) * (left[axis] - right[axis]);
  }
  return std::sqrt(squares);
}

char amino_acid_letter(std::string_view name) { return letter_among(kAminoAcidNames, name); }

bool Residue::may_precede(const Residue& next) const {
  constexpr double kPeptideStep = 4.5;
  constexpr double kNucleotideStep = 10.5;
  return is_nucleotide == next.is_nucleotide &&
         distance_between(backbone, next.backbone) <
             (is_nucleotide ? kNucleotideStep : kPeptideStep);
}

void ChainBuilder::add(const AtomRecord& atom) {
  const bool restarts = is_terminated_ && (atom.chain.empty() || atom.number <= number_);
  if (restarts || atom.chain != chain_.name || atom.segment != segment_) {
    end_chain();
    chain_.name = atom.chain;
    segment_ = atom.segment;
  }
  is_terminated_ = false;
  if (atom.residue_id != residue_id_ || names_.empty()) {
    end_residue();
    residue_id_ = atom.residue_id;
    residue_name_ = atom.residue_name;
    number_ = atom.number;
    has_hetero_ = atom.is_hetero;
  }
  // No residue of a polymer has so many heavy atoms.
  constexpr std::size_t kMaxAtoms = 100;
  std::string name(atom.name);
  std::ranges::replace(name, '*', '\'');  // Older files write C1* for C1'.
  if (!is_hydrogen(atom) && atom.residue_name == residue_name_ && names_.size() < kMaxAtoms &&
      std::ranges::count(names_, name) == 0) {
    names_.push_back(std::move(name));
    positions_.push_back(atom.position);
  }
}

void ChainBuilder::end_residue() {
  const std::vector<std::string> names = std::exchange(names_, {});
  std::vector<Point> positions = std::exchange(positions_, {});
  const auto find = [&](const char* name) {
    const auto found = std::ranges::find(names, name);
    return found != names.end() ? std::optional(positions[found - names.begin()]) : std::nullopt;
  };
  const std::optional<Point> alpha = find("CA");
  const std::optional<Point> sugar = find("C1'");
  const char letter = alpha ? amino_acid_letter(residue_name_) : '\0';
  if (alpha && (letter != 0 || (find("N") && find("C")))) {
    const std::optional<Point> beta = find("CB");
    chain_.residues.push_back({letter != 0 ? letter : 'X', false, number_, *alpha,
                               beta.value_or(*alpha), !beta && letter != 'G',
                               std::move(positions)});
  } else if (sugar) {
    chain_.residues.push_back({nucleotide_letter(residue_name_), true, number_, *sugar, *sugar,
                               false, std::move(positions)});
  }
  is_hetero_.resize(chain_.residues.size(), has_hetero_);
}

void ChainBuilder::end_chain() {
  end_residue();
  const std::vector<Residue> all = std::exchange(chain_.residues, {});
  Chain polymer{chain_.name};
  // A hetero residue without a neighbour is a ligand, such as a free amino acid.
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (!is_hetero_[k] || (k > 0 && all[k - 1].may_precede(all[k])) ||
        (k + 1 < all.size() && all[k].may_precede(all[k + 1]))) {
      polymer.residues.push_back(all[k]);
    }
  }
  is_hetero_.clear();
  if (!polymer.residues.empty()) {
    chains_.push_back(std::move(polymer));
  }
}

std::vector<Chain> ChainBuilder::finish() {
  end_chain();
  return std::move(chains_);
}

}  // namespace lockstep::potts
