/// The particle method for the forward equation, and the distribution function that it tabulates.
#include "inflation/passage/forward_solution.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "lockstep/error.hpp"
#include "lockstep/exec/openmp.hpp"
#include "lockstep/inflation/kernels/stratified_proposal.hpp"
#include "lockstep/random/quick.hpp"

namespace lockstep::inflation {
namespace {

/// The distribution function gets a new point when its logarithms have changed by this much.
constexpr double kCdfSpacing = 0.05;

}  // namespace

/// At each step, a particle splits into one child for each stratum of the noise. The children in a
/// cell are then merged into two or four particles of the same mass, mean and variance.
class ForwardSolution::Particles {
 public:
  Particles(const detail::Process& process, const detail::StepScheme& scheme, double floor)
      : process_(&process), scheme_(scheme), floor_(floor), particles_{{process.start, 1}} {}

  /// Takes a step. If nothing survives it, the slice has no mass, and keeps the previous positions.
  void advance(std::uint64_t step, std::vector<Absorption>& absorptions, Slice& slice) {
    children_.clear();
    transitions_.clear();
    absorptions.clear();
    for (std::size_t i = 0; i < particles_.size(); ++i) {
      split({i, step}, absorptions);
    }
    slice.mass = slice.absorbed = 0;
    for (const Absorption& absorption : absorptions) {
      slice.absorbed += absorption.mass;
    }
    if (children_.empty()) {
      return;
    }
    const auto [low, high] = std::ranges::minmax_element(children_, {}, &Child::position);
    slice.edges = {low->position, high->position};
    particles_.clear();
    centres_.clear();
    for (const Cell& cell : cells_between(low->position, high->position)) {
      if (cell.mass > 0) {
        add_particles(cell);
      }
    }
    summarize(slice);
    if (!scheme_.barriers.lower.absorbs()) {
      std::swap(slice.edges[0], slice.edges[1]);
    }
  }

 private:
  struct Particle {
    detail::Point x;
    double mass;
  };

  struct Child {
    double position;
    double xi;
    double mass;
    std::size_t parent;
  };

  void split(random::Counter at, std::vector<Absorption>& absorptions) {
    const Particle& particle = particles_[at.index];
    auto& transition = transitions_.emplace_back(process_->transition(scheme_, particle.x));
    const detail::Increment& increment = transition.increment;
    if (!std::isfinite(increment.mean + increment.sigma)) {
      throw InputError(fmt::format(
          "the model isn't finite near {:.6g}, which runs reach after {:.6g} e-folds; move the "
          "barriers, or lower --dt",
          increment.from, static_cast<double>(at.step) * scheme_.dt));
    }
    const std::array<std::uint32_t, 4> words = random::four_words(stream_.bits(at));
    for (int c = 1; c < process_->components; ++c) {
      at.draw = static_cast<std::uint16_t>(c + 1);
      transition.mean[c] +=
          transition.own_sigma[c] == 0 ? 0 : transition.own_sigma[c] * stream_.normals(at)[0];
    }
    const detail::BarrierDistances distances(scheme_.barriers, increment);
    const auto exponential = random::exponential_of<float>(words[1]);
    for (int j = 0; j < detail::kStrata; ++j) {
      const auto [xi, measure] = detail::stratum_point(j, random::uniform_of<double>(words[0]));
      const double mass = particle.mass * measure * std::exp(-xi * xi / 2);
      const detail::Endpoint endpoint = endpoint_of(increment, distances, xi, exponential);
      if (const double absorbed_mass = mass * endpoint.hit_probability; absorbed_mass > floor_) {
        const double fraction =
            detail::linear_crossing_time(distances.absorber.from, endpoint.distance);
        absorptions.push_back(
            {(static_cast<double>(at.step) + fraction) * scheme_.dt, absorbed_mass});
      }
      if (const double surviving_mass = mass * (1 - endpoint.hit_probability);
          surviving_mass > floor_) {
        children_.push_back({detail::clamp_to_barriers(scheme_.barriers, endpoint.position), xi,
                             surviving_mass, at.index});
      }
    }
  }

  [[nodiscard]] detail::Point state_of(const Child& child) const {
    const auto& transition = transitions_[child.parent];
    detail::Point x{child.position};
    for (int c = 1; c < process_->components; ++c) {
      x[c] = transition.mean[c] + transition.coupling[c] * child.xi;
    }
    return x;
  }

  /// Mass-weighted sums over a cell's children of d, of d d[0] and of d^2, where d is the
  /// difference of a child's state from the first child's.
  struct Cell {
    double mass = 0;
    detail::Point origin;
    detail::Point first;
    detail::Point second;
    detail::Point squares;
  };

  std::vector<Cell> cells_between(double low, double high) {
    // A cell is about half as wide as a step's sigma, where that is affordable.
    constexpr double kMinCells = 32;
    constexpr double kMaxCells = 384;
    const double steps_across = (high - low) / transitions_[0].increment.sigma;
    const auto count = static_cast<std::size_t>(std::clamp(2 * steps_across, kMinCells, kMaxCells));
    std::vector<Cell> cells(count);
    min_ = max_ = state_of(children_[0]);
    for (const Child& child : children_) {
      const double fraction = high > low ? (child.position - low) / (high - low) : 0;
      Cell& cell = cells[std::min(count - 1,
                                  static_cast<std::size_t>(fraction * static_cast<double>(count)))];
      const detail::Point x = state_of(child);
      cell.origin = cell.mass == 0 ? x : cell.origin;
      cell.mass += child.mass;
      for (int c = 0; c < process_->components; ++c) {
        const double moment = child.mass * (x[c] - cell.origin[c]);
        min_[c] = std::min(min_[c], x[c]);
        max_[c] = std::max(max_[c], x[c]);
        cell.first[c] += moment;
        cell.second[c] += moment * (x[0] - cell.origin[0]);
        cell.squares[c] += moment * (x[c] - cell.origin[c]);
      }
    }
    return cells;
  }

  /// Adds two particles that are displaced along the first component. Each is split in two again
  /// for any variance that the first component doesn't explain.
  void add_particles(const Cell& cell) {
    const int components = process_->components;
    detail::Point centre = cell.origin;
    detail::Point correlated{};
    detail::Point residual{};
    for (int c = 0; c < components; ++c) {
      const double mean = cell.first[c] / cell.mass;
      const double variance = std::max(0.0, cell.squares[c] / cell.mass - mean * mean);
      const double covariance = (cell.second[c] - mean * cell.first[0]) / cell.mass;
      const double sigma = std::sqrt(variance);
      centre[c] += mean;
      correlated[c] =
          c == 0 ? sigma : std::clamp(covariance / (correlated[0] + 1e-300), -sigma, sigma);
      residual[c] = std::sqrt((sigma - correlated[c]) * (sigma + correlated[c]));
    }
    centres_.push_back({centre, cell.mass});
    const int count = residual == detail::Point{} ? 2 : 4;
    for (int k = 0; k < count; ++k) {
      detail::Point x = centre;
      for (int c = 0; c < components; ++c) {
        x[c] +=
            (k % 2 == 0 ? correlated[c] : -correlated[c]) + (k < 2 ? residual[c] : -residual[c]);
        // A skewed cell's sigma may reach past all its children, and would then keep growing.
        x[c] = c > 0 ? std::clamp(x[c], min_[c], max_[c]) : x[c];
      }
      x[0] = detail::clamp_to_barriers(scheme_.barriers, x[0]);
      particles_.push_back({x, cell.mass / count});
    }
  }

  void summarize(Slice& slice) const {
    const int components = process_->components;
    slice.mean = {};
    for (const Particle& centre : centres_) {
      slice.mass += centre.mass;
      for (int c = 0; c < components; ++c) {
        slice.mean[c] += centre.mass / slice.mass * (centre.x[c] - slice.mean[c]);
      }
    }
    const std::size_t count = components > 1 ? std::min<std::size_t>(centres_.size(), 128) : 0;
    slice.profile.clear();
    for (std::size_t k = 0; k < count; ++k) {
      const Particle& centre =
          centres_[k * (centres_.size() - 1) / std::max<std::size_t>(count - 1, 1)];
      std::copy_n(centre.x.begin(), components, std::back_inserter(slice.profile));
    }
  }

  const detail::Process* process_;
  detail::StepScheme scheme_;
  double floor_;
  random::Stream stream_{0, "inflation.survey"};
  std::vector<Particle> particles_;
  std::vector<Particle> centres_;  ///< The cells' centres of mass.
  std::vector<detail::Transition<kMaxComponents>> transitions_;
  std::vector<Child> children_;
  detail::Point min_{};  ///< The range of the children's states.
  detail::Point max_{};
};

/// The floor, which is the least probability that is followed, as a fraction of the requested tail.
constexpr double kFloorOverTail = 1e-9;

ForwardSolution::ForwardSolution(const detail::Process& process, const detail::StepScheme& scheme,
                                 double tail, std::uint64_t max_steps, const io::Notify& notify)
    : floor_(tail * kFloorOverTail), components_(process.components) {
  constexpr std::size_t kStepsBetweenNotices = 16'384;
  // The probability that is dropped at each step must stay far below the floor.
  constexpr double kDroppedOverFloor = 1e-6;
  Particles particles(process, scheme, floor_ * kDroppedOverFloor);
  std::vector<Absorption> absorptions;
  Slice slice{{process.start[0], process.start[0]}, 1, 0, process.start};
  double time = 0;
  exec::run_native([&] {
    while (slice.mass > floor_ && slices_.size() < max_steps) {
      particles.advance(slices_.size(), absorptions, slice);
      slices_.push_back(slice);
      time = static_cast<double>(slices_.size()) * scheme.dt;
      extend_cdf(absorptions, slice.mass, time);
      if (slices_.size() % kStepsBetweenNotices == 0 && slices_.size() < max_steps) {
        notify(
            fmt::format("setting up: the distribution is followed to {:.4g} e-folds, step {} of at "
                        "most {}, where {:.2g} of the runs still go on",
                        time, slices_.size(), max_steps, slice.mass));
      }
    }
  });
  if (slice.mass > floor_ || cdf_points_.empty()) {
    cdf_points_.push_back({time, std::log(absorbed_ + floor_), std::log(slice.mass + floor_)});
  }
}

void ForwardSolution::extend_cdf(std::vector<Absorption>& absorptions, double surviving,
                                 double time) {
  if (const double absorbed_mass = slices_.back().absorbed;
      absorbed_mass < kCdfSpacing * std::min(absorbed_, surviving)) {
    absorptions = {{time, absorbed_mass}};
  }
  std::ranges::sort(absorptions, {}, &Absorption::time);
  std::vector<double> later(absorptions.size(), surviving);
  for (std::size_t i = absorptions.size(); i-- > 1;) {
    later[i - 1] = later[i] + absorptions[i].mass;
  }
  for (std::size_t i = 0; i < absorptions.size(); ++i) {
    absorbed_ += absorptions[i].mass;
    CdfPoint next{absorptions[i].time, std::log(absorbed_ + floor_), std::log(later[i] + floor_)};
    if (cdf_points_.empty()) {
      cdf_points_.push_back({next.time, std::log(floor_), 0});
    }
    const CdfPoint& last = cdf_points_.back();
    next.log_survival = std::min(next.log_survival, last.log_survival);
    if (next.log_cdf - last.log_cdf + last.log_survival - next.log_survival > kCdfSpacing) {
      cdf_points_.push_back(next);
    }
  }
}

/// Interpolates the member `to` of the points at a value of the member `from`, which ascends when
/// multiplied by `sign`.
double ForwardSolution::interpolate(double CdfPoint::* from, double sign, double at,
                                    double CdfPoint::* to) const {
  const auto next = std::ranges::partition_point(
      cdf_points_, [&](const CdfPoint& point) { return sign * point.*from < sign * at; });
  if (next == cdf_points_.begin() || next == cdf_points_.end()) {
    return (next == cdf_points_.end() ? cdf_points_.back() : *next).*to;
  }
  const CdfPoint& last = next[-1];
  return std::lerp(last.*to, (*next).*to, (at - last.*from) / ((*next).*from - last.*from));
}

detail::Point ForwardSolution::conditional_mean(std::size_t step, double x) const {
  detail::Point state{x};
  const std::vector<double>& profile = slices_[step].profile;
  if (profile.empty()) {
    return state;
  }
  const auto count = static_cast<int>(profile.size()) / components_;
  const auto row = [&](int i) { return &profile[static_cast<std::size_t>(i) * components_]; };
  int first = 0;
  for (int span = count - 1; span > 1; span -= span / 2) {
    first += row(first + span / 2)[0] <= x ? span / 2 : 0;
  }
  const double* below = row(first);
  const double* above = row(std::min(first + 1, count - 1));
  const double fraction = above[0] > below[0] ? (x - below[0]) / (above[0] - below[0]) : 0;
  for (int c = 1; c < components_; ++c) {
    state[c] = std::lerp(below[c], above[c], std::clamp(fraction, -1.0, 2.0));
  }
  return state;
}

double ForwardSolution::cdf(double time) const {
  return std::exp(interpolate(&CdfPoint::time, 1, time, &CdfPoint::log_cdf));
}

double ForwardSolution::survival(double time) const {
  return std::exp(interpolate(&CdfPoint::time, 1, time, &CdfPoint::log_survival));
}

double ForwardSolution::survival_integral(double time) const {
  double sum = 0;
  for (std::size_t i = 1; i < cdf_points_.size(); ++i) {
    const double length = cdf_points_[i].time - std::max(time, cdf_points_[i - 1].time);
    sum += std::max(length, 0.0) * std::exp(cdf_points_[i].log_survival);
  }
  return sum;
}

double ForwardSolution::inverse_cdf(double probability) const {
  return interpolate(&CdfPoint::log_cdf, 1, std::log(probability), &CdfPoint::time);
}

double ForwardSolution::inverse_survival(double probability) const {
  return interpolate(&CdfPoint::log_survival, -1, std::log(probability), &CdfPoint::time);
}

}  // namespace lockstep::inflation
