/// Runs from the start to a first passage, in double precision.
#pragma once

#include "lockstep/exec/atomic.hpp"
#include "lockstep/inflation/kernels/fan.hpp"
#include "lockstep/inflation/kernels/walk.hpp"
#include "lockstep/random/quick.hpp"

namespace lockstep::inflation::detail {

/// These runs keep the bulk well sampled, and every weight under 3, however poor the steering is.
inline constexpr double kUnsteeredShare = 1.0 / 3;

/// How a run ended. One whose state stopped being finite has NaN e-folds.
struct Arrival {
  double efolds;
  double favour;  ///< Its path's probability if steered, over that if not.
  bool is_capped;

  /// The likelihood ratio against the mixture of steered and unsteered runs.
  [[nodiscard]] LOCKSTEP_HD double weight() const {
    return 1 / (1 + (1 - kUnsteeredShare) * (favour - 1));
  }
};

/// A stretch of steps, for those runs of a batch that haven't ended. So a warp stays nearly full,
/// and its lanes read the same row of worths.
struct Leg {
  std::uint64_t first_step;
  std::uint64_t end_step;
  std::int64_t count;
  const std::uint32_t* runs;  ///< Places in the batch, in any order. Not read by the first leg.
  std::uint32_t* next_runs;
  std::uint32_t* next_count;
};

struct Flights {
  random::Stream stream;
  Schedule course;
  Outlook outlook;
  Batch batch;
  Leg leg;
  double* states;  ///< Between legs. The favours wait in `arrivals`.
  Arrival* arrivals;
};

template <class M>
struct Fly {
  M model;
  State<M> start;
  Flights flights;

  [[nodiscard]] std::int64_t count() const { return flights.leg.count; }
  LOCKSTEP_HD void operator()(std::int64_t i) const {
    const Leg& leg = flights.leg;
    const bool is_first = leg.first_step == 0;
    const std::int64_t run = is_first ? i : leg.runs[i];
    double* kept = flights.states + run * M::kComponents;
    State<M> x;
    LOCKSTEP_UNROLL
    for (int c = 0; c < M::kComponents; ++c) {
      x[c] = is_first ? start[c] : kept[c];
    }
    double favour = is_first ? 1 : flights.arrivals[run].favour;
    const std::uint64_t index = flights.batch.first + run;
    const bool is_steered = flights.stream.uniforms({index, 0, kKind})[0] > kUnsteeredShare;
    for (std::uint64_t step = leg.first_step; step < leg.end_step; ++step) {
      if (const double part = advance(x, favour, is_steered, {index, step}); !(part < 0)) {
        flights.arrivals[run] = {(static_cast<double>(step) + part) * flights.course.dt, favour};
        return;
      }
    }
    flights.arrivals[run] = {static_cast<double>(leg.end_step) * flights.course.dt, favour, true};
    LOCKSTEP_UNROLL
    for (int c = 0; c < M::kComponents; ++c) {
      kept[c] = x[c];
    }
    leg.next_runs[exec::atomic_add(*leg.next_count, 1U)] = static_cast<std::uint32_t>(run);
  }

 private:
  /// The draws of a step. Each further noise has the next one.
  enum Draw : std::uint8_t { kLeap, kKind, kCrossing };

  /// Returns the part of the step at which the run ends, or -1.
  LOCKSTEP_HD double advance(State<M>& x, double& favour, bool is_steered,
                             random::Counter at) const {
    const auto move = move_from<M::kComponents>(model, flights.course, x);
    const Leap& leap = move.leap;
    if (!std::isfinite(leap.mean + leap.spread)) {
      return std::numeric_limits<double>::quiet_NaN();
    }
    const Gates gates(flights.course.barriers, leap);
    const std::array<std::uint32_t, 4> words = random::four_words(flights.stream.bits(at));
    const float exponential = gates.mirror.is_near() ? random::exponential_of<float>(words[2]) : 0;
    const auto uniform = random::uniform_of<double>(words[3]);
    const auto normal = [&] { return random::normals_of<float>(words[0], words[1])[0]; };

    double xi = 0;
    Landing landing{};
    bool ends = false;
    if (at.step < flights.outlook.steps) {
      // An unsteered run's noise is a candidate too. A place has 23 bits, which a float holds.
      constexpr int kOffsets = 1 << 20;
      const int place = is_steered ? static_cast<int>(words[0] >> 12)
                                   : static_cast<int>(kOffsets * place_of_candidate(normal()));
      const float offset = (static_cast<float>(place % kOffsets) + 0.5F) / kOffsets;
      const Fan fan(flights.outlook, at.step, flights.course.dt, move, gates, offset, exponential);
      const Fan::Choice choice = is_steered ? fan.choose(uniform) : Fan::Choice{place / kOffsets};
      const Candidate<double> chosen = candidate<double>(choice.index, offset);
      xi = chosen.xi;
      landing = land(leap, gates, xi, exponential);
      ends = is_steered ? choice.ends : uniform < landing.crossing;
      favour *=
          fan.chance({choice.index, ends}) / (chosen.measure * std::exp(-xi * xi / 2) *
                                              (ends ? landing.crossing : 1 - landing.crossing));
    } else {
      xi = normal();
      landing = land(leap, gates, xi, exponential);
      ends = uniform < landing.crossing;
    }

    if (ends) {
      at.draw = kCrossing;
      const std::array<std::uint32_t, 4> more = random::four_words(flights.stream.bits(at));
      return draw_crossing(gates.exit.from, landing.gap,
                           random::normals_of<float>(more[0], more[1])[0],
                           random::uniform_of<double>(more[2]));
    }
    x[0] = within(flights.course.barriers, landing.position);
    LOCKSTEP_UNROLL
    for (int c = 1; c < M::kComponents; ++c) {
      x[c] = std::fma(move.coupling[c], xi, move.mean[c]);
      if (c < M::kNoises) {
        at.draw = static_cast<std::uint16_t>(kCrossing + c);
        x[c] += move.own[c] * random::four_normals<float>(flights.stream.bits(at))[0];
      }
    }
    return -1;
  }
};

}  // namespace lockstep::inflation::detail
