/// Turns the sums of a run's ensembles into its result, and judges each time.
#pragma once

#include <span>
#include <vector>

#include "inflation/forecasts.hpp"
#include "inflation/reading.hpp"

namespace lockstep::inflation {

/// The routes are the plain one and then those of the guided times, if any; or the constrained one
/// without the model's weight, and then with it. Their sums follow each other.
class Summary {
 public:
  Summary(const detail::Process& process, const EnsembleSettings& settings,
          const std::vector<Route>& routes, Forecasts& forecasts)
      : process_(&process), settings_(&settings), routes_(&routes), forecasts_(&forecasts) {}

  /// Without the warnings, the key and the effort.
  [[nodiscard]] EnsembleResult of(std::span<const reduce::WideSum> sums,
                                  std::uint64_t histories) const;

 private:
  using Readings = std::vector<Reading>;

  void judge_guided(Reading& reading, const RoutePlan& plan) const;
  void judge_plain(Readings& readings) const;
  [[nodiscard]] bool meets_cutoff(const RoutePlan& plan) const;
  [[nodiscard]] bool meets_cutoff(const Reading& plain) const;
  void add_constrained_times(EnsembleResult& result, const std::vector<Readings>& readings) const;
  void add_free_times(EnsembleResult& result, std::vector<Readings>& readings) const;
  void mark_past_limit(EnsembleResult& result) const;

  const detail::Process* process_;
  const EnsembleSettings* settings_;
  const std::vector<Route>* routes_;
  Forecasts* forecasts_;
};

}  // namespace lockstep::inflation
