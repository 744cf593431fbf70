#include "inflation/guide.hpp"

#include <algorithm>
#include <numbers>

#include "inflation/steering.hpp"

namespace lockstep::inflation {
namespace {

constexpr int kGlobalNodes = 512;
constexpr int kFineNodes = 192;
constexpr int kMinNodes = 48;
constexpr int kMaxPasses = 8;
constexpr double kNoAnswer = std::numeric_limits<double>::quiet_NaN();
/// Weight below this share is not followed. A Gaussian falls to it at 9.6 standard deviations.
constexpr double kNegligible = 1e-20;
constexpr double kNegligibleSpreads = 9.6;
/// How far below its top a kernel is integrated, as a log.
constexpr double kKernelDepth = 18;

struct Span {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  void include(double from, double to) {
    low = std::min(low, from);
    high = std::max(high, to);
  }
  [[nodiscard]] double width() const { return high - low; }
};

/// Weight, with its mean and variance.
struct Packet {
  double mass = 0;
  double mean = 0;
  double variance = 0;

  void add(const Packet& more) {
    if (more.mass > 0) {
      mass += more.mass;
      const double share = more.mass / mass;
      const double gap = more.mean - mean;
      mean += share * gap;
      variance += share * (more.variance - variance + (1 - share) * gap * gap);
    }
  }
};

/// The weight at one step, by cell. Packets keep their own means, so the grid doesn't smear them.
struct Front {
  std::vector<Packet> packets;
  std::vector<double> reached;  ///< The part of each packet's mass that the guide's sampling has.
  Span span;

  [[nodiscard]] Packet whole(bool only_reached = false) const {
    Packet sum;
    for (std::size_t i = 0; i < packets.size(); ++i) {
      sum.add({only_reached ? reached[i] : packets[i].mass, packets[i].mean, packets[i].variance});
    }
    return sum;
  }
};

class GuideSolver {
 public:
  GuideSolver(const detail::Process& process, double dt, const Goal& goal)
      : process_(&process),
        dt_(dt),
        goal_(goal),
        wall_(process.barriers.lower.absorbs() ? process.barriers.lower.at : -HUGE_VAL),
        free_steps_(goal.end ? goal.steps - 1 : goal.steps),
        wall_spacing_(spacing_at_wall()),
        levels_(free_steps_) {}

  Guide solve() {
    std::vector<Span> spans = reachable();
    Guide guide;
    for (int pass = 0; pass < kMaxPasses; ++pass) {
      guide.forecast.log_weight = go_backward(spans, pass == 0 ? kGlobalNodes : kFineNodes);
      if (!std::isfinite(guide.forecast.log_weight)) {
        return unsteered(kNoAnswer);
      }
      if (go_forward(guide, spans, pass > 0) && pass > 0) {
        return guide;
      }
    }
    return unsteered(std::numeric_limits<double>::lowest());
  }

 private:
  /// The value function after a step.
  struct Level {
    std::vector<double> nodes;
    std::vector<double> values;
  };

  struct Step {
    Gaussian to;
    double gain;
  };

  [[nodiscard]] Step step_from(double x) const {
    const detail::Coefficients at = process_->at({x});
    return {{x + dt_ * at.drift[0], std::sqrt(dt_) * std::abs(at.noise[0])},
            goal_.weighs ? dt_ * at.rate : 0};
  }

  /// Fine enough for the noise, and for a rate that diverges just past the wall.
  [[nodiscard]] double spacing_at_wall() const {
    if (!std::isfinite(wall_)) {
      return HUGE_VAL;
    }
    const Step there = step_from(wall_);
    constexpr int kMaxHalvings = 40;
    constexpr double kGainChange = 0.01;
    double spacing = there.to.spread / 8;
    for (int halvings = 0; halvings < kMaxHalvings; ++halvings, spacing /= 2) {
      if (std::abs(step_from(wall_ + spacing).gain - there.gain) <=
          kGainChange * std::abs(there.gain)) {
        break;
      }
    }
    return spacing;
  }

  /// From the wall to so far above the noiseless path that getting there costs all its weight.
  [[nodiscard]] std::vector<Span> reachable() const {
    std::vector<Gaussian> path;
    Gaussian now{process_->start[0], 0};
    double log_weight = 0;
    for (int n = 0; n < goal_.steps; ++n) {
      const Step step = step_from(now.mean);
      log_weight += step.gain;
      const double stretched = step_from(now.mean + now.spread).to.mean - step.to.mean;
      path.push_back(now = {step.to.mean, std::hypot(stretched, step.to.spread)});
    }
    const double spreads = 12 + std::sqrt(2 * std::abs(log_weight)) +
                           std::abs(goal_.end.value_or(now.mean) - now.mean) / now.spread;
    std::vector<Span> spans;
    for (const Gaussian& at : std::span(path).first(free_steps_)) {
      const double reach = spreads * at.spread;
      spans.push_back(
          {std::isfinite(wall_) ? wall_ : at.mean - reach, std::max(at.mean, wall_) + reach});
    }
    return spans;
  }

  /// Even, or from the wall on as a hyperbolic sine. Nodes much closer than a step would add
  /// nothing.
  [[nodiscard]] std::vector<double> nodes_in(Span span, int most) const {
    const double steps_across = span.width() / step_from(span.low).to.spread;
    const int count =
        steps_across < most ? std::max(kMinNodes, static_cast<int>(steps_across)) : most;
    const double crowding = span.low <= wall_ ? span.width() / (count - 1) / wall_spacing_ : 0;
    double bend = 1;
    for (int i = 0; i < 30; ++i) {
      bend = std::asinh(bend * crowding);
    }
    std::vector<double> nodes(count);
    for (int i = 0; i < count; ++i) {
      const double u = i / (count - 1.0);
      nodes[i] =
          span.low + span.width() * (crowding > 1 ? std::sinh(bend * u) / std::sinh(bend) : u);
    }
    return nodes;
  }

  [[nodiscard]] ValueFunction after(int step) const {
    return {levels_[step].nodes, levels_[step].values, wall_};
  }

  /// With no free step left: the density of the pinned one, if there is one.
  [[nodiscard]] double last_value(double x) const {
    if (!goal_.end) {
      return 0;
    }
    const Step step = step_from(x);
    const double z = (*goal_.end - step.to.mean) / step.to.spread;
    return step.gain - z * z / 2 - std::log(std::sqrt(2 * std::numbers::pi) * step.to.spread);
  }

  /// Returns the value at the start.
  double go_backward(const std::vector<Span>& spans, int count) {
    std::optional<ValueFunction> next;
    const auto value_at = [&](double x) {
      if (!next) {
        return last_value(x);
      }
      const Step step = step_from(x);
      return step.gain + next->integrate(step.to, kKernelDepth, pieces_);
    };
    for (int n = free_steps_; n-- > 0;) {
      Level& level = levels_[n];
      level.nodes = nodes_in(spans[n], count);
      level.values.resize(level.nodes.size());
      std::ranges::transform(level.nodes, level.values.begin(), value_at);
      if (!std::ranges::all_of(level.values, [](double v) { return std::isfinite(v); })) {
        return kNoAnswer;
      }
      next = after(n);
    }
    return value_at(process_->start[0]);
  }

  Guide::Row row_over(Span span, const ValueFunction& next) {
    Guide::Row row{span.low, span.width() / (detail::kSteerNodes - 1)};
    for (int i = 0; i < detail::kSteerNodes; ++i) {
      const Gaussian step = step_from(row.origin + i * row.spacing).to;
      next.integrate(step, kKernelDepth, pieces_);
      const Proposal proposal = fit_proposal(step, wall_, pieces_);
      row.steers[i] = proposal.steer;
      row.is_walled = row.is_walled || proposal.is_cut();
    }
    return row;
  }

  /// Moves weight at x one step on. `reached` is the share of it that the sampling has.
  void carry(double x, double mass, double reached, const Guide::Row& row,
             const ValueFunction& next, Front& front) {
    const Gaussian step = step_from(x).to;
    next.integrate(step, std::log(mass / kNegligible) + 2, pieces_);
    const Proposal proposal{
        step, wall_,
        detail::steer_at(row.steers.data(), row.spacing > 0 ? (x - row.origin) / row.spacing : 0)};
    for (const Piece& piece : pieces_) {
      const double moved = mass * piece.chance;
      front.packets[piece.cell].add({moved, piece.mean, piece.variance});
      front.reached[piece.cell] += proposal.reaches(piece) ? moved * reached : 0;
      if (moved > kNegligible) {
        front.span.include(piece.start, piece.end);
      }
    }
  }

  Front advanced(const Front& front, const Guide::Row& row, const ValueFunction& next) {
    Front moved{std::vector<Packet>(next.cells()), std::vector<double>(next.cells())};
    for (std::size_t i = 0; i < front.packets.size(); ++i) {
      if (const Packet& packet = front.packets[i]; packet.mass > 2 * kNegligible) {
        for (const double side : {-1, 1}) {
          const double x = std::max(wall_, packet.mean + side * std::sqrt(packet.variance));
          carry(x, packet.mass / 2, front.reached[i] / packet.mass, row, next, moved);
        }
      }
    }
    // Where cells are much wider than a step, packets are slow to fill the tails.
    const Packet whole = moved.whole();
    const double reach = kNegligibleSpreads * std::sqrt(whole.variance);
    moved.span.include(std::max(wall_, whole.mean - reach), whole.mean + reach);
    return moved;
  }

  /// Fills in the guide, and fits the spans to the weight. Returns whether they already suited it.
  bool go_forward(Guide& guide, std::vector<Span>& spans, bool steers) {
    const double start = process_->start[0];
    Front front{{{1, start, 0}}, {1}, {start, start}};
    guide.path = {start};
    guide.rows.clear();
    bool suited = true;
    for (int n = 0; n < free_steps_; ++n) {
      const ValueFunction next = after(n);
      guide.rows.push_back(steers ? row_over(front.span, next) : plain_row());
      front = advanced(front, guide.rows.back(), next);
      guide.path.push_back(front.whole().mean);

      constexpr double kNegligibleMass = 1e-10;
      const double outside = front.packets.front().mass + front.packets.back().mass;
      suited = suited && outside < kNegligibleMass && spans[n].width() < 4 * front.span.width();
      const double margin = front.span.width() / 8;
      spans[n] = {std::max(wall_, front.span.low - margin), front.span.high + margin};
    }
    if (goal_.end) {
      guide.rows.push_back(plain_row());
      guide.path.push_back(*goal_.end);
    }
    const Packet all = front.whole();
    const Packet reached = front.whole(true);
    guide.forecast = {guide.forecast.log_weight,
                      all.mean,
                      all.variance,
                      std::max(0.0, 1 - reached.mass / all.mass),
                      reached.mean - all.mean,
                      reached.variance - all.variance};
    return suited;
  }

  static Guide::Row plain_row() {
    Guide::Row row{};
    row.steers.fill({0, 1});
    return row;
  }

  /// For a grid that isn't finite, or doesn't settle. Its forecast contradicts no sample.
  [[nodiscard]] Guide unsteered(double log_weight) const {
    Guide guide{{.log_weight = log_weight, .mean = kNoAnswer, .variance = kNoAnswer, .missed = 1},
                {process_->start[0]},
                std::vector(goal_.steps, plain_row())};
    for (int n = 0; n < goal_.steps; ++n) {
      guide.path.push_back(step_from(guide.path.back()).to.mean);
    }
    guide.path.back() = goal_.end.value_or(guide.path.back());
    return guide;
  }

  const detail::Process* process_;
  double dt_;
  Goal goal_;
  double wall_;
  int free_steps_;
  double wall_spacing_;
  std::vector<Level> levels_;
  std::vector<Piece> pieces_;
};

}  // namespace

bool can_be_guided(const detail::Process& process) {
  return process.components == 1 && detail::only_absorbs_below(process.barriers);
}

Guide solve_guide(const detail::Process& process, double dt, const Goal& goal) {
  return GuideSolver(process, dt, goal).solve();
}

}  // namespace lockstep::inflation
