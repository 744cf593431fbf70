/// The polymer chains of a structure, as far as contacts need them.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/comm/communicator.hpp"

namespace lockstep::potts {

/// A position, in angstroms.
using Point = std::array<double, 3>;

double distance_between(const Point& left, const Point& right);

struct Residue {
  char letter;  ///< 'X' stands for an unknown or modified residue.
  bool is_nucleotide;
  /// The place in the chain's sequence if the file gives it, and otherwise the residue's number.
  std::int64_t number;
  Point backbone;   ///< C-alpha, or a nucleotide's C1'.
  Point beta;       ///< C-beta, or the backbone's atom if there is none.
  bool lacks_beta;  ///< Whether an amino acid other than glycine has no C-beta.
  std::vector<Point> heavy_atoms;

  /// Returns whether the two are near enough to be neighbours along a chain.
  [[nodiscard]] bool may_precede(const Residue& next) const;
};

struct Chain {
  std::string name;
  std::vector<Residue> residues;
};

/// An atom as a file gives it. The texts have no surrounding blanks.
struct AtomRecord {
  std::string_view chain;
  /// Tells apart chains of one name, such as a PDB file's segments.
  std::string_view segment;
  std::string residue_id;  ///< The residue's number and insertion code.
  std::int64_t number;
  std::string_view residue_name;
  std::string_view name;
  std::string_view element;
  bool is_hetero;
  Point position;
};

/// Gathers atoms into residues and chains. Of an atom's alternative locations it keeps the first,
/// and it drops hydrogens, water, ions and ligands.
class ChainBuilder {
 public:
  void add(const AtomRecord& atom);
  /// Takes a PDB file's TER, which ends a chain unless its name and its numbers go on.
  void terminate() { is_terminated_ = true; }
  std::vector<Chain> finish();

 private:
  void end_residue();
  void end_chain();

  std::vector<Chain> chains_;
  Chain chain_;
  std::vector<bool> is_hetero_;  ///< For each residue of `chain_`.
  std::string segment_;
  bool is_terminated_ = false;
  /// The residue that is being read.
  std::string residue_id_;
  std::string residue_name_;
  std::int64_t number_ = 0;
  bool has_hetero_ = false;
  std::vector<std::string> names_;
  std::vector<Point> positions_;
};

/// Returns the one-letter code of an amino acid's name in upper case, or 0 for any other name.
char amino_acid_letter(std::string_view name);

/// Reads the first model of a PDB or mmCIF file, which may be gzipped. No other rank takes part.
std::vector<Chain> read_chains(const comm::Communicator& ranks, const std::string& path);

}  // namespace lockstep::potts
