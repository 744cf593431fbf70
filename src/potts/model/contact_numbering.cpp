/// Decides whether known contacts count residues or columns, and checks them against the alignment.
#include <fmt/format.h>

#include <algorithm>

#include "lockstep/error.hpp"
#include "lockstep/potts/contacts.hpp"
#include "potts/alignment/validation.hpp"

namespace lockstep::potts {
namespace {

/// Infers the numbering of contacts whose file does not give one. `last` is their highest number.
Numbering infer_numbering(const std::string& path, const Contacts& contacts, std::int64_t last,
                          const LoadedAlignment& loaded) {
  const Alignment& alignment = loaded.alignment;
  require_residue_numbers(alignment);
  if (alignment.numbering == Numbering::column || !loaded.residue_range) {
    return Numbering::column;
  }
  const auto [lowest, highest] = *loaded.residue_range;
  const std::int64_t first = contacts.pairs.begin()->first;
  if ((first < lowest || last > highest) && last <= loaded.file_columns) {
    throw InputError(fmt::format(
        "{}: its numbers, {} to {}, go beyond the focus's residues {} to {}, and could be the "
        "alignment's {} columns; give --contacts-by residue or --contacts-by column",
        path, first, last, lowest, highest, loaded.file_columns));
  }
  return Numbering::residue;
}

/// Warns if some contacts lie outside the fitted positions, and throws an `InputError` if all do.
void check_overlap(const std::string& path, const Contacts& contacts, const Alignment& alignment,
                   const io::Log& log) {
  const bool by_residue = contacts.numbering == Numbering::residue;
  const std::vector<std::int64_t>& fitted = by_residue ? alignment.residues : alignment.columns;
  std::set<std::int64_t> numbers(fitted.begin(), fitted.end());
  numbers.erase(Alignment::kNoResidue);
  const auto outside = std::ranges::count_if(contacts.pairs, [&](const Pair& pair) {
    return !numbers.contains(pair.first) || !numbers.contains(pair.second);
  });
  if (outside == 0) {
    return;
  }
  const std::string text = fmt::format(
      "{}: {} of its {} contacts lie outside the fitted {}{}", path, outside, contacts.pairs.size(),
      by_residue ? "residues" : "columns",
      numbers.empty()
          ? ""
          : fmt::format(", which run from {} to {}", *numbers.begin(), *numbers.rbegin()));
  if (outside == std::ssize(contacts.pairs)) {
    throw InputError(text);
  }
  log.warn(text);
}

}  // namespace

Contacts read_contacts(const comm::Communicator& ranks, const std::string& path,
                       const LoadedAlignment& loaded, std::optional<Numbering> asked,
                       const io::Log& log) {
  Contacts contacts = read_contacts(ranks, path);
  const std::int64_t last = std::ranges::max(contacts.pairs, {}, &Pair::second).second;
  const std::optional<Numbering> known = asked ? asked : contacts.numbering;
  const Numbering numbering = known ? *known : infer_numbering(path, contacts, last, loaded);
  contacts.numbering = numbering;
  if (numbering == Numbering::residue && !loaded.residue_range) {
    require_residue_numbers(loaded.alignment);
    throw InputError(
        path +
        ": its numbers are residues, and the alignment's are columns; give --focus, or "
        "--numbering residue for the first sequence's");
  }
  if (numbering == Numbering::column && last > loaded.file_columns) {
    throw InputError(fmt::format(
        "{}: names column {}, and the alignment has {}; for residue numbers, give --focus or "
        "--first-residue",
        path, last, loaded.file_columns));
  }
  check_overlap(path, contacts, loaded.alignment, log);
  if (contacts.distant > 0) {
    log.note(fmt::format("{}: left out {} pairs over 8 angstroms apart", path, contacts.distant));
  }
  if (!asked && loaded.alignment.columns != loaded.alignment.residues) {
    log.note(fmt::format("{}: its numbers count {}s", path, to_string(numbering)));
  }
  return contacts;
}

}  // namespace lockstep::potts
