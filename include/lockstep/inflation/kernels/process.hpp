/// A model with its type erased: all that the library's drivers know of it.
#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "lockstep/exec/device.hpp"
#include "lockstep/inflation/kernels/flight.hpp"

namespace lockstep::inflation::detail {

/// A state, padded with zeros.
using Point = std::array<double, kMaxComponents>;

struct Coefficients {
  Point drift;
  Point noise;
  double rate;  ///< Of the log-weight.
};

using AnyWalk = std::variant<Walk<float>, Walk<double>>;

struct Process {
  int components;
  Point start;
  Barriers barriers;
  std::function<Coefficients(const Point&)> at;
  std::function<Move<kMaxComponents>(const Schedule&, const Point&)> move;
  /// These queue a launch. Only the one that the command needs is set.
  std::function<void(exec::Device&, const AnyWalk&)> walk;
  std::function<void(exec::Device&, const Flights&)> fly;
  /// Numbers that stand for a table of the model's, so that resuming can tell a change.
  std::vector<double> identity;
  std::string cutoff_name = "the absorbing barrier";  ///< For messages.

  [[nodiscard]] bool starts_absorbed() const {
    return (barriers.lower.absorbs() && start[0] < barriers.lower.at) ||
           (barriers.upper.absorbs() && start[0] > barriers.upper.at);
  }
};

/// A resumed run's model is known only once its parameters have been read.
using MakeProcess = std::function<Process()>;

template <std::size_t To, std::size_t From>
std::array<double, To> resized(const std::array<double, From>& values) {
  std::array<double, To> copy{};
  std::copy_n(values.begin(), std::min(To, From), copy.begin());
  return copy;
}

/// Without the launches.
template <Model M>
Process process_of(const M& model) {
  const auto at = [model](const Point& point) {
    const State<M> x = resized<M::kComponents>(point);
    Coefficients found{resized<kMaxComponents>(model.drift(x)),
                       resized<kMaxComponents>(model.noise(x))};
    if constexpr (WeightedModel<M>) {
      found.rate = model.log_weight_rate(x);
    }
    return found;
  };
  const auto move = [model](const Schedule& course, const Point& point) {
    return move_from<kMaxComponents>(model, course, resized<M::kComponents>(point));
  };
  return {M::kComponents, resized<kMaxComponents>(model.start()), model.barriers(), at, move};
}

}  // namespace lockstep::inflation::detail
