#include "inflation/survey.hpp"

#include <fmt/format.h>

#include "lockstep/error.hpp"
#include "lockstep/exec/openmp.hpp"

namespace lockstep::inflation {
namespace {

/// A new mark is made when a log-probability has changed by this.
constexpr double kMarkSpacing = 0.05;

}  // namespace

/// Each step, a particle splits into the fan's candidates. Those that share a cell are replaced by
/// two or four, with their mass, mean and spread.
class Survey::Swarm {
 public:
  Swarm(const detail::Process& process, const detail::Schedule& course, double floor)
      : process_(&process), course_(course), floor_(floor), particles_{{process.start, 1}} {}

  /// Once no run is left, the slice has no mass, and keeps the places of the one before.
  void advance(std::uint64_t step, std::vector<Deposit>& deposits, Slice& slice) {
    children_.clear();
    moves_.clear();
    deposits.clear();
    for (std::size_t i = 0; i < particles_.size(); ++i) {
      split({i, step}, deposits);
    }
    slice.mass = slice.ended = 0;
    for (const Deposit& deposit : deposits) {
      slice.ended += deposit.mass;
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
    describe(slice);
    if (!course_.barriers.lower.absorbs()) {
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

  void split(random::Counter at, std::vector<Deposit>& deposits) {
    const Particle& particle = particles_[at.index];
    auto& move = moves_.emplace_back(process_->move(course_, particle.x));
    const detail::Leap& leap = move.leap;
    if (!std::isfinite(leap.mean + leap.spread)) {
      throw InputError(fmt::format(
          "the model isn't finite near {:.6g}, which runs reach after {:.6g} e-folds; move the "
          "barriers, or lower --dt",
          leap.from, static_cast<double>(at.step) * course_.dt));
    }
    const std::array<std::uint32_t, 4> words = random::four_words(stream_.bits(at));
    for (int c = 1; c < process_->components; ++c) {
      at.draw = static_cast<std::uint16_t>(c + 1);
      move.mean[c] += move.own[c] == 0 ? 0 : move.own[c] * stream_.normals(at)[0];
    }
    const detail::Gates gates(course_.barriers, leap);
    const auto exponential = random::exponential_of<float>(words[1]);
    for (int j = 0; j < detail::kCandidates; ++j) {
      const auto [xi, measure] = detail::candidate(j, random::uniform_of<double>(words[0]));
      const double mass = particle.mass * measure * std::exp(-xi * xi / 2);
      const detail::Landing landing = land(leap, gates, xi, exponential);
      if (const double ending = mass * landing.crossing; ending > floor_) {
        const double part = detail::typical_crossing(gates.exit.from, landing.gap);
        deposits.push_back({(static_cast<double>(at.step) + part) * course_.dt, ending});
      }
      if (const double going = mass * (1 - landing.crossing); going > floor_) {
        children_.push_back(
            {detail::within(course_.barriers, landing.position), xi, going, at.index});
      }
    }
  }

  [[nodiscard]] detail::Point state_of(const Child& child) const {
    const auto& move = moves_[child.parent];
    detail::Point x{child.position};
    for (int c = 1; c < process_->components; ++c) {
      x[c] = move.mean[c] + move.coupling[c] * child.xi;
    }
    return x;
  }

  /// Sums over a cell's children of mass times d, and of that times d[0] and times d, where d is a
  /// child's state less the first child's.
  struct Cell {
    double mass = 0;
    detail::Point origin;
    detail::Point first;
    detail::Point second;
    detail::Point squares;
  };

  std::vector<Cell> cells_between(double low, double high) {
    // About as wide as a step, where that is affordable.
    constexpr double kFewestCells = 32;
    constexpr double kMaxCells = 384;
    const double steps_across = (high - low) / moves_[0].leap.spread;
    const auto count =
        static_cast<std::size_t>(std::clamp(2 * steps_across, kFewestCells, kMaxCells));
    std::vector<Cell> cells(count);
    least_ = most_ = state_of(children_[0]);
    for (const Child& child : children_) {
      const double part = high > low ? (child.position - low) / (high - low) : 0;
      Cell& cell =
          cells[std::min(count - 1, static_cast<std::size_t>(part * static_cast<double>(count)))];
      const detail::Point x = state_of(child);
      cell.origin = cell.mass == 0 ? x : cell.origin;
      cell.mass += child.mass;
      for (int c = 0; c < process_->components; ++c) {
        const double moment = child.mass * (x[c] - cell.origin[c]);
        least_[c] = std::min(least_[c], x[c]);
        most_[c] = std::max(most_[c], x[c]);
        cell.first[c] += moment;
        cell.second[c] += moment * (x[0] - cell.origin[0]);
        cell.squares[c] += moment * (x[c] - cell.origin[c]);
      }
    }
    return cells;
  }

  /// Two along the first component, each split in two again for the spread that it doesn't explain.
  void add_particles(const Cell& cell) {
    const int components = process_->components;
    detail::Point centre = cell.origin;
    detail::Point shared{};
    detail::Point own{};
    for (int c = 0; c < components; ++c) {
      const double mean = cell.first[c] / cell.mass;
      const double variance = std::max(0.0, cell.squares[c] / cell.mass - mean * mean);
      const double covariance = (cell.second[c] - mean * cell.first[0]) / cell.mass;
      const double spread = std::sqrt(variance);
      centre[c] += mean;
      shared[c] = c == 0 ? spread : std::clamp(covariance / (shared[0] + 1e-300), -spread, spread);
      own[c] = std::sqrt((spread - shared[c]) * (spread + shared[c]));
    }
    centres_.push_back({centre, cell.mass});
    const int count = own == detail::Point{} ? 2 : 4;
    for (int k = 0; k < count; ++k) {
      detail::Point x = centre;
      for (int c = 0; c < components; ++c) {
        x[c] += (k % 2 == 0 ? shared[c] : -shared[c]) + (k < 2 ? own[c] : -own[c]);
        // A lopsided cell's spread may reach past all its children, and would then keep growing.
        x[c] = c > 0 ? std::clamp(x[c], least_[c], most_[c]) : x[c];
      }
      x[0] = detail::within(course_.barriers, x[0]);
      particles_.push_back({x, cell.mass / count});
    }
  }

  void describe(Slice& slice) const {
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
  detail::Schedule course_;
  double floor_;
  random::Stream stream_{0, "inflation.survey"};
  std::vector<Particle> particles_;
  std::vector<Particle> centres_;  ///< Of the cells.
  std::vector<detail::Move<kMaxComponents>> moves_;
  std::vector<Child> children_;
  detail::Point least_{};  ///< Over the children.
  detail::Point most_{};
};

/// The least probability that is followed, over the tail that is asked for.
constexpr double kFloorOverTail = 1e-9;

Survey::Survey(const detail::Process& process, const detail::Schedule& course, double tail,
               std::uint64_t most_steps, const io::Notify& notify)
    : floor_(tail * kFloorOverTail), components_(process.components) {
  constexpr std::size_t kStepsBetweenNotices = 16'384;
  // What is dropped at each step must stay far below the floor.
  constexpr double kDroppedOverFloor = 1e-6;
  Swarm swarm(process, course, floor_ * kDroppedOverFloor);
  std::vector<Deposit> deposits;
  Slice slice{{process.start[0], process.start[0]}, 1, 0, process.start};
  double time = 0;
  exec::run_native([&] {
    while (slice.mass > floor_ && slices_.size() < most_steps) {
      swarm.advance(slices_.size(), deposits, slice);
      slices_.push_back(slice);
      time = static_cast<double>(slices_.size()) * course.dt;
      mark(deposits, slice.mass, time);
      if (slices_.size() % kStepsBetweenNotices == 0 && slices_.size() < most_steps) {
        notify(fmt::format(
            "surveying the tail: after {} of at most {} steps, a probability of {:.2g} is left",
            slices_.size(), most_steps, slice.mass));
      }
    }
  });
  if (slice.mass > floor_ || marks_.empty()) {
    marks_.push_back({time, std::log(ended_ + floor_), std::log(slice.mass + floor_)});
  }
}

void Survey::mark(std::vector<Deposit>& deposits, double left, double time) {
  if (const double ending = slices_.back().ended; ending < kMarkSpacing * std::min(ended_, left)) {
    deposits = {{time, ending}};
  }
  std::ranges::sort(deposits, {}, &Deposit::time);
  std::vector<double> later(deposits.size(), left);
  for (std::size_t i = deposits.size(); i-- > 1;) {
    later[i - 1] = later[i] + deposits[i].mass;
  }
  for (std::size_t i = 0; i < deposits.size(); ++i) {
    ended_ += deposits[i].mass;
    Mark next{deposits[i].time, std::log(ended_ + floor_), std::log(later[i] + floor_)};
    if (marks_.empty()) {
      marks_.push_back({next.time, std::log(floor_), 0});
    }
    const Mark& last = marks_.back();
    next.log_after = std::min(next.log_after, last.log_after);
    if (next.log_before - last.log_before + last.log_after - next.log_after > kMarkSpacing) {
      marks_.push_back(next);
    }
  }
}

/// Interpolates one field of the marks at a value of another, which `sign` makes ascending.
double Survey::between(double Mark::* from, double sign, double at, double Mark::* to) const {
  const auto next = std::ranges::partition_point(
      marks_, [&](const Mark& mark) { return sign * mark.*from < sign * at; });
  if (next == marks_.begin() || next == marks_.end()) {
    return (next == marks_.end() ? marks_.back() : *next).*to;
  }
  const Mark& last = next[-1];
  return std::lerp(last.*to, (*next).*to, (at - last.*from) / ((*next).*from - last.*from));
}

detail::Point Survey::typical_state(std::size_t step, double x) const {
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
  const double part = above[0] > below[0] ? (x - below[0]) / (above[0] - below[0]) : 0;
  for (int c = 1; c < components_; ++c) {
    state[c] = std::lerp(below[c], above[c], std::clamp(part, -1.0, 2.0));
  }
  return state;
}

double Survey::before(double time) const {
  return std::exp(between(&Mark::time, 1, time, &Mark::log_before));
}

double Survey::after(double time) const {
  return std::exp(between(&Mark::time, 1, time, &Mark::log_after));
}

double Survey::time_beyond(double time) const {
  double sum = 0;
  for (std::size_t i = 1; i < marks_.size(); ++i) {
    const double length = marks_[i].time - std::max(time, marks_[i - 1].time);
    sum += std::max(length, 0.0) * std::exp(marks_[i].log_after);
  }
  return sum;
}

double Survey::time_before(double probability) const {
  return between(&Mark::log_before, 1, std::log(probability), &Mark::time);
}

double Survey::time_after(double probability) const {
  return between(&Mark::log_after, -1, std::log(probability), &Mark::time);
}

}  // namespace lockstep::inflation
