#include "lockstep/potts/contacts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "io/files/raw_file.hpp"
#include "lockstep/error.hpp"
#include "potts/backends.hpp"
#include "potts/cells.hpp"

namespace lockstep::potts {
namespace {

std::vector<Prediction> rank_by(const Scores& scores, const std::vector<std::int64_t>& numbers,
                                int separation) {
  std::vector<Prediction> ranking;
  for (int i = 0; i < scores.length; ++i) {
    for (int j = i + 1; j < scores.length; ++j) {
      if (std::min(numbers.at(j), numbers[i]) != Alignment::kNoResidue &&
          std::abs(numbers[j] - numbers[i]) >= separation) {
        ranking.push_back({i, j, scores(i, j)});
      }
    }
  }
  std::ranges::sort(ranking, {},
                    [](const Prediction& pair) { return std::tuple(-pair.score, pair.i, pair.j); });
  return ranking;
}

/// For contacts that don't say what they count.
Numbering usual_numbering(const std::string& path, const Contacts& contacts, std::int64_t last,
                          const LoadedAlignment& loaded) {
  const Alignment& alignment = loaded.alignment;
  require_numbers(alignment);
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

std::vector<Prediction> rank_pairs(const Scores& scores, const Alignment& alignment,
                                   int separation) {
  return rank_by(scores, alignment.residues, separation);
}

void write_ranking(const comm::Communicator& ranks, std::span<const Prediction> ranking,
                   const Alignment& alignment, const std::string& path) {
  require_numbers(alignment);
  const std::string focus = alignment.text(alignment.focus);
  io::write_text(ranks, path, [&] {
    std::string text = "i\tj\tresidue_i\tresidue_j\tscore\n";
    for (const auto& [i, j, score] : ranking) {
      text += fmt::format("{}\t{}\t{}\t{}\t{}\n", alignment.residues[i], alignment.residues[j],
                          focus[i], focus[j], score);
    }
    std::ranges::replace(text, '\t', separator_for(path));
    return text;
  });
}

Contacts read_contacts(const comm::Communicator& ranks, const std::string& path,
                       const LoadedAlignment& loaded, std::optional<Numbering> asked,
                       const io::Log& log) {
  Contacts contacts = read_contacts(ranks, path);
  const std::int64_t last = std::ranges::max(contacts.pairs, {}, &Pair::second).second;
  const std::optional<Numbering> known = asked ? asked : contacts.numbering;
  const Numbering numbering = known ? *known : usual_numbering(path, contacts, last, loaded);
  contacts.numbering = numbering;
  if (numbering == Numbering::residue && !loaded.residue_range) {
    require_numbers(loaded.alignment);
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

int count_contacts(std::span<const Prediction> predictions, const Contacts& contacts,
                   std::span<const std::int64_t> numbers) {
  return static_cast<int>(std::ranges::count_if(predictions, [&](const Prediction& pair) {
    return contacts.pairs.contains(std::minmax(numbers[pair.i], numbers[pair.j]));
  }));
}

std::vector<Precision> precision(const Scores& scores, const Alignment& alignment,
                                 const Contacts& contacts) {
  constexpr int kLongRange = 24;
  const bool by_column = contacts.numbering.value_or(alignment.numbering) == Numbering::column;
  const std::vector<std::int64_t>& numbers = by_column ? alignment.columns : alignment.residues;
  // Separations count residues, unless that would leave out columns that the contacts can name.
  const bool has_all = std::ranges::count(alignment.residues, Alignment::kNoResidue) == 0;
  const std::vector<std::int64_t>& places = has_all ? alignment.residues : numbers;
  const std::size_t length = places.size() - std::ranges::count(places, Alignment::kNoResidue);
  std::vector<Prediction> ranking = rank_by(scores, places, kUsualSeparation);
  std::vector<Precision> entries;
  for (const int separation : {kUsualSeparation, kLongRange}) {
    std::erase_if(ranking, [&](const Prediction& pair) {
      return std::abs(places[pair.j] - places[pair.i]) < separation;
    });
    for (const int divisor : {5, 2, 1}) {
      const auto top = std::span(ranking).first(std::min(length / divisor, ranking.size()));
      entries.push_back({separation, divisor, static_cast<int>(top.size()),
                         count_contacts(top, contacts, numbers)});
    }
  }
  return entries;
}

}  // namespace lockstep::potts
