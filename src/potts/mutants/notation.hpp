/// The notation of mutants: A24G, several joined as in A24G:L25P or A24G,L25P, and HGVS's
/// p.Ala24Gly and p.[Ala24Gly;Leu25Pro].
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace lockstep::potts {

struct WrittenSubstitution {
  char from;
  std::int64_t position;
  char to;  ///< A stop codon is '*'.
};

struct WrittenMutant {
  std::vector<WrittenSubstitution> substitutions;  ///< The wild type has none.
  /// Whether it is an insertion, a deletion, a frameshift or a missing value, which have no score.
  bool is_other = false;
};

/// Returns nothing if the text is no mutant. Any letter may be a residue, and so may the digits and
/// signs among `states`.
std::optional<WrittenMutant> parse_mutant(std::string_view text, std::string_view states);

}  // namespace lockstep::potts
