/// Turns the sums of a run's ensembles into its result, and judges each time.
#pragma once

#include <map>

#include "inflation/reading.hpp"

namespace lockstep::inflation {

/// The routes are the plain one and then each time's guided one, if any; or the constrained one
/// without the model's weight, and then with it. Their sums follow each other.
class Summary {
 public:
  Summary(const detail::Process& process, const EnsembleSettings& settings,
          const std::vector<Route>& routes)
      : process_(&process), settings_(&settings), routes_(&routes) {}

  EnsembleResult of(std::span<const reduce::WideSum> sums, std::uint64_t histories);

 private:
  void judge_guided(Reading& reading, const RoutePlan& plan) const;
  void judge_plain(std::vector<Reading>& readings);

  const detail::Process* process_;
  const EnsembleSettings* settings_;
  const std::vector<Route>* routes_;
  std::map<int, Guide::Forecast> forecasts_;  ///< By step.
};

}  // namespace lockstep::inflation
