/// The bins of a first passage, and their sums as a result.
#pragma once

#include "inflation/survey.hpp"
#include "inflation/tally.hpp"
#include "lockstep/inflation/passage.hpp"

namespace lockstep::inflation {

struct Bins {
  double least;
  double most;
  std::int64_t count;
  double cap;  ///< The e-folds at which a run is stopped.

  [[nodiscard]] double width() const { return (most - least) / static_cast<double>(count); }
  [[nodiscard]] std::int64_t sums() const { return (kFirstBin + count) * kBinSums; }
};

/// The histogram's ends, with round numbers for those that the settings leave open. At the late end
/// both a bin's probability and its density are under `tail`, unless a probability of `trapped`
/// never ends; the range then ends where little else is left.
std::pair<double, double> choose_range(const PassageSettings& settings, const Survey& survey,
                                       double tail, double trapped);

/// The estimates as they come, none of them withheld, and their digest.
PassageResult read_histogram(const Bins& bins, const Totals& totals, std::uint64_t runs);

/// The result's single figures, by name.
std::vector<std::pair<std::string, double>> figures_of(const PassageResult& result);

/// The sum of all the weights over the runs, which should be 1, and its error.
std::pair<double, double> total_probability(const Totals& totals, std::uint64_t runs);

}  // namespace lockstep::inflation
