/// Contact prediction: ranks pairs of columns by their scores, and compares the ranking with known
/// contacts.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lockstep/potts/model.hpp"

namespace lockstep::potts {

/// The usual minimum sequence separation. Residues that are closer along the chain touch anyway.
inline constexpr int kDefaultSeparation = 6;

/// A predicted contact: two columns i < j of an `Alignment`, counted from 0, and their score.
struct Prediction {
  int i;
  int j;
  double score;
};

/// Returns the pairs whose residue numbers differ by at least `separation`, best first, with ties
/// in the order of their columns. Columns without a residue are left out.
std::vector<Prediction> rank_pairs(const Scores& scores, const Alignment& alignment,
                                   int separation = kDefaultSeparation);

/// Writes a ranking as a table, with residue numbers and the focus sequence's letters. The
/// separator is a comma if the file is named .csv, and otherwise a tab.
void write_ranking(const comm::Communicator& ranks, std::span<const Prediction> ranking,
                   const Alignment& alignment, const std::string& path);

/// A chain of a structure, and how much of the focus sequence it holds.
struct ChainMatch {
  std::string name;
  int matched = 0;    ///< The number of columns that have one of its residues.
  int identical = 0;  ///< The number of those residues that are the focus's.
};

/// Known contacts, such as those of a solved structure.
struct Contacts {
  static constexpr std::size_t kMaxPairs = 1 << 22;

  std::set<Pair> pairs;
  /// The number of pairs that were left out for being more than 8 angstroms apart.
  std::uint64_t distant = 0;
  /// What the numbers count, if that is known.
  std::optional<Numbering> numbering;
  /// The columns, from 0, that a structure has no residue for. Their pairs are not judged.
  std::vector<int> unresolved;
  std::vector<ChainMatch> chains;
};

/// Reads known contacts. Each line has two numbers from 1 and perhaps a distance, or the file is a
/// table whose titles name its columns. Every rank reads the file.
Contacts read_contacts(const comm::Communicator& ranks, const std::string& path);
/// Writes pairs of column numbers in a form that `read_contacts` takes.
void write_contacts(const comm::Communicator& ranks, std::span<const Pair> pairs,
                    const std::string& path);

/// Reads the known contacts for an alignment, and decides what their numbers count: what `asked`
/// says, or else what the file says, or else residues if the alignment has residue numbers. Throws
/// an `InputError` if the numbers contradict that choice.
Contacts read_contacts(const comm::Communicator& ranks, const std::string& path,
                       const LoadedAlignment& loaded, std::optional<Numbering> asked,
                       const io::Log& log);

/// Returns whether a file begins as PDB or mmCIF does. Every rank makes the call.
bool is_structure(const comm::Communicator& ranks, const std::string& path);

/// Reads a PDB or mmCIF file, aligns its chains to the focus sequence, and returns the pairs of
/// columns whose residues are under 8 angstroms apart. That distance is between the C-beta atoms of
/// two amino acids, and otherwise between the nearest heavy atoms. `chains` lists the chains that
/// may be used, with commas, or is empty. Every rank reads the file.
Contacts read_structure_contacts(const comm::Communicator& ranks, const std::string& path,
                                 const Alignment& alignment, const std::string& chains,
                                 const io::Log& log);

/// Returns how many of the predictions are known contacts. `numbers` gives each column's number in
/// the contacts' numbering.
int count_contacts(std::span<const Prediction> predictions, const Contacts& contacts,
                   std::span<const std::int64_t> numbers);

/// How many of the best-scored pairs at a minimum sequence separation are known contacts.
struct Precision {
  int separation;
  int divisor;  ///< The pairs are the best L / `divisor`, or all if there are fewer.
  int pairs;
  int contacts;
};

/// Returns the precision of the best L/5, L/2 and L pairs, first at a separation of at least 6 and
/// then of at least 24. L counts the columns that the contacts can name.
std::vector<Precision> precision(const Scores& scores, const Alignment& alignment,
                                 const Contacts& contacts);

/// What a picture shows of the known contacts, as pairs of the numbers that results give.
struct ContactMap {
  std::vector<Pair> known;
  /// The best L pairs at a separation of at least 6 that are known contacts, and those that are
  /// not.
  std::vector<Pair> true_predictions;
  std::vector<Pair> false_predictions;
};

ContactMap contact_map(const Scores& scores, const Alignment& alignment, const Contacts& contacts);

}  // namespace lockstep::potts
