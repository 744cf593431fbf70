/// Turns the sums at a recorded time into means and variances with their standard errors.
#pragma once

#include <span>
#include <vector>

#include "inflation/ensemble/reference_path.hpp"
#include "reduce/wide_sum.hpp"

namespace lockstep::inflation {

/// The first two moments of one observable, with their standard errors.
struct MomentEstimate {
  double mean;
  double mean_error;
  double variance;
  double variance_error;
};

/// The estimates from one ensemble at one recorded time.
struct RecordEstimate {
  /// The plain and the weighted moments of each observable.
  std::vector<MomentEstimate> plain;
  std::vector<MomentEstimate> weighted;
  double survival;
  double log_weight;  ///< The logarithm of the mean weight.
  double log_weight_error;
  double effective_samples;
  /// The verdict, as far as the sums alone can tell.
  Verdict verdict;

  RecordEstimate(std::span<const reduce::WideSum> sums, const ReferenceValues& reference,
                 std::uint64_t histories);

  /// Sets the verdict, and makes the weighted figures NaN.
  void invalidate(Verdict reason);
};

/// The estimates at each record of a path, whose sums are the first of `sums`.
std::vector<RecordEstimate> estimates_at_records(const ReferencePath& path,
                                                 std::span<const reduce::WideSum> sums,
                                                 std::uint64_t histories);

}  // namespace lockstep::inflation
