/// Turns `--times`, or `--steps` and `--record-every`, into the recorded steps.
#include "inflation/ensemble/record_steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "exec/share.hpp"
#include "inflation/sampling/driver.hpp"
#include "inflation/sampling/limits.hpp"
#include "lockstep/error.hpp"

namespace lockstep::inflation {
namespace {

constexpr std::uint64_t kClassicSteps = 256;
constexpr std::uint64_t kClassicInterval = 2;

int step_at(double time, double dt) {
  const double steps = time / dt;
  if (steps > kMaxSteps) {
    throw InputError(fmt::format("times: {} is {:.4g} steps of {}, past the limit of {}", time,
                                 steps, dt, kMaxSteps));
  }
  if (std::abs(steps - std::round(steps)) > 1e-6 * steps) {
    throw InputError(
        fmt::format("times: {} is not a whole number of steps of {}; the next one is {:.12g}", time,
                    dt, std::ceil(steps) * dt));
  }
  return static_cast<int>(std::lround(steps));
}

std::vector<int> steps_at_times(EnsembleSettings& settings) {
  if (settings.record_every->has_value()) {
    throw InputError("--times and --record-every both say when to record: give one of them");
  }
  std::set<int> steps;
  for (const double time : settings.times) {
    steps.insert(step_at(time, settings.dt));
  }
  const auto last = static_cast<std::uint64_t>(*steps.rbegin());
  const std::uint64_t total = resolve(settings.steps, last);
  if (total < last) {
    throw InputError(fmt::format("times: {} needs {} steps, more than the {} of --steps",
                                 std::ranges::max(settings.times), last, total));
  }
  if (settings.end->has_value()) {
    steps.insert(static_cast<int>(total));
  }
  return {steps.begin(), steps.end()};
}

std::vector<int> evenly_spaced_steps(EnsembleSettings& settings, bool may_guide) {
  const std::uint64_t total = resolve(settings.steps, kClassicSteps);
  // Each guided time costs a backward solve and an ensemble, so the default is a few times.
  const auto sparse = exec::ceil_div<std::uint64_t>(total, settings.guided == true ? 4 : 8);
  const std::uint64_t dense = std::max(kClassicInterval, exec::ceil_div(total, kMaxRecords));
  const std::uint64_t every = resolve(settings.record_every, may_guide ? sparse : dense);
  std::vector<int> steps;
  for (std::uint64_t step = every; step < total + every; step += every) {
    steps.push_back(static_cast<int>(std::min(step, total)));
  }
  return steps;
}

}  // namespace

std::vector<int> resolve_record_steps(EnsembleSettings& settings, bool may_guide) {
  std::vector<int> steps =
      settings.times.empty() ? evenly_spaced_steps(settings, may_guide) : steps_at_times(settings);
  if (steps.size() > kMaxRecords) {
    throw InputError(
        fmt::format("the run would record {} times, past the limit of {}; raise --record-every",
                    steps.size(), kMaxRecords));
  }
  return steps;
}

}  // namespace lockstep::inflation
