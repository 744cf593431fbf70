/// The tables that steer runs toward a first passage's tails.
#pragma once

#include "inflation/survey.hpp"
#include "lockstep/exec/buffer.hpp"

namespace lockstep::inflation {

/// Ending at N pays 1 / P(ending at least that far out), so that each factor of ten in probability
/// gets as many runs. A backward solve gives that payoff's expectation from each step and place.
class Worths {
 public:
  /// Steers nothing.
  explicit Worths(exec::Device& device);
  /// The tails are followed from `early` to `late`.
  Worths(exec::Device& device, const detail::Process& process, const detail::Schedule& course,
         const Survey& survey, double early, double late);

  [[nodiscard]] const detail::Outlook& outlook() const { return outlook_; }

 private:
  exec::Buffer<detail::Window> windows_;
  exec::Buffer<float> worths_;
  exec::Buffer<float> payoffs_;
  detail::Outlook outlook_{};
};

}  // namespace lockstep::inflation
