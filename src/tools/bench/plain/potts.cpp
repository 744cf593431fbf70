/// The pseudo-likelihood and its gradient in plain serial loops, as a baseline for the benchmark.
#include <algorithm>
#include <cmath>

#include "tools/bench/plain/plain.hpp"

namespace lockstep::tools::plain {
namespace {

constexpr std::size_t kStates = Potts::kStates;

/// Turns logits into weighted residuals, and returns the weighted loss.
double to_residuals(std::array<float, kStates>& z, std::size_t observed, double weight) {
  const float top = std::ranges::max(z);
  const float shortfall = top - z[observed];
  float total = 0;
  for (float& value : z) {
    total += value = std::exp(value - top);
  }
  z[observed] -= total;
  for (float& value : z) {
    value *= static_cast<float>(weight) / total;
  }
  return weight * (std::log(total) + shortfall);
}

}  // namespace

double Potts::evaluate(std::vector<float>& gradient) const {
  gradient.assign(couplings.size(), 0);
  double loss = 0;
  for (std::size_t i = 0; i < length; ++i) {
    for (std::size_t n = 0; n < weights.size(); ++n) {
      const std::uint8_t* x = &sequences[n * length];
      const auto row = [&](std::size_t j) { return ((i * length + j) * kStates + x[j]) * kStates; };
      std::array<float, kStates> z{};
      for (std::size_t j = 0; j < length; ++j) {
        const float* from = &couplings[row(j)];
        for (std::size_t a = 0; a < kStates; ++a) {
          z[a] += from[a];
        }
      }
      loss += to_residuals(z, x[i], weights[n]);
      for (std::size_t j = 0; j < length; ++j) {
        float* to = &gradient[row(j)];
        for (std::size_t a = 0; a < kStates; ++a) {
          to[a] += z[a];
        }
      }
    }
  }
  return loss;
}

}  // namespace lockstep::tools::plain
