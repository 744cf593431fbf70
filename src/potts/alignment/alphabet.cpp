/// Parses and names alphabets, and encodes their letters as states.
#include "lockstep/potts/alphabet.hpp"

#include <algorithm>
#include <utility>

#include "io/text/strings.hpp"
#include "potts/alignment/records.hpp"

namespace lockstep::potts {
namespace {

/// The alphabets that have names, with their letters. In protein joined to RNA, the columns tell a
/// nucleotide from the amino acid of the same letter.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kNamedAlphabets{
    {{"protein", Alphabet::protein.letters()},
     {"rna", Alphabet::rna.letters()},
     {"dna", Alphabet::dna.letters()},
     {"protein+rna", "ARNDCQEGHILKMFPSTWYVU-"}}};

/// Returns whether a character can be a state. The others begin headers and comments, or separate
/// cells and substitutions.
bool can_be_state(char letter) {
  return letter > ' ' && letter <= '~' &&
         std::string_view("->#;,:\"").find(letter) == std::string_view::npos && letter != '.';
}

}  // namespace

std::optional<Alphabet> Alphabet::parse(std::string_view text) {
  std::string residues(text);
  for (const auto& [name, states] : kNamedAlphabets) {
    residues = io::lower_case(text) == name ? states : residues;
  }
  if (std::ranges::none_of(residues, is_upper)) {
    residues = io::upper_case(residues);
  }
  const auto gaps = std::erase_if(residues, [](char sign) { return sign == '-' || sign == '.'; });
  const bool is_valid = std::ranges::all_of(residues, [&](char letter) {
    return can_be_state(letter) && std::ranges::count(residues, letter) == 1;
  });
  if (!is_valid || gaps > 1 || residues.empty() || std::ssize(residues) >= kMaxStates) {
    return std::nullopt;
  }
  return Alphabet(residues);
}

bool Alphabet::is_custom() const { return *this != protein && *this != rna && *this != dna; }

std::string to_string(const Alphabet& alphabet) {
  for (const auto& [name, states] : kNamedAlphabets) {
    if (states == letters(alphabet)) {
      return std::string(name);
    }
  }
  return std::string(letters(alphabet));
}

StateTable state_table(const Alphabet& alphabet) {
  const std::string_view names = letters(alphabet);
  const bool ignores_case = std::ranges::none_of(names, is_lower);
  StateTable table{};
  table.fill(static_cast<std::uint8_t>(names.size() - 1));
  for (std::size_t a = 0; a + 1 < names.size(); ++a) {
    table[names[a]] = static_cast<std::uint8_t>(a);
    if (ignores_case && is_upper(names[a])) {
      table[names[a] | ' '] = table[names[a]];
    }
  }
  if (alphabet == Alphabet::rna || alphabet == Alphabet::dna) {
    table['T'] = table['t'] = table['U'] = table['u'] = table[names[3]];
  }
  return table;
}

std::vector<std::uint8_t> states_of(std::string_view sequence, const Alphabet& alphabet) {
  const StateTable table = state_table(alphabet);
  std::vector<std::uint8_t> states(sequence.size());
  std::ranges::transform(sequence, states.begin(),
                         [&](unsigned char letter) { return table[letter]; });
  return states;
}

}  // namespace lockstep::potts
