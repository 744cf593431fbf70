/// A solved guide's distance from the barrier, and its layout in a run file.
#include <cmath>

#include "inflation/guiding/guide.hpp"

namespace lockstep::inflation {

bool Guide::reaches_barrier(double barrier) const {
  constexpr double kNearSigmas = 3;
  // A row extends at least this many standard deviations past the weighted mean.
  constexpr double kSigmasInRow = 9.6;
  for (std::size_t n = 0; n < rows.size(); ++n) {
    const double top = rows[n].origin + rows[n].spacing * (detail::kProposalNodes - 1);
    if (rows[n].is_truncated && path[n] - barrier < kNearSigmas * (top - path[n]) / kSigmasInRow) {
      return true;
    }
  }
  return grid.mean - barrier < kNearSigmas * std::sqrt(grid.variance);
}

std::vector<double> Guide::serialized() const {
  std::vector<double> numbers{
      grid.log_weight, grid.mean,           grid.variance, grid.missed_fraction,
      grid.mean_shift, grid.variance_shift, path[0]};
  if (!linear_proposals.empty()) {
    numbers.push_back(is_at_cutoff ? 1 : 0);
    numbers.insert(numbers.end(), path.begin() + 1, path.end());
    numbers.insert(numbers.end(), linear_proposals.begin(), linear_proposals.end());
  }
  for (std::size_t n = 0; n < rows.size(); ++n) {
    const Row& row = rows[n];
    numbers.insert(numbers.end(),
                   {path[n + 1], row.origin, row.spacing, row.is_truncated ? 1.0 : 0});
    for (const auto [shift, width] : row.proposals) {
      numbers.insert(numbers.end(), {shift, width});
    }
  }
  return numbers;
}

std::optional<Guide> Guide::deserialized(std::span<const double> numbers, int components) {
  constexpr std::size_t kHead = 7;
  constexpr std::size_t kRow = 4 + 2 * detail::kProposalNodes;
  const std::size_t per_step = components > 1 ? detail::linear_proposal_size(components) + 2 : kRow;
  if (numbers.size() % per_step != kHead + (components > 1 ? 1 : 0)) {
    return std::nullopt;
  }
  const double* next = numbers.data();
  Guide guide{{*next++, *next++, *next++, *next++, *next++, *next++}, {*next++}};
  if (components > 1) {
    const auto rest = numbers.subspan(kHead + 1);
    const auto steps = static_cast<std::ptrdiff_t>(numbers.size() / per_step);
    guide.is_at_cutoff = *next != 0;
    guide.path.insert(guide.path.end(), rest.begin(), rest.begin() + steps);
    guide.linear_proposals.assign(rest.begin() + steps, rest.end());
    return guide;
  }
  guide.rows.resize(numbers.size() / kRow);
  for (Row& row : guide.rows) {
    guide.path.push_back(*next++);
    row = {*next++, *next++, *next++ != 0};
    for (detail::NoiseProposal<double>& steer : row.proposals) {
      steer = {*next++, *next++};
    }
  }
  return guide;
}

}  // namespace lockstep::inflation
