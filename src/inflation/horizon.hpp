/// How long the runs toward a passage last, from a survey whose steps are long enough to tell.
#pragma once

#include <cstdint>
#include <optional>

#include "inflation/survey.hpp"

namespace lockstep::inflation {

class Horizon {
 public:
  /// The runs have steps of `dt`, and at most `most_steps` if there is a cap. The survey's steps
  /// are at least `least_step`.
  struct Request {
    double dt;
    double least_step;
    double tail;
    std::optional<std::uint64_t> most_steps;
  };

  Horizon(const detail::Process& process, const Request& request, const io::Log& log);

  [[nodiscard]] const Survey& survey() const { return survey_; }
  /// The survey's step and its end, in e-folds, and the probability that is left there.
  [[nodiscard]] double step() const { return step_; }
  [[nodiscard]] double end() const { return step_ * static_cast<double>(survey_.slices().size()); }
  [[nodiscard]] double left() const { return survey_.slices().back().mass; }

  /// Whether the runs that are left show no sign of ending: they are trapped, roll away from the
  /// exit, or have a power-law tail.
  [[nodiscard]] bool lingers() const { return !decay_time_; }

  /// A cap for runs with this step. Unless some linger, it stops practically none.
  [[nodiscard]] std::uint64_t cap_for(double dt) const;

  /// What the runs that are later than all but this probability add to the mean, as far as it is
  /// known.
  [[nodiscard]] double mean_beyond(double probability) const;

 private:
  [[nodiscard]] std::optional<double> find_decay_time() const;

  double step_;
  Survey survey_;
  std::optional<double> decay_time_;  ///< Of what is left; 0 if nothing is.
};

}  // namespace lockstep::inflation
