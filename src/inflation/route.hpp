/// One ensemble's reference path, laid out on the device as its kernel reads it.
#pragma once

#include "inflation/guide.hpp"
#include "lockstep/exec/buffer.hpp"
#include "lockstep/inflation/ensemble.hpp"

namespace lockstep::inflation {

/// What a record's sums are relative to.
struct Centre {
  std::vector<double> observables;  ///< The state's components, and the log-weight.
  double log_weight;                ///< With the likelihood ratio.
};

struct RoutePlan {
  Goal goal;
  std::vector<int> records;  ///< Ascending steps, up to the goal's.
  const Guide* guide;        ///< Null for plain histories.
};

/// What all the routes of a run share.
struct Stepping {
  double dt;
  Precision precision;
  std::uint64_t key;
};

/// The largest reference path that single precision holds. A deviation's fourth power must fit, and
/// deviations grow with the path.
inline constexpr double kLargestSinglePath = 1e8;

class Route {
 public:
  /// Throws an `InputError` if the reference path outgrows the precision.
  Route(exec::Device& device, const detail::Process& process, const Stepping& stepping,
        RoutePlan plan);

  [[nodiscard]] const RoutePlan& plan() const { return plan_; }
  [[nodiscard]] const std::vector<Centre>& centres() const { return centres_; }
  [[nodiscard]] int chunk_size() const { return chunk_size_; }
  /// The reference path's largest component, in size.
  [[nodiscard]] double farthest() const { return farthest_; }

  [[nodiscard]] detail::AnyWalk walk(detail::Batch batch, double* partials) const;

 private:
  template <class Real>
  void lay_out(exec::Device& device, const detail::Process& process, const Stepping& stepping);

  RoutePlan plan_;
  std::vector<Centre> centres_;
  int chunk_size_ = 0;
  double farthest_ = 0;
  std::vector<exec::Buffer<std::byte>> tables_;
  std::optional<detail::AnyWalk> walk_;
};

}  // namespace lockstep::inflation
