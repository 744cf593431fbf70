/// A record's sums, as means and variances with their errors.
#pragma once

#include "inflation/route.hpp"
#include "reduce/wide_sum.hpp"

namespace lockstep::inflation {

struct Spread {
  double mean;
  double mean_error;
  double variance;
  double variance_error;
};

struct Reading {
  /// For each observable.
  std::vector<Spread> plain;
  std::vector<Spread> weighted;
  double survival;
  double log_weight;  ///< Of the mean weight.
  double log_weight_error;
  double effective_samples;
  /// As far as the sums alone can tell.
  Verdict verdict;

  Reading(std::span<const reduce::WideSum> sums, const Centre& centre, std::uint64_t histories);

  /// Makes the weighted figures NaN.
  void withdraw(Verdict reason);
};

/// One for each of the route's records, from the first of the sums.
std::vector<Reading> readings_of(const Route& route, std::span<const reduce::WideSum> sums,
                                 std::uint64_t histories);

}  // namespace lockstep::inflation
