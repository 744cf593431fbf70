/// Checks bounds and L1 weights, and runs their kernels.
#include "optimize/constraints/constraints.hpp"

#include <fmt/format.h>

#include <cmath>
#include <tuple>
#include <utility>

#include "lockstep/error.hpp"
#include "lockstep/exec/launch.hpp"

namespace lockstep::optimize {
namespace {

template <class Kernel>
void sweep_chunk(const Kernel& kernel, Chunks::Extent chunk, std::span<reduce::ExactSum> totals) {
  std::array<typename Kernel::Totals, kLanes> lanes{};
  for (int k = 0; k < chunk.size; ++k) {
    kernel(chunk.begin + k, lanes[k % kLanes]);
  }
  for (std::size_t i = 0; i < totals.size(); ++i) {
    std::array<double, kLanes> terms{};
    std::ranges::transform(lanes, terms.begin(), [&](const auto& lane) { return lane.at(i); });
    totals[i].add(fold_lanes(terms));
  }
}

template <class Kernel>
void sweep(exec::OpenMp launcher, const Chunks& chunks, const Kernel& kernel,
           const reduce::Sums& sums) {
  const auto sweep_chunks = [&](std::int64_t begin, std::int64_t end) {
    std::array<reduce::ExactSum, std::tuple_size_v<typename Kernel::Totals>> totals{};
    exec::run_native([&] {
      for (std::int64_t chunk = begin; chunk < end; ++chunk) {
        sweep_chunk(kernel, chunks[chunk], totals);
      }
    });
    sums.merge(0, totals);
  };
  exec::parallel_for(*launcher.device, chunks.count(), std::cref(sweep_chunks));
}

/// Returns the factor 2^-`exponent`.
PowerOfTwo inverse_power(int exponent) {
  return {std::ldexp(1.0, -exponent / 2), std::ldexp(1.0, exponent / 2 - exponent)};
}

}  // namespace

template <class Real>
Constraints<Real>::Constraints(const comm::Context& context, const Layout& layout)
    : context_(&context),
      own_(layout.own(context.ranks())),
      chunks_{static_cast<std::int64_t>(own_.size()), static_cast<std::int64_t>(layout.grain)},
      sums_(context, std::tuple_size_v<typename TrialKernel<Real>::Totals>),
      smooth_gradient_(context.device(), own_.size()),
      lower_(context.device(), 0),
      upper_(context.device(), 0),
      weights_(context.device(), 0) {}

template <class Real>
std::vector<Real> Constraints<Real>::on_host(std::span<const Real> values, const char* name) const {
  if (values.size() != own_.size()) {
    throw InputError(fmt::format("the {} have {} values, and rank {}'s part of the vector {}", name,
                                 values.size(), context_->ranks().rank(), own_.size()));
  }
  return exec::download(context_->device(), values);
}

template <class Real>
reduce::Digest Constraints<Real>::digest(const char* name, std::span<const Real> values) const {
  if constexpr (std::is_same_v<Real, float>) {
    return reduce::Digest::of_floats(*context_, name, own_, values);
  } else {
    return reduce::Digest::of(*context_, name, own_, values);
  }
}

template <class Real>
void Constraints<Real>::set_bounds(std::span<const Real> lower, std::span<const Real> upper) {
  const double bytes = 2 * static_cast<double>(own_.size()) * sizeof(Real);
  const bool is_first = digests_.bounds.empty();
  context_->require_memory({.device = is_first ? bytes : 0, .host = bytes},
                           "the minimiser with bounds");
  std::vector<Real> lows;
  std::vector<Real> highs;
  context_->ranks().together([&] {
    lows = on_host(lower, "lower bounds");
    highs = on_host(upper, "upper bounds");
    for (std::size_t k = 0; k < lows.size(); ++k) {
      const bool has_room = lows[k] < highs[k] || (lows[k] == highs[k] && std::isfinite(lows[k]));
      if (!has_room) {
        throw InputError(
            fmt::format("variable {} has the lower bound {} and the upper bound {}, and no finite "
                        "number lies between them",
                        own_.start[0] + k, lows[k], highs[k]));
      }
    }
  });
  if (is_first) {
    Vector<Real> first(context_->device(), own_.size());
    upper_ = Vector<Real>(context_->device(), own_.size());
    lower_ = std::move(first);
  }
  lower_.upload(lows);
  upper_.upload(highs);
  const reduce::Digest of_lower = digest("lower", lows);
  digests_.bounds = (of_lower + digest("upper", highs)).hex();
}

template <class Real>
void Constraints<Real>::set_l1(std::span<const Real> weights) {
  const double bytes = static_cast<double>(own_.size()) * sizeof(Real);
  const bool is_first = digests_.weights.empty();
  context_->require_memory({.device = is_first ? bytes : 0, .host = bytes},
                           "the minimiser with an L1 term");
  std::vector<Real> values;
  context_->ranks().together([&] {
    values = on_host(weights, "L1 weights");
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (!std::isfinite(values[k]) || values[k] < 0) {
        throw InputError(
            fmt::format("variable {} has the L1 weight {}, which must be finite and at least 0",
                        own_.start[0] + k, values[k]));
      }
    }
  });
  if (is_first) {
    weights_ = Vector<Real>(context_->device(), own_.size());
  }
  weights_.upload(values);
  digests_.weights = digest("weights", values).hex();
}

template <class Real>
template <class Kernel>
typename Kernel::Totals Constraints<Real>::run(const Kernel& kernel) {
  exec::with_launcher(context_->device(),
                      [&](auto launcher) { sweep(launcher, chunks_, kernel, sums_); });
  typename Kernel::Totals totals{};
  if (!totals.empty()) {
    sums_.take(totals);
  }
  return totals;
}

template <class Real>
void Constraints<Real>::clip(const Workspace<Real>& work) {
  run(ClipKernel<Real>{variables(), work.current.x.data()});
}

template <class Real>
void Constraints<Real>::step(const Workspace<Real>& work, double length, const Point<Real>& trial) {
  run(StepKernel<Real>{variables(), work.current.x.data(), work.direction.data(), length,
                       trial.x.data()});
}

template <class Real>
Trial Constraints<Real>::measure(const Workspace<Real>& work, double length,
                                 const Point<Real>& trial) {
  using Kernel = TrialKernel<Real>;
  const auto totals = run(Kernel{variables(), inverse_power(work.exponent), work.current.x.data(),
                                 work.current.gradient.data(), work.direction.data(),
                                 trial.x.data(), trial.gradient.data()});
  return {length,
          totals[Kernel::kPenalty],
          totals[Kernel::kSlope],
          {.is_bent = totals[Kernel::kStopped] > 0,
           .origin_slope = totals[Kernel::kOriginSlope],
           .origin_chord = totals[Kernel::kOriginChord],
           .trial_chord = totals[Kernel::kTrialChord]}};
}

template <class Real>
double Constraints<Real>::accept(const Workspace<Real>& work) {
  using Kernel = AcceptKernel<Real>;
  const auto totals = run(Kernel{variables(), inverse_power(work.exponent), work.current.x.data(),
                                 work.current.gradient.data(), smooth_gradient_.data()});
  penalty_ = totals[Kernel::kPenalty];
  return totals[Kernel::kSquaredNorm];
}

template <class Real>
void Constraints<Real>::restrict_step(const Workspace<Real>& work, const Point<Real>& previous) {
  run(RestrictStepKernel<Real>{variables(), work.current.x.data(), work.current.gradient.data(),
                               previous.x.data(), previous.gradient.data(), work.direction.data()});
}

template <class Real>
double Constraints<Real>::restrict_direction(const Workspace<Real>& work) {
  return run(RestrictDirectionKernel<Real>{variables(), work.current.x.data(),
                                           work.current.gradient.data(), work.direction.data()})[0];
}

template <class Real>
void Constraints<Real>::serialize(StateArchive<Real>& archive) {
  archive.number("l1_term", penalty_);
  archive.vector("smooth_gradient", smooth_gradient_);
}

template class Constraints<float>;
template class Constraints<double>;

}  // namespace lockstep::optimize
