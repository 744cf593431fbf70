/// The change in a sequence's log-probability under each single substitution.
#include <algorithm>
#include <limits>

#include "lockstep/error.hpp"
#include "lockstep/potts/model.hpp"
#include "lockstep/reduce/sums.hpp"

namespace lockstep::potts {

std::vector<double> mutation_effects(const comm::Context& context, const Model& model,
                                     std::span<const std::uint8_t> sequence) {
  const std::int64_t q = state_count(model.alphabet);
  if (std::ssize(sequence) != model.length ||
      std::ranges::any_of(sequence, [&](int a) { return a >= q; })) {
    throw InputError("the sequence doesn't have the model's length and alphabet");
  }
  std::vector<double> effects;
  for (int i = 0; i < model.length; ++i) {
    const bool is_own = model.contains(i);
    std::vector<reduce::ExactSum> z(q);
    for (int a = 0; a < q; ++a) {
      z[a].add(is_own && a + 1 < q ? model.fields[(i - model.begin) * (q - 1) + a] : 0);
      for (int j = model.begin; j < std::min(i, model.end); ++j) {
        z[a].add(model.couplings[model.pair_offset(j, i) + sequence[j] * q + a]);
      }
      for (int j = i + 1; is_own && j < model.length; ++j) {
        z[a].add(model.couplings[model.pair_offset(i, j) + a * q + sequence[j]]);
      }
    }
    std::vector<double> logits = reduce::totals(context.ranks(), z);
    if (model.ignores_gaps) {
      logits.back() = std::numeric_limits<double>::quiet_NaN();
    }
    for (const double logit : logits) {
      effects.push_back(logit - logits[sequence[i]]);
    }
  }
  return effects;
}

}  // namespace lockstep::potts
