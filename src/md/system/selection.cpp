/// Parses selections of atoms.
#include "md/system/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/strings.hpp"
#include "lockstep/error.hpp"

namespace lockstep::md {

std::vector<bool> select_atoms(const std::string& selection, const System& system) {
  const std::string word = io::lower_case(selection);
  std::vector<bool> chosen(system.atoms.size(), word == "all");
  if (word == "heavy") {
    chosen = hydrogens(system);
    chosen.flip();
  }
  std::string_view rest = word == "all" || word == "heavy" ? std::string_view() : word;
  for (std::string_view range = io::next_word(rest, ", "); !range.empty();
       range = io::next_word(rest, ", ")) {
    const std::size_t dash = range.find('-');
    const auto first = io::parse_whole(range.substr(0, dash));
    const auto last =
        dash == std::string_view::npos ? first : io::parse_whole(range.substr(dash + 1));
    if (!first || !last || *first > *last || *last >= chosen.size()) {
      throw InputError(fmt::format(
          "--restrain has {}, expected none, all, heavy, or atoms and ranges within 0-{}",
          io::in_quotes(range), chosen.size() - 1));
    }
    std::fill_n(chosen.begin() + static_cast<std::ptrdiff_t>(*first), *last - *first + 1, true);
  }
  return chosen;
}

}  // namespace lockstep::md
