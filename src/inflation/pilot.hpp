/// A small plain ensemble, run first, that decides which times to guide and in which precision.
///
/// Its size and its random numbers are fixed, so neither choice depends on the count or the seed.
#pragma once

#include <span>
#include <vector>

#include "inflation/campaign.hpp"
#include "inflation/forecasts.hpp"

namespace lockstep::inflation {

class Pilot {
 public:
  /// Every rank calls it.
  Pilot(const comm::Context& context, const Campaign& campaign, const detail::Process& process,
        double dt, std::vector<int> steps);

  /// The recorded steps at which plain sampling fails. If their guides would pass the limits, it
  /// leaves out those that are too late, and thins the rest evenly.
  [[nodiscard]] std::vector<int> steps_to_guide(Forecasts& forecasts) const;

  /// Single, unless a path or a deviation's fourth power would leave its range.
  [[nodiscard]] Precision precision_for(std::span<const Guide> guides) const;

 private:
  std::vector<int> steps_;
  std::vector<Reading> readings_;
  double farthest_ = 0;
};

}  // namespace lockstep::inflation
