/// Aligns the focus sequence with a chain, by the local method of Smith and Waterman with Gotoh's
/// affine gaps.
///
/// Both sequences may lack residues: the focus its dropped columns, and the chain its disordered
/// loops. A placeholder stands for each of those. It pairs with anything and is cheap to skip, so
/// the files' numbers guide the alignment without having to be right.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lockstep::potts {

/// A sequence in upper case, with its placeholders.
struct SpacedSequence {
  static constexpr char kPlaceholder = 'X';
  /// A residue that pairs with nothing, because another chain has it.
  static constexpr char kTaken = '\0';

  std::string letters;
  std::vector<int> origins;  ///< The index of each letter's column or residue, or -1.

  /// Appends a residue, after placeholders for the `missing` ones before it.
  void append(char letter, int origin, std::int64_t missing);
};

struct LocalAlignment {
  int score = 0;
  /// The places in the two sequences of each pair of letters.
  std::vector<std::pair<int, int>> pairs;
  /// Whether unrelated sequences of these lengths would hardly ever reach the score.
  bool is_significant = false;
};

/// The limit on the product of the two lengths, which is the memory in bytes.
inline constexpr std::size_t kMaxAlignmentCells = std::size_t{1} << 29;

LocalAlignment align_locally(std::string_view focus, std::string_view chain, bool is_nucleic);

/// Returns whether two letters are the same residue. Among nucleotides, T and U are.
bool is_same_residue(char left, char right, bool is_nucleic);

}  // namespace lockstep::potts
