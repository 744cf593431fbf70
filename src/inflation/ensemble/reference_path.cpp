/// Integrates a reference path in double precision, and uploads it in the histories' precision.
#include "inflation/ensemble/reference_path.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <span>

#include "inflation/guiding/value_function.hpp"
#include "lockstep/error.hpp"
#include "lockstep/inflation/kernels/branchless.hpp"

namespace lockstep::inflation {
namespace {

/// Throws an `InputError` if the model isn't finite on the path, or the path is too large for
/// `Real`.
template <class Real>
void check_range(const detail::Point& x, const detail::Coefficients& coefficients, double time) {
  constexpr double kMaxPath = sizeof(Real) == sizeof(float) ? kMaxSinglePrecisionPath : 1e70;
  for (int c = 0; c < kMaxComponents; ++c) {
    if (!std::isfinite(coefficients.drift[c] + coefficients.noise[c] + coefficients.rate)) {
      throw InputError(fmt::format(
          "the model isn't finite on its reference path, at t = {:.6g}: take fewer steps", time));
    }
    if (std::abs(x[c]) > kMaxPath) {
      throw InputError(fmt::format(
          "at t = {:.6g} the path has reached {:.3g}, and this precision holds paths up to {:.0e}: "
          "{}take fewer steps",
          time, x[c], kMaxPath, sizeof(Real) == sizeof(float) ? "leave out --precision, or " : ""));
    }
  }
}

/// Each ensemble of a run has its own random stream, which this text selects.
std::string stream_purpose(const EnsemblePlan& plan) {
  if (plan.guide == nullptr) {
    return "inflation.plain";
  }
  return fmt::format("inflation.{}.{}", plan.target.is_weighted ? "guided" : "bridge",
                     plan.target.steps);
}

template <class Real>
Real barrier_deviation(const Barrier& barrier, double reference, double otherwise) {
  return static_cast<Real>(barrier.kind == Barrier::Kind::none ? otherwise
                                                               : barrier.at - reference);
}

/// Makes a step of the reference path end at the guide's next point, and appends the step's
/// proposals. Returns the logarithm of the path's likelihood ratio for that step.
template <class Real>
double guide_step(const EnsemblePlan& plan, int step, Gaussian plain,
                  detail::PathStep<Real>& path_step,
                  std::vector<detail::NoiseProposal<Real>>& proposals) {
  const Guide::Row& row = plan.guide->rows[step];
  const double reference_noise = (plan.guide->path[step + 1] - plain.mean) / plain.sigma;
  path_step.reference_noise = static_cast<Real>(reference_noise);
  path_step.origin = static_cast<Real>(row.origin - plan.guide->path[step]);
  path_step.scale = static_cast<Real>(row.spacing > 0 ? 1 / row.spacing : 0);
  path_step.kind = row.is_truncated ? detail::StepKind::truncated : detail::StepKind::free;
  for (const auto [shift, width] : row.proposals) {
    proposals.push_back({static_cast<Real>(shift - reference_noise), static_cast<Real>(width)});
  }
  if (plan.target.end && step + 1 == plan.target.steps) {
    path_step.kind = detail::StepKind::pinned;
    return -reference_noise * reference_noise / 2 -
           std::log(std::sqrt(2 * std::numbers::pi) * std::abs(plain.sigma));
  }
  return -reference_noise * reference_noise / 2;
}

/// The same for a guide of several components, whose proposal holds the path's noise. `x` is where
/// the step ends without noise.
template <class Real>
double linear_guide_step(std::span<const double> proposal, const detail::Point& sigmas,
                         int components, detail::Point& x, std::vector<Real>& table) {
  double log_ratio = proposal.back();
  for (const double number : proposal.first(proposal.size() - 1)) {
    table.push_back(static_cast<Real>(number));
  }
  for (int c = 0; c < components; ++c) {
    x[c] += sigmas[c] * proposal[c];
    log_ratio -= proposal[c] * proposal[c] / 2;
  }
  return log_ratio;
}

}  // namespace

ReferencePath::ReferencePath(exec::Device& device, const detail::Process& process,
                             const EulerScheme& scheme, EnsemblePlan plan)
    : plan_(std::move(plan)) {
  if (scheme.precision == Precision::fp32) {
    build<float>(device, process, scheme);
  } else {
    build<double>(device, process, scheme);
  }
}

template <class Real>
void ReferencePath::build(exec::Device& device, const detail::Process& process,
                          const EulerScheme& scheme) {
  const double dt = scheme.dt;
  std::vector<detail::PathStep<Real>> path_steps(plan_.target.steps);
  std::vector<detail::NoiseProposal<Real>> proposals;
  std::vector<Real> linear_proposals;
  detail::Point x = process.start;
  double log_weight = 0;
  double log_ratio = 0;
  for (int step = 0; step < plan_.target.steps; ++step) {
    detail::PathStep<Real>& path_step = path_steps[step];
    const detail::Coefficients at = process.coefficients(x);
    for (int c = 0; c < process.components; ++c) {
      path_step.reference[c] = static_cast<Real>(x[c]);
      x[c] += dt * at.drift[c];
    }
    log_weight += dt * at.rate;
    if (plan_.guide != nullptr && process.components > 1) {
      const std::size_t size = detail::linear_proposal_size(process.components) + 1;
      detail::Point sigmas = at.noise;
      std::ranges::for_each(sigmas, [&](double& sigma) { sigma *= std::sqrt(dt); });
      log_ratio +=
          linear_guide_step(std::span(plan_.guide->linear_proposals).subspan(step * size, size),
                            sigmas, process.components, x, linear_proposals);
    } else if (plan_.guide != nullptr) {
      log_ratio +=
          guide_step(plan_, step, {x[0], std::sqrt(dt) * at.noise[0]}, path_step, proposals);
      x[0] = plan_.guide->path[step + 1];
    }
    check_range<Real>(x, at, dt * (step + 1));
    for (int c = 0; c < process.components; ++c) {
      max_magnitude_ = std::max(max_magnitude_, std::abs(x[c]));
      path_step.reference_after[c] = static_cast<Real>(x[c]);
    }
    path_step.lower = barrier_deviation<Real>(process.barriers.lower, x[0], -HUGE_VAL);
    path_step.upper = barrier_deviation<Real>(process.barriers.upper, x[0], HUGE_VAL);
    path_step.record = -1;
    if (plan_.records[record_values_.size()] == step + 1) {
      path_step.record = static_cast<int>(record_values_.size());
      record_values_.push_back({{x.begin(), x.begin() + process.components},
                                (plan_.target.is_weighted ? log_weight : 0) + log_ratio});
      record_values_.back().observables.push_back(log_weight);
    }
  }
  if (plan_.target.end) {
    // A constrained history has its final weight at every record.
    for (ReferenceValues& values : record_values_) {
      values.log_weight = record_values_.back().log_weight;
    }
  }

  const auto uploaded = [&]<class T>(const std::vector<T>& table) {
    return table.empty()
               ? nullptr
               : reinterpret_cast<const T*>(
                     tables_.emplace_back(device, std::as_bytes(std::span(table))).data());
  };
  chunk_size_ = detail::chunk_size(sizeof(Real), process.components, plan_.guide != nullptr);
  batch_ = detail::EnsembleBatch<Real>{
      .stream = {scheme.key, stream_purpose(plan_)},
      .path_steps = uploaded(path_steps),
      .proposals = uploaded(proposals),
      .linear_proposals = uploaded(linear_proposals),
      .steps = plan_.target.steps,
      .records = static_cast<int>(record_values_.size()),
      .dt = static_cast<Real>(dt),
      .sqrt_dt = static_cast<Real>(std::sqrt(dt)),
      .log2_weight_factor = plan_.target.is_weighted ? std::numbers::log2e_v<Real> : 0,
      .initial_log2_ratio = process.starts_absorbed() ? detail::kAbsorbed<Real> : 0,
      .barriers = process.barriers,
      .needs_two_passes = plan_.target.end.has_value()};
}

// NOLINTNEXTLINE(readability-non-const-parameter): the kernel writes there.
detail::AnyEnsembleBatch ReferencePath::batch(detail::SampleRange range, double* partials) const {
  return std::visit(
      [&](auto copy) -> detail::AnyEnsembleBatch {
        copy.range = range;
        copy.partials = partials;
        return copy;
      },
      batch_.value());  // NOLINT(bugprone-unchecked-optional-access): the constructor sets it.
}

}  // namespace lockstep::inflation
