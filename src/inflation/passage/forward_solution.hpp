/// A rough deterministic solution of the forward (Fokker-Planck) equation of a first passage, far
/// into its tails. It says where the surviving runs are at each step, and when runs end.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "lockstep/inflation/kernels/process.hpp"
#include "lockstep/io/observer.hpp"

namespace lockstep::inflation {

/// A particle method: a few hundred weighted particles are spread evenly over wherever any
/// probability remains. Its random numbers don't depend on the seed.
class ForwardSolution {
 public:
  /// Takes steps until the survival probability is far below `tail`, or up to `max_steps`. Throws
  /// an `InputError` if the model stops being finite. A long solve reports its progress to
  /// `notify`.
  ForwardSolution(const detail::Process& process, const detail::StepScheme& scheme, double tail,
                  std::uint64_t max_steps, const io::Notify& notify);

  /// Returns the solution for the step `dt`, from this one of the longer `step`. There is none
  /// unless all runs end within a hundredth of the passage time, and within `max_steps`.
  [[nodiscard]] std::optional<ForwardSolution> with_shorter_step(const detail::Process& process,
                                                                 double step, double dt,
                                                                 std::uint64_t max_steps) const;

  /// The distribution of the surviving runs after a step.
  struct Slice {
    /// The extreme values of the first component, with the one nearer the absorbing barrier first.
    std::array<double, 2> edges;
    double mass;      ///< The survival probability.
    double absorbed;  ///< The probability of absorption during the step.
    detail::Point mean;
    /// For a model of several components: the mean states of some cells, by ascending first
    /// component.
    std::vector<double> profile;
  };
  [[nodiscard]] const std::vector<Slice>& slices() const { return slices_; }
  /// The mean state after a step, given that the first component is x.
  [[nodiscard]] detail::Point conditional_mean(std::size_t step, double x) const;

  /// The probabilities of ending before and after a time. Neither falls below the solution's floor.
  [[nodiscard]] double cdf(double time) const;
  [[nodiscard]] double survival(double time) const;

  /// The time at which `cdf` has risen, or `survival` has fallen, to a probability. If that doesn't
  /// happen, it is the time of the last step.
  [[nodiscard]] double inverse_cdf(double probability) const;
  [[nodiscard]] double inverse_survival(double probability) const;

  /// The integral of `survival` from `time` to the last step, which is what later runs add to the
  /// mean.
  [[nodiscard]] double survival_integral(double time) const;
  /// Whether the survival probability has fallen to the floor.
  [[nodiscard]] bool is_complete() const { return slices_.back().mass <= floor_; }

 private:
  struct CdfPoint {
    double time;
    double log_cdf;
    double log_survival;
  };
  struct Absorption {
    double time;
    double mass;
  };
  class Particles;

  void extend_cdf(std::vector<Absorption>& absorptions, double surviving, double time);
  [[nodiscard]] double interpolate(double CdfPoint::* from, double sign, double at,
                                   double CdfPoint::* to) const;

  double floor_;
  double absorbed_ = 0;
  std::vector<CdfPoint> cdf_points_;
  int components_;
  std::vector<Slice> slices_;
};

}  // namespace lockstep::inflation
