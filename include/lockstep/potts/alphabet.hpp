/// The alphabets of alignments and models: protein, RNA, DNA, or the user's own.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace lockstep::potts {

/// The letters that stand for a column's states. The last state is always the gap, "-".
class Alphabet {
 public:
  /// The limit on the number of states, with the gap.
  static constexpr int kMaxStates = 32;

  static const Alphabet protein;
  static const Alphabet rna;
  static const Alphabet dna;

  /// The default is protein.
  constexpr Alphabet() : Alphabet("ARNDCQEGHILKMFPSTWYV") {}

  /// Parses "protein", "rna", "dna", "protein+rna", or a list of distinct letters, digits and
  /// signs. A "-" or "." anywhere in the list is the gap, which is added otherwise. Returns nothing
  /// for any other text.
  static std::optional<Alphabet> parse(std::string_view text);

  /// Returns the letter of each state, in the states' order.
  [[nodiscard]] constexpr std::string_view letters() const { return {letters_.data(), size_}; }
  /// Returns whether the alphabet is none of protein, RNA and DNA.
  [[nodiscard]] bool is_custom() const;

  bool operator==(const Alphabet&) const = default;

 private:
  constexpr explicit Alphabet(std::string_view residues) {
    for (const char letter : residues) {
      letters_[size_++] = letter;
    }
    letters_[size_++] = '-';
  }

  std::array<char, kMaxStates> letters_{};
  std::size_t size_ = 0;
};

inline constexpr Alphabet Alphabet::protein{};
inline constexpr Alphabet Alphabet::rna{"ACGU"};
inline constexpr Alphabet Alphabet::dna{"ACGT"};

/// Returns the letter of each state. The text lives as long as the alphabet does.
constexpr std::string_view letters(const Alphabet& alphabet) { return alphabet.letters(); }

/// Returns q, the number of states with the gap.
constexpr int state_count(const Alphabet& alphabet) {
  return static_cast<int>(alphabet.letters().size());
}

/// Returns the text that `Alphabet::parse` reads as this alphabet.
std::string to_string(const Alphabet& alphabet);

}  // namespace lockstep::potts
