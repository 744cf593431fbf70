/// A model with its type erased, which is all that the library's host code knows of a model.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "lockstep/inflation/kernels/ensemble_batch.hpp"
#include "lockstep/inflation/kernels/passage_batch.hpp"

namespace lockstep::inflation::detail {

/// A state of any model, padded with zeros.
using Point = std::array<double, kMaxComponents>;

/// The coefficients of the stochastic differential equation at a state.
struct Coefficients {
  Point drift;
  Point noise;
  double rate;  ///< The growth rate of the log-weight.
};

/// A batch of histories, in either precision.
using AnyEnsembleBatch = std::variant<EnsembleBatch<float>, EnsembleBatch<double>>;

/// A stochastic process: its start, barriers and coefficients, and the launches of its kernels.
struct Process {
  int components;
  Point start;
  Barriers barriers;
  std::function<Coefficients(const Point&)> coefficients;
  std::function<Transition<kMaxComponents>(const StepScheme&, const Point&)> transition;
  /// These functions queue a kernel. Only the one that the command needs is set.
  std::function<void(const AnyEnsembleBatch&)> integrate_histories;
  std::function<void(const PassageBatch&)> advance_passages;
  /// Keeps alive any table that the model points to.
  std::shared_ptr<const void> table_owner;
  /// The digest of such a table, by which a resumed run detects a change in it.
  std::vector<double> table_digest;
  /// What messages call the absorbing barrier.
  std::string cutoff_name = "the absorbing barrier";

  [[nodiscard]] bool starts_absorbed() const {
    return (barriers.lower.absorbs() && start[0] < barriers.lower.at) ||
           (barriers.upper.absorbs() && start[0] > barriers.upper.at);
  }
};

/// Truncates an array, or pads it with zeros.
template <std::size_t To, std::size_t From>
std::array<double, To> resized(const std::array<double, From>& values) {
  std::array<double, To> copy{};
  std::copy_n(values.begin(), std::min(To, From), copy.begin());
  return copy;
}

/// Erases a model's type. The functions of `launch.hpp` add the launches.
template <Model M>
Process process_of(const M& model) {
  const auto coefficients = [model](const Point& point) {
    const State<M> x = resized<M::kComponents>(point);
    Coefficients values{resized<kMaxComponents>(model.drift(x)),
                        resized<kMaxComponents>(model.noise(x))};
    if constexpr (WeightedModel<M>) {
      values.rate = model.log_weight_rate(x);
    }
    return values;
  };
  const auto transition = [model](const StepScheme& scheme, const Point& point) {
    return platen_transition<kMaxComponents>(model, scheme, resized<M::kComponents>(point));
  };
  return {M::kComponents, resized<kMaxComponents>(model.start()), model.barriers(), coefficients,
          transition};
}

}  // namespace lockstep::inflation::detail
