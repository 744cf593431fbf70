/// The time step, cap, bins and importance function of a first passage, as its settings and the
/// forward solution decide them.
///
/// No choice depends on the number of runs or on the seed, so a run can be extended.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "inflation/passage/histogram.hpp"
#include "inflation/passage/importance_function.hpp"
#include "inflation/passage/survival_tail.hpp"

namespace lockstep::inflation {

class PassagePlan {
 public:
  /// Resolves all settings but the histogram's range. `was_steered` is what the checkpoint says,
  /// and is empty for a new run. A new run whose work couldn't end is refused with an `InputError`.
  PassagePlan(exec::Device& device, const detail::Process& process, PassageSettings& settings,
              std::optional<bool> was_steered, const io::Log& log);

  /// Falls back to plain runs, with a notice that gives the reason.
  void stop_steering(const std::string& reason);
  /// Writes the histogram's range into the settings, once the choice of sampling is final.
  void resolve_range();

  [[nodiscard]] const detail::Process& process() const { return *process_; }
  [[nodiscard]] const SurvivalTail& survival_tail() const { return survival_tail_; }
  [[nodiscard]] const detail::StepScheme& scheme() const { return scheme_; }
  [[nodiscard]] std::uint64_t max_steps() const { return max_steps_; }
  [[nodiscard]] double tail() const { return tail_; }
  [[nodiscard]] const Bins& bins() const { return bins_; }
  [[nodiscard]] bool is_steered() const { return is_steered_; }
  [[nodiscard]] detail::ImportanceView importance() const {
    return is_steered_ ? importance_.view() : detail::ImportanceView{};
  }

 private:
  [[nodiscard]] double refined_step() const;
  void refuse_endless_work(bool has_cap) const;
  void choose_bins();
  [[nodiscard]] const ForwardSolution& forward() const {
    return fine_ ? *fine_ : survival_tail_.forward();
  }

  const detail::Process* process_;
  PassageSettings* settings_;
  io::Log log_;
  double tail_;
  SurvivalTail survival_tail_;
  detail::StepScheme scheme_{};
  std::uint64_t max_steps_ = 0;
  bool is_steered_;
  /// A forward solution with the runs' own step, if that of `survival_tail_` is longer.
  std::optional<ForwardSolution> fine_;
  Bins bins_{};
  ImportanceFunction importance_;
};

/// Checks the start and the barriers, and plans by the model's reduced process if it has one.
PassagePlan plan_passage(exec::Device& device, const detail::Process& whole,
                         PassageSettings& settings, std::optional<bool> was_steered,
                         const io::Log& log);

}  // namespace lockstep::inflation
