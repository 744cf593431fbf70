/// A rough, quick forecast of a first passage, far into its tails: where runs go, and when they
/// end.
#pragma once

#include "lockstep/inflation/kernels/process.hpp"
#include "lockstep/io/long_run.hpp"

namespace lockstep::inflation {

/// It moves a few hundred weighted particles, spread evenly over wherever any probability is left.
/// Its random numbers don't depend on the seed.
class Survey {
 public:
  /// Goes on until far less than `tail` is left, or for `most_steps`. Throws an `InputError` if the
  /// model stops being finite. A long survey tells `notify` how far it is.
  Survey(const detail::Process& process, const detail::Schedule& course, double tail,
         std::uint64_t most_steps, const io::Notify& notify);

  /// The runs that are left after a step.
  struct Slice {
    /// The first component's outermost values, the one on the exit's side first.
    std::array<double, 2> edges;
    double mass;
    double ended;  ///< The probability of ending in the step.
    detail::Point mean;
    /// For several components: the mean states in some cells, by ascending first component.
    std::vector<double> profile;
  };
  [[nodiscard]] const std::vector<Slice>& slices() const { return slices_; }
  /// After a step, the mean state of those whose first component is x.
  [[nodiscard]] detail::Point typical_state(std::size_t step, double x) const;

  /// The probability of ending before and after a time. Neither is under the survey's floor.
  [[nodiscard]] double before(double time) const;
  [[nodiscard]] double after(double time) const;

  /// When `before` has risen to this, or `after` fallen to it; or else the survey's end.
  [[nodiscard]] double time_before(double probability) const;
  [[nodiscard]] double time_after(double probability) const;

  /// The integral of `after` from this time to the survey's end: what later runs add to the mean.
  [[nodiscard]] double time_beyond(double time) const;
  /// Whether it went on until nothing was left.
  [[nodiscard]] bool is_complete() const { return slices_.back().mass <= floor_; }

 private:
  struct Mark {
    double time;
    double log_before;
    double log_after;
  };
  struct Deposit {
    double time;
    double mass;
  };
  class Swarm;

  void mark(std::vector<Deposit>& deposits, double left, double time);
  [[nodiscard]] double between(double Mark::* from, double sign, double at,
                               double Mark::* to) const;

  double floor_;
  double ended_ = 0;
  std::vector<Mark> marks_;
  int components_;
  std::vector<Slice> slices_;
};

}  // namespace lockstep::inflation
