/// Ranks pairs of columns by score, and compares them with known contacts.
#pragma once

#include <set>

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
std::vector<Prediction> rank_pairs(const Scores& scores, const Alignment& alignment,
                                   int separation = kUsualSeparation);

/// A table, with residue numbers and the focus sequence's letters.
void write_ranking(const comm::Communicator& ranks, std::span<const Prediction> ranking,
                   const Alignment& alignment, const std::string& path);

struct Contacts {
  std::set<Pair> pairs;
  /// Lines that were left out for a distance over 8 angstroms.
  std::uint64_t distant = 0;
};

/// Lines of two numbers from 1, and perhaps a distance. Every rank reads the file.
Contacts read_contacts(const comm::Communicator& ranks, const std::string& path);
void write_contacts(const comm::Communicator& ranks, std::span<const Pair> pairs,
                    const std::string& path);

/// How many of these are contacts, whose columns have these numbers.
int count_contacts(std::span<const Prediction> predictions, const Contacts& contacts,
                   std::span<const std::int64_t> numbers);

}  // namespace lockstep::potts
