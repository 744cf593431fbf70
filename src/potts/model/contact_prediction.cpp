/// Ranks the predicted contacts, and measures their precision against known ones.
#include "lockstep/potts/contacts.hpp"

#include <algorithm>
#include <cstdlib>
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
  const bool by_column = contacts.numbering.value_or(alignment.numbering) == Numbering::column;
  const std::vector<std::int64_t>& numbers = by_column ? alignment.columns : alignment.residues;
  // Separations count residues, unless that would leave out columns that the contacts can name.
  const bool has_all = std::ranges::count(alignment.residues, Alignment::kNoResidue) == 0;
  const std::vector<std::int64_t>& positions = has_all ? alignment.residues : numbers;
  const std::size_t length =
      positions.size() - std::ranges::count(positions, Alignment::kNoResidue);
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

}  // namespace lockstep::potts
