/// Contact scores: the Frobenius norm of each pair's couplings, with the average product
/// correction.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "lockstep/exec/openmp.hpp"
#include "lockstep/exec/trace.hpp"
#include "lockstep/potts/model.hpp"

namespace lockstep::potts {
namespace {

/// Returns the Frobenius norm of a q x q matrix of couplings, less its mean and without the gap's
/// row and column. The mean is over the couplings of `states` states, and any others are zero.
double centred_norm(const float* block, std::ptrdiff_t q, std::ptrdiff_t states) {
  const double mean =
      std::accumulate(block, block + q * q, 0.0) / static_cast<double>(states * states);
  double squares = 0;
  for (int a = 0; a + 1 < q; ++a) {
    for (int b = 0; b + 1 < q; ++b) {
      squares += (block[a * q + b] - mean) * (block[a * q + b] - mean);
    }
  }
  return std::sqrt(squares);
}

/// Sets each score off the diagonal to `change(i, j)`, which is called for i < j.
template <class Change>
void set_scores(Scores& scores, const Change& change) {
  const std::size_t length = scores.length;
  for (int i = 0; i < scores.length; ++i) {
    for (int j = i + 1; j < scores.length; ++j) {
      scores.values[i * length + j] = scores.values[j * length + i] = change(i, j);
    }
  }
}

/// Returns the smallest and the largest score off the diagonal.
std::pair<double, double> extremes(Scores& scores) {
  std::pair found{HUGE_VAL, -HUGE_VAL};
  set_scores(scores, [&](int i, int j) {
    found = {std::min(found.first, scores(i, j)), std::max(found.second, scores(i, j))};
    return scores(i, j);
  });
  return found;
}

/// Applies the average product correction of Dunn, Wahl and Gloor (Bioinformatics 24, 333). The
/// means include the diagonal.
void subtract_average_product(Scores& scores) {
  std::vector<double> sums;
  for (auto row = scores.values.begin(); row != scores.values.end(); row += scores.length) {
    sums.push_back(std::accumulate(row, row + scores.length, 0.0));
  }
  if (const double total = std::accumulate(sums.begin(), sums.end(), 0.0); total > 0) {
    set_scores(scores, [&](int i, int j) { return scores(i, j) - sums[i] * sums[j] / total; });
  }
}

}  // namespace

Scores score(const comm::Context& context, const Model& model, const ScoreOptions& options) {
  const exec::TraceRange range("potts.score");
  const std::int64_t q = state_count(model.alphabet);
  // Exactly one rank computes each norm, so a sum of the norms' bits gathers them.
  std::vector<std::uint64_t> norms(model.pairs_before(model.length));
  const std::int64_t first = model.pairs_before(model.begin);
  exec::OpenMp{&context.device()}.for_each(
      std::ssize(model.couplings) / (q * q), [&](std::int64_t p) {
        norms[first + p] = std::bit_cast<std::uint64_t>(
            centred_norm(&model.couplings[p * q * q], q, model.ignores_gaps ? q - 1 : q));
      });
  context.ranks().sum(norms);

  Scores scores{model.length, std::vector<double>(std::int64_t{model.length} * model.length)};
  auto norm = norms.begin();
  set_scores(scores, [&](int, int) { return std::bit_cast<double>(*norm++); });
  if (!options.uncorrected) {
    subtract_average_product(scores);
  }
  if (!options.uncorrected || options.rescaled) {
    const std::pair span = extremes(scores);
    const double unit = options.rescaled && span.second > span.first ? span.second - span.first : 1;
    set_scores(scores, [&](int i, int j) { return (scores(i, j) - span.first) / unit; });
  }
  return scores;
}

}  // namespace lockstep::potts
