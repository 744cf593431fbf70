/// The histogram of a first passage: its range, and the estimates from its sums.
#pragma once

#include "inflation/passage/forward_solution.hpp"
#include "inflation/sampling/tally.hpp"
#include "lockstep/inflation/passage.hpp"

namespace lockstep::inflation {

/// Equally wide bins between `lower` and `upper`, in e-folds.
struct Bins {
  double lower;
  double upper;
  std::int64_t count;
  double cap;  ///< The number of e-folds at which a run is stopped.

  [[nodiscard]] double width() const { return (upper - lower) / static_cast<double>(count); }
  [[nodiscard]] std::int64_t sums() const { return (kFirstBin + count) * kBinSums; }
};

/// Returns the histogram's first and last edge, with round numbers for those that the settings
/// leave open. At the last edge both a bin's probability and its density are under `tail`. If runs
/// of the probability `trapped` never end, the range ends where little else survives.
std::pair<double, double> choose_range(const PassageSettings& settings,
                                       const ForwardSolution& forward, double tail, double trapped);

/// One of the sums over the runs in a slot of the histogram.
double sum_in(const Totals& totals, std::int64_t slot, BinSum sum);

/// Returns the estimates and their digest, before any estimate is withheld.
PassageResult estimate_histogram(const Bins& bins, const Totals& totals, std::uint64_t runs);

/// The result's scalar figures, under the names that they have in the run file.
std::vector<std::pair<std::string, double>> scalars_of(const PassageResult& result);

/// Returns the mean weight of the runs, which should be 1, and its standard error.
std::pair<double, double> total_probability(const Totals& totals, std::uint64_t runs);

}  // namespace lockstep::inflation
