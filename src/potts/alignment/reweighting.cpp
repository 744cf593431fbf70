/// Turns the counts of similar sequences into weights, as CCMpred does.
#include "potts/alignment/reweighting.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "lockstep/exec/trace.hpp"
#include "lockstep/reduce/exact_sum.hpp"

namespace lockstep::potts {

SequenceWeights reweight_sequences(const comm::Communicator& ranks, const Alignment& alignment,
                                   double identity, const CountNeighbours& count_neighbours) {
  const exec::TraceRange range("potts.reweight");
  // Without this margin, 0.55 of 100 columns would round up to 56.
  constexpr double kRounding = 1e-9;
  const auto threshold = static_cast<int>(std::ceil(identity * alignment.length() - kRounding));
  std::vector<std::uint64_t> counts(alignment.depth());
  if (threshold < alignment.length()) {
    std::ranges::copy(count_neighbours(threshold), counts.begin());
    ranks.sum(counts);
  }
  std::vector<double> weights;
  weights.reserve(counts.size());
  reduce::ExactSum total;
  for (const std::uint64_t others : counts) {
    total.add(weights.emplace_back(1 / static_cast<double>(others + 1)));
  }
  return {std::move(weights), total.value()};
}

}  // namespace lockstep::potts
