/// An ensemble's reference path, from which its histories are stored as deviations. For plain
/// histories it is the noiseless path, and for guided ones it is the weighted mean path.
#pragma once

#include <optional>
#include <vector>

#include "inflation/guiding/guide.hpp"
#include "lockstep/exec/buffer.hpp"
#include "lockstep/inflation/ensemble.hpp"

namespace lockstep::inflation {

/// The reference path's values at a record, which the record's sums are relative to.
struct ReferenceValues {
  std::vector<double> observables;  ///< The state's components, and the log-weight.
  double log_weight;                ///< The log-weight, including the likelihood ratio.
};

/// One ensemble of a run.
struct EnsemblePlan {
  GuideTarget target;
  std::vector<int> records;  ///< The recorded steps, ascending up to the target's.
  const Guide* guide;        ///< The guide is null for plain histories.
};

/// The time step, precision and random key, which all ensembles of a run share.
struct EulerScheme {
  double dt;
  Precision precision;
  std::uint64_t key;
};

/// The largest reference path that single precision can hold. The fourth power of a deviation must
/// not overflow, and deviations grow with the path.
inline constexpr double kMaxSinglePrecisionPath = 1e8;

/// A reference path and its proposals, laid out on the device as the kernel reads them.
class ReferencePath {
 public:
  /// Throws an `InputError` if the reference path outgrows the precision.
  ReferencePath(exec::Device& device, const detail::Process& process, const EulerScheme& scheme,
                EnsemblePlan plan);

  [[nodiscard]] const EnsemblePlan& plan() const { return plan_; }
  [[nodiscard]] const std::vector<ReferenceValues>& record_values() const { return record_values_; }
  [[nodiscard]] int chunk_size() const { return chunk_size_; }
  /// The largest magnitude that any component reaches along the path.
  [[nodiscard]] double max_magnitude() const { return max_magnitude_; }

  /// The kernel's arguments for a range of histories, whose chunks' sums go to `partials`.
  [[nodiscard]] detail::AnyEnsembleBatch batch(detail::SampleRange range, double* partials) const;

 private:
  template <class Real>
  void build(exec::Device& device, const detail::Process& process, const EulerScheme& scheme);

  EnsemblePlan plan_;
  std::vector<ReferenceValues> record_values_;
  int chunk_size_ = 0;
  double max_magnitude_ = 0;
  std::vector<exec::Buffer<std::byte>> tables_;
  std::optional<detail::AnyEnsembleBatch> batch_;
};

}  // namespace lockstep::inflation
