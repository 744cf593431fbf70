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
  /// These functions queue a kernel. Only those that the command needs are set. A launch of no
  /// samples does nothing, but lets a typed model compile its kernel.
  std::function<void(const AnyEnsembleBatch&)> integrate_histories;
  std::function<void(const PassageBatch&)> advance_passages;
  std::function<void(const BranchBatch&)> advance_branches;
  /// Keeps alive any table that the model points to.
  std::shared_ptr<const void> table_owner;
  /// The digest of such a table, by which a resumed run detects a change in it.
  std::vector<double> table_digest;
  /// What messages call the absorbing barrier.
  std::string cutoff_name = "the absorbing barrier";
  /// The first components have a noise, and this is their number.
  int noises = 1;
  /// The names of the components, if the user chose them.
  std::vector<std::string> names;
  /// This is -1 if the first component is the negative of the user's variable.
  double orientation = 1;
  /// Whether some histories are absorbed because inflation ends, and whether the lower barrier is
  /// such an end. Any other absorbing barrier is a cut-off, on which results shouldn't depend.
  bool has_end = false;
  bool ends_below = false;
  /// Whether a user typed the formulas, so that their terms may not suit single precision.
  bool is_typed = false;

  /// For histories that are absorbed on surfaces: the margins to the end and to the cut-off, which
  /// are positive inside.
  std::function<std::array<double, 2>(const Point&)> margins;

  /// A passage that ends on a surface has no `barriers` and no `transition`. It is planned and
  /// steered by this process of one component, which stands for its progress.
  std::shared_ptr<const Process> reduced;
  /// A reduced process has the time step and the noiseless passage time of the whole one. The
  /// latter takes a step and a limit on the number of steps.
  double default_dt = 0;
  std::function<double(double, std::uint64_t)> classical_time;
  /// It has none of the fast motions that shorten that step, so this longer one will do for its
  /// first forward solution.
  double planning_step = 0;
  /// Why a reduced process can't steer the runs. The text is empty if it can.
  std::string steering_obstacle;

  /// Whether a history at this state lies between the barriers, and inside any surfaces.
  [[nodiscard]] bool is_inside(const Point& x) const {
    const std::array<double, 2> found = margins ? margins(x) : std::array<double, 2>{};
    return clamp_to_barriers(barriers, x[0]) == x[0] && found[0] >= 0 && found[1] >= 0;
  }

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
template <class M>
Process process_of(const M& model) {
  const auto coefficients = [model](const Point& point) {
    const State<M> x = resized<M::kComponents>(point);
    const auto [drift, noise] = drift_and_noise(model, x);
    Coefficients values{resized<kMaxComponents>(drift), resized<kMaxComponents>(noise)};
    if constexpr (WeightedModel<M>) {
      values.rate = model.log_weight_rate(x);
    }
    return values;
  };
  const auto transition = [model](const StepScheme& scheme, const Point& point) {
    return platen_transition<kMaxComponents>(model, scheme, resized<M::kComponents>(point));
  };
  return {.components = M::kComponents,
          .start = resized<kMaxComponents>(model.start()),
          .barriers = model.barriers(),
          .coefficients = coefficients,
          .transition = transition,
          .noises = M::kNoises};
}

}  // namespace lockstep::inflation::detail
