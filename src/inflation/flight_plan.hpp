/// A passage's step, cap, bins and steering, as its settings and a survey decide them.
///
/// No choice depends on the count of runs or on the seed, so a run can be extended.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "inflation/histogram.hpp"
#include "inflation/horizon.hpp"
#include "inflation/worths.hpp"

namespace lockstep::inflation {

class FlightPlan {
 public:
  /// Resolves the settings, but for the histogram's range. `was_steered` is none for a new run,
  /// which is refused with an `InputError` if its work couldn't end.
  FlightPlan(exec::Device& device, const detail::Process& process, PassageSettings& settings,
             std::optional<bool> was_steered, const io::Log& log);

  /// Falls back to plain runs, with a notice that gives this reason.
  void stop_steering(const std::string& reason);
  /// Writes the range into the settings, once it is final.
  void settle_range();

  [[nodiscard]] const detail::Process& process() const { return *process_; }
  [[nodiscard]] const Horizon& horizon() const { return horizon_; }
  [[nodiscard]] const detail::Schedule& course() const { return course_; }
  [[nodiscard]] std::uint64_t most_steps() const { return most_steps_; }
  [[nodiscard]] double tail() const { return tail_; }
  [[nodiscard]] const Bins& bins() const { return bins_; }
  [[nodiscard]] bool is_steered() const { return is_steered_; }
  [[nodiscard]] detail::Outlook outlook() const {
    return is_steered_ ? worths_.outlook() : detail::Outlook{};
  }

 private:
  [[nodiscard]] double refined_step() const;
  void refuse_endless_work(bool has_cap) const;
  void choose_bins();
  [[nodiscard]] const Survey& survey() const { return fine_ ? *fine_ : horizon_.survey(); }

  const detail::Process* process_;
  PassageSettings* settings_;
  io::Log log_;
  double tail_;
  Horizon horizon_;
  detail::Schedule course_{};
  std::uint64_t most_steps_ = 0;
  bool is_steered_;
  std::optional<Survey> fine_;  ///< With the runs' own step, if the horizon's is longer.
  Bins bins_{};
  Worths worths_;
};

}  // namespace lockstep::inflation
