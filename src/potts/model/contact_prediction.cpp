/// Ranks the predicted contacts, and measures their precision against known ones.
#include "lockstep/potts/contacts.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <tuple>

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

/// Returns each column's number in the contacts' numbering.
const std::vector<std::int64_t>& contact_numbers(const Alignment& alignment,
                                                 const Contacts& contacts) {
  const bool by_column = contacts.numbering.value_or(alignment.numbering) == Numbering::column;
  return by_column ? alignment.columns : alignment.residues;
}

/// Returns the numbers from which separations follow, with none for a column that is not judged.
/// They count residues, unless that would leave out columns that the contacts can name.
std::vector<std::int64_t> judged_positions(const Alignment& alignment, const Contacts& contacts) {
  const bool has_all = !contacts.chains.empty() ||
                       std::ranges::count(alignment.residues, Alignment::kNoResidue) == 0;
  std::vector<std::int64_t> positions =
      has_all ? alignment.residues : contact_numbers(alignment, contacts);
  for (const int column : contacts.unresolved) {
    positions.at(column) = Alignment::kNoResidue;
  }
  return positions;
}

std::size_t count_numbered(const std::vector<std::int64_t>& positions) {
  return positions.size() - std::ranges::count(positions, Alignment::kNoResidue);
}

}  // namespace

std::vector<Prediction> rank_pairs(const Scores& scores, const Alignment& alignment,
                                   int separation) {
  return rank_by(scores, alignment.residues, separation);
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
  const std::vector<std::int64_t>& numbers = contact_numbers(alignment, contacts);
  const std::vector<std::int64_t> positions = judged_positions(alignment, contacts);
  const std::size_t length = count_numbered(positions);
  std::vector<Prediction> ranking = rank_by(scores, positions, kDefaultSeparation);
  std::vector<Precision> entries;
  for (const int separation : {kDefaultSeparation, kLongRange}) {
    std::erase_if(ranking, [&](const Prediction& pair) {
      return std::abs(positions[pair.j] - positions[pair.i]) < separation;
    });
    for (const int divisor : {5, 2, 1}) {
      const auto top = std::span(ranking).first(std::min(length / divisor, ranking.size()));
      entries.push_back({separation, divisor, static_cast<int>(top.size()),
                         count_contacts(top, contacts, numbers)});
    }
  }
  return entries;
}

ContactMap contact_map(const Scores& scores, const Alignment& alignment, const Contacts& contacts) {
  const std::vector<std::int64_t>& numbers = contact_numbers(alignment, contacts);
  std::map<std::int64_t, std::int64_t> residue_of;
  for (int i = 0; i < alignment.length(); ++i) {
    residue_of[numbers[i]] = alignment.residues[i];
  }
  ContactMap map;
  for (const auto& [i, j] : contacts.pairs) {
    if (residue_of.contains(i) && residue_of.contains(j)) {
      map.known.emplace_back(std::minmax(residue_of[i], residue_of[j]));
    }
  }
  const std::vector<std::int64_t> positions = judged_positions(alignment, contacts);
  const std::vector<Prediction> ranking = rank_by(scores, positions, kDefaultSeparation);
  for (const Prediction& pair :
       std::span(ranking).first(std::min(count_numbered(positions), ranking.size()))) {
    const bool is_true = count_contacts({&pair, 1}, contacts, numbers) == 1;
    (is_true ? map.true_predictions : map.false_predictions)
        .emplace_back(std::minmax(alignment.residues[pair.i], alignment.residues[pair.j]));
  }
  return map;
}

}  // namespace lockstep::potts
