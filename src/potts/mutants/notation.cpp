/// Parses a mutant's text into substitutions.
#include "potts/mutants/notation.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "io/text/strings.hpp"
#include "potts/alignment/records.hpp"
#include "potts/structure/structure.hpp"

namespace lockstep::potts {
namespace {

constexpr std::string_view kDigits = "0123456789";

/// Returns the letter for a residue's one or three letters, or 0.
char residue_letter(std::string_view text, std::string_view states) {
  if (text.size() == 1) {
    return is_letter(text[0]) || text[0] == '*' || states.find(text[0]) != std::string_view::npos
               ? text[0]
               : '\0';
  }
  const std::string name = io::upper_case(text);
  return name == "TER" || name == "STOP" ? '*' : amino_acid_letter(name);
}

std::optional<WrittenSubstitution> parse_substitution(std::string_view text,
                                                      std::string_view states) {
  // The first and the last character are residues, even in an alphabet of digits.
  const std::size_t begin = text.find_first_of(kDigits, 1);
  const std::size_t end = std::min(text.find_first_not_of(kDigits, begin), text.size() - 1);
  if (begin >= end) {
    return std::nullopt;
  }
  const std::optional<std::uint64_t> position = io::parse_whole(text.substr(begin, end - begin));
  const char from = residue_letter(text.substr(0, begin), states);
  const char to = text.substr(end) == "=" ? from : residue_letter(text.substr(end), states);
  if (!position || *position > kMaxResidueNumber || from == 0 || to == 0) {
    return std::nullopt;
  }
  return WrittenSubstitution{from, static_cast<std::int64_t>(*position), to};
}

/// Returns whether a text in lower case begins with a residue and its position, and then names an
/// insertion, a deletion, a duplication, a frameshift or an extension.
bool is_other_change(std::string_view text) {
  constexpr std::array<std::string_view, 5> kWords{"del", "ins", "dup", "fs", "ext"};
  text.remove_prefix(std::min(text.find_first_not_of("[("), text.size()));
  const std::size_t digit = text.find_first_of(kDigits);
  return digit != std::string_view::npos && residue_letter(text.substr(0, digit), "") != 0 &&
         std::ranges::any_of(kWords, [&](std::string_view word) {
           return text.find(word, digit) != std::string_view::npos;
         });
}

}  // namespace

std::optional<WrittenMutant> parse_mutant(std::string_view text, std::string_view states) {
  constexpr std::array<std::string_view, 10> kWildTypes{
      "", "wt", "_wt", "wild", "wildtype", "wild type", "wild-type", "wild_type", "=", "_sy"};
  constexpr std::array<std::string_view, 4> kMissing{"na", "nan", "n/a", "#n/a"};
  if (const std::size_t accession = text.find(":p."); accession != std::string_view::npos) {
    text.remove_prefix(accession + 1);
  }
  text.remove_prefix(text.starts_with("p.") ? 2 : 0);
  const std::string lower = io::lower_case(text);
  if (std::ranges::count(kWildTypes, lower) > 0) {
    return WrittenMutant{};
  }
  if (std::ranges::count(kMissing, lower) > 0 || is_other_change(lower)) {
    return WrittenMutant{.is_other = true};
  }
  std::string separators = ",:; +/_|[]()'";
  std::erase_if(separators, [&](char sign) { return states.find(sign) != std::string_view::npos; });
  WrittenMutant mutant;
  for (std::string_view word; !(word = io::next_word(text, separators)).empty();) {
    const std::optional<WrittenSubstitution> one =
        parse_substitution(word.substr(word.starts_with("p.") ? 2 : 0), states);
    if (!one) {
      return std::nullopt;
    }
    mutant.substitutions.push_back(*one);
  }
  return mutant;
}

}  // namespace lockstep::potts
