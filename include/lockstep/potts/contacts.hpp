/// Ranks pairs of columns by score, and compares them with known contacts.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lockstep/potts/model.hpp"

namespace lockstep::potts {

/// Pairs closer along the chain touch anyway.
inline constexpr int kUsualSeparation = 6;

/// Two columns of an `Alignment`, from 0, with i < j.
struct Prediction {
  int i;
  int j;
  double score;
};

/// The pairs whose residue numbers differ by `separation` or more: best first, and ties in order.
/// Columns without a residue are left out.
std::vector<Prediction> rank_pairs(const Scores& scores, const Alignment& alignment,
                                   int separation = kUsualSeparation);

/// A table, with residue numbers and the focus sequence's letters. Tables have commas if they are
/// named .csv, and otherwise tabs.
void write_ranking(const comm::Communicator& ranks, std::span<const Prediction> ranking,
                   const Alignment& alignment, const std::string& path);

struct Contacts {
  static constexpr std::size_t kMaxPairs = 1 << 22;

  std::set<Pair> pairs;
  /// Lines that were left out for a distance over 8 angstroms.
  std::uint64_t distant = 0;
  /// What the numbers count, if that is known.
  std::optional<Numbering> numbering;
};

/// Lines of two numbers from 1 and perhaps a distance, or a table with titles that say which is
/// which. Every rank reads the file.
Contacts read_contacts(const comm::Communicator& ranks, const std::string& path);
/// Pairs of columns.
void write_contacts(const comm::Communicator& ranks, std::span<const Pair> pairs,
                    const std::string& path);

/// Reads the contacts to compare an alignment's scores with, and settles their numbering: as asked,
/// or else as the file says, or else by residue where the alignment has residue numbers. Throws an
/// `InputError` if their numbers contradict that.
Contacts read_contacts(const comm::Communicator& ranks, const std::string& path,
                       const LoadedAlignment& loaded, std::optional<Numbering> asked,
                       const io::Log& log);

/// How many of these are contacts, whose columns have these numbers.
int count_contacts(std::span<const Prediction> predictions, const Contacts& contacts,
                   std::span<const std::int64_t> numbers);

/// How many of the best-scored pairs are contacts.
struct Precision {
  int separation;
  int divisor;  ///< The pairs are the best L / `divisor`, or all if there are fewer.
  int pairs;
  int contacts;
};

/// For the best L/5, L/2 and L pairs at least 6, and then at least 24 apart.
std::vector<Precision> precision(const Scores& scores, const Alignment& alignment,
                                 const Contacts& contacts);

}  // namespace lockstep::potts
