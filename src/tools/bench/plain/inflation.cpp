/// The classic inflation run as a plain serial loop, which the benchmark times for comparison.
#include <cmath>

#include "tools/bench/plain/plain.hpp"

namespace lockstep::tools::plain {
namespace {

struct Record {
  std::array<double, 2> plain{};  ///< Sums of r and its square.
  /// The sums of w, w r and w r^2, over the largest weight.
  std::array<double, 3> weighted{};
  double largest_log = 0;

  void add(double r, double log_weight) {
    plain[0] += r;
    plain[1] += r * r;
    if (log_weight > largest_log) {
      for (double& sum : weighted) {
        sum *= std::exp(largest_log - log_weight);
      }
      largest_log = log_weight;
    }
    const double weight = std::exp(std::max(-80.F, static_cast<float>(log_weight - largest_log)));
    weighted[0] += weight;
    weighted[1] += weight * r;
    weighted[2] += weight * r * r;
  }
};

}  // namespace

double langevin_variance(const Langevin& run) {
  std::mt19937 generator;
  std::normal_distribution<float> normal(0, run.noise * std::sqrt(run.dt));
  std::vector<Record> records(run.steps / 2);
  for (int history = 0; history < run.histories; ++history) {
    float r = 1;
    float log_weight = 0;
    for (Record& record : records) {
      for (int step = 0; step < 2; ++step) {
        log_weight += run.rate * run.dt / r;
        r += r * run.dt + normal(generator);
      }
      record.add(r, log_weight);
    }
  }
  const auto [sum, squares] = records.back().plain;
  return squares / run.histories - std::pow(sum / run.histories, 2);
}

}  // namespace lockstep::tools::plain
