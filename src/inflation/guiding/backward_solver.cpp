/// Solves for a guide. A backward sweep computes the value function, which is the logarithm of the
/// expected weight, at every step. A forward sweep then propagates the weighted distribution, fits
/// the proposals, and adapts the grids for the next pair of sweeps.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "inflation/guiding/guide.hpp"
#include "inflation/guiding/proposal_fit.hpp"
#include "inflation/guiding/weighted_distribution.hpp"

namespace lockstep::inflation {
namespace {

/// The most nodes of the first grid and of the refined grids, and the fewest nodes of any grid.
constexpr int kGlobalNodes = 512;
constexpr int kFineNodes = 192;
constexpr int kMinNodes = 48;
constexpr int kMaxPasses = 8;
constexpr double kNoSolution = std::numeric_limits<double>::quiet_NaN();
/// A fraction of the weight below this is dropped. A Gaussian falls to it at 9.6 standard
/// deviations.
constexpr double kNegligible = 1e-20;
constexpr double kNegligibleSigmas = 9.6;
/// A transition kernel is integrated down to this far below the maximum of its logarithm.
constexpr double kKernelDepth = 18;

class GuideSolver {
 public:
  GuideSolver(const detail::Process& process, double dt, const GuideTarget& target)
      : process_(&process),
        dt_(dt),
        target_(target),
        barrier_(process.barriers.lower.absorbs() ? process.barriers.lower.at : -HUGE_VAL),
        ceiling_(process.barriers.upper.absorbs() ? process.barriers.upper.at : HUGE_VAL),
        free_steps_(target.end ? target.steps - 1 : target.steps),
        barrier_spacing_(spacing_at_barrier()),
        values_after_(free_steps_) {}

  Guide solve() {
    std::vector<Interval> intervals = reachable();
    Guide guide;
    for (int pass = 0; pass < kMaxPasses; ++pass) {
      guide.grid.log_weight = sweep_backward(intervals, pass == 0 ? kGlobalNodes : kFineNodes);
      if (!std::isfinite(guide.grid.log_weight)) {
        return plain_guide(kNoSolution);
      }
      if (sweep_forward(guide, intervals, pass > 0) && pass > 0) {
        return guide;
      }
    }
    return plain_guide(std::numeric_limits<double>::lowest());
  }

 private:
  /// The value function on the grid after a step.
  struct GridValues {
    std::vector<double> nodes;
    std::vector<double> values;
  };

  /// The unguided Euler step from a point.
  struct Step {
    Gaussian to;
    double log_weight_gain;
  };

  [[nodiscard]] Step step_from(double x) const {
    const detail::Coefficients at = process_->coefficients({x});
    return {{x + dt_ * at.drift[0], std::sqrt(dt_) * std::abs(at.noise[0])},
            target_.is_weighted ? dt_ * at.rate : 0};
  }

  /// A node spacing that resolves both the noise and a weight rate that diverges just past the
  /// barrier.
  [[nodiscard]] double spacing_at_barrier() const {
    if (!std::isfinite(barrier_)) {
      return HUGE_VAL;
    }
    const Step at_barrier = step_from(barrier_);
    constexpr int kMaxHalvings = 40;
    constexpr double kMaxGainChange = 0.01;
    double spacing = at_barrier.to.sigma / 8;
    for (int halvings = 0; halvings < kMaxHalvings; ++halvings, spacing /= 2) {
      if (std::abs(step_from(barrier_ + spacing).log_weight_gain - at_barrier.log_weight_gain) <=
          kMaxGainChange * std::abs(at_barrier.log_weight_gain)) {
        break;
      }
    }
    return spacing;
  }

  /// The intervals of the first grid. Each extends from the barrier to so far above the noiseless
  /// path that the improbability of getting there cancels any gain in weight.
  [[nodiscard]] std::vector<Interval> reachable() const {
    std::vector<Gaussian> path;
    Gaussian now{process_->start[0], 0};
    double log_weight = 0;
    for (int n = 0; n < target_.steps; ++n) {
      const Step step = step_from(now.mean);
      log_weight += step.log_weight_gain;
      const double stretched = step_from(now.mean + now.sigma).to.mean - step.to.mean;
      path.push_back(now = {step.to.mean, std::hypot(stretched, step.to.sigma)});
    }
    const double sigmas = 12 + std::sqrt(2 * std::abs(log_weight)) +
                          std::abs(target_.end.value_or(now.mean) - now.mean) / now.sigma;
    std::vector<Interval> intervals;
    for (const Gaussian& at : std::span(path).first(free_steps_)) {
      const double extent = sigmas * at.sigma;
      intervals.push_back(
          {std::isfinite(barrier_) ? barrier_ : std::min(at.mean, ceiling_) - extent,
           std::min(std::max(at.mean, barrier_) + extent, ceiling_)});
    }
    return intervals;
  }

  /// The nodes are uniform, or else spaced as a hyperbolic sine away from the barrier. Nodes much
  /// closer than one step's sigma would add no accuracy.
  [[nodiscard]] std::vector<double> nodes_in(Interval support, int max_nodes) const {
    const double steps_across = support.width() / step_from(support.low).to.sigma;
    const int count =
        steps_across < max_nodes ? std::max(kMinNodes, static_cast<int>(steps_across)) : max_nodes;
    const double crowding =
        support.low <= barrier_ ? support.width() / (count - 1) / barrier_spacing_ : 0;
    double stretch = 1;
    for (int i = 0; i < 30; ++i) {
      stretch = std::asinh(stretch * crowding);
    }
    std::vector<double> nodes(count);
    for (int i = 0; i < count; ++i) {
      const double u = i / (count - 1.0);
      nodes[i] = support.low +
                 support.width() * (crowding > 1 ? std::sinh(stretch * u) / std::sinh(stretch) : u);
    }
    return nodes;
  }

  [[nodiscard]] ValueFunction value_function_after(int step) const {
    return {values_after_[step].nodes, values_after_[step].values, {barrier_, ceiling_}};
  }

  /// The value function after the last unconstrained step. For constrained histories it includes
  /// the density of the pinned step.
  [[nodiscard]] double terminal_value(double x) const {
    if (!target_.end) {
      return 0;
    }
    const Step step = step_from(x);
    const double z = (*target_.end - step.to.mean) / step.to.sigma;
    return step.log_weight_gain - z * z / 2 -
           std::log(std::sqrt(2 * std::numbers::pi) * step.to.sigma);
  }

  /// Computes the value function from the last step to the first, and returns its value at the
  /// start.
  double sweep_backward(const std::vector<Interval>& intervals, int count) {
    std::optional<ValueFunction> next;
    const auto value_at = [&](double x) {
      if (!next) {
        return terminal_value(x);
      }
      const Step step = step_from(x);
      return step.log_weight_gain + next->integrate(step.to, kKernelDepth, pieces_);
    };
    for (int n = free_steps_; n-- > 0;) {
      GridValues& grid_values = values_after_[n];
      grid_values.nodes = nodes_in(intervals[n], count);
      grid_values.values.resize(grid_values.nodes.size());
      std::ranges::transform(grid_values.nodes, grid_values.values.begin(), value_at);
      if (!std::ranges::all_of(grid_values.values, [](double v) { return std::isfinite(v); })) {
        return kNoSolution;
      }
      next = value_function_after(n);
    }
    return value_at(process_->start[0]);
  }

  /// Fits the proposals for the starting points in `support` to the optimal transition kernel.
  Guide::Row fit_row(Interval support, const ValueFunction& next) {
    Guide::Row row{support.low, support.width() / (detail::kProposalNodes - 1)};
    for (int i = 0; i < detail::kProposalNodes; ++i) {
      const Gaussian step = step_from(row.origin + i * row.spacing).to;
      next.integrate(step, kKernelDepth, pieces_);
      const TruncatedProposal proposal = fit_proposal(step, barrier_, pieces_);
      row.proposals[i] = proposal.noise;
      row.is_truncated = row.is_truncated || proposal.is_truncated();
    }
    return row;
  }

  /// Propagates the mass at x by one step of the optimal kernel. The proposals so far cover the
  /// fraction `covered` of that mass.
  void propagate_point(double x, double mass, double covered, const Guide::Row& row,
                       const ValueFunction& next, WeightedDistribution& current) {
    const Gaussian step = step_from(x).to;
    next.integrate(step, std::log(mass / kNegligible) + 2, pieces_);
    const TruncatedProposal proposal{
        step, barrier_,
        detail::proposal_at(row.proposals.data(),
                            row.spacing > 0 ? (x - row.origin) / row.spacing : 0)};
    for (const KernelPiece& piece : pieces_) {
      const double moved = mass * piece.probability;
      current.cells[piece.cell].add({moved, piece.mean, piece.variance});
      current.covered[piece.cell] += proposal.covers(piece) ? moved * covered : 0;
      if (moved > kNegligible) {
        current.support.include(piece.start, piece.end);
      }
    }
  }

  /// Propagates a distribution by one step, with two points for the mean and variance of each cell.
  WeightedDistribution propagate(const WeightedDistribution& current, const Guide::Row& row,
                                 const ValueFunction& next) {
    WeightedDistribution moved{std::vector<WeightedMoments>(next.cells()),
                               std::vector<double>(next.cells())};
    for (std::size_t i = 0; i < current.cells.size(); ++i) {
      if (const WeightedMoments& cell = current.cells[i]; cell.mass > 2 * kNegligible) {
        for (const double side : {-1, 1}) {
          const double x =
              std::clamp(cell.mean + side * std::sqrt(cell.variance), barrier_, ceiling_);
          propagate_point(x, cell.mass / 2, current.covered[i] / cell.mass, row, next, moved);
        }
      }
    }
    // Where cells are much wider than a step, the tails fill too slowly, so a Gaussian's are
    // assumed.
    const WeightedMoments total = moved.total();
    const double extent = kNegligibleSigmas * std::sqrt(total.variance);
    moved.support.include(std::max(barrier_, total.mean - extent),
                          std::min(ceiling_, total.mean + extent));
    return moved;
  }

  /// Fills in the guide, and fits the intervals to the weight. Returns whether they already fitted
  /// it.
  bool sweep_forward(Guide& guide, std::vector<Interval>& intervals, bool fits_proposals) {
    const double start = process_->start[0];
    WeightedDistribution current{{{1, start, 0}}, {1}, {start, start}};
    guide.path = {start};
    guide.rows.clear();
    bool is_converged = true;
    for (int n = 0; n < free_steps_; ++n) {
      const ValueFunction next = value_function_after(n);
      guide.rows.push_back(fits_proposals ? fit_row(current.support, next) : plain_row());
      current = propagate(current, guide.rows.back(), next);
      guide.path.push_back(current.total().mean);

      constexpr double kNegligibleMass = 1e-10;
      const double outside = current.cells.front().mass + current.cells.back().mass;
      is_converged = is_converged && outside < kNegligibleMass &&
                     intervals[n].width() < 4 * current.support.width();
      const double margin = current.support.width() / 8;
      intervals[n] = {std::max(barrier_, current.support.low - margin),
                      std::min(ceiling_, current.support.high + margin)};
    }
    if (target_.end) {
      guide.rows.push_back(plain_row());
      guide.path.push_back(*target_.end);
    }
    const WeightedMoments all = current.total();
    const WeightedMoments covered = current.total(true);
    guide.grid = {guide.grid.log_weight,
                  all.mean,
                  all.variance,
                  std::max(0.0, 1 - covered.mass / all.mass),
                  covered.mean - all.mean,
                  covered.variance - all.variance};
    return is_converged;
  }

  static Guide::Row plain_row() {
    Guide::Row row{};
    row.proposals.fill({0, 1});
    return row;
  }

  /// A guide without importance sampling, for a solution that isn't finite or doesn't converge. Its
  /// grid solution contradicts no sample.
  [[nodiscard]] Guide plain_guide(double log_weight) const {
    Guide guide{{.log_weight = log_weight,
                 .mean = kNoSolution,
                 .variance = kNoSolution,
                 .missed_fraction = 1},
                {process_->start[0]},
                std::vector(target_.steps, plain_row())};
    for (int n = 0; n < target_.steps; ++n) {
      guide.path.push_back(step_from(guide.path.back()).to.mean);
    }
    guide.path.back() = target_.end.value_or(guide.path.back());
    return guide;
  }

  const detail::Process* process_;
  double dt_;
  GuideTarget target_;
  double barrier_;
  double ceiling_;  ///< An absorbing barrier above, at which no proposal is truncated.
  int free_steps_;
  double barrier_spacing_;
  std::vector<GridValues> values_after_;
  std::vector<KernelPiece> pieces_;
};

}  // namespace

bool can_be_guided(const detail::Process& process) {
  return !process.barriers.lower.reflects() && !process.barriers.upper.reflects();
}

Guide solve_guide(const detail::Process& process, double dt, const GuideTarget& target) {
  return process.components > 1 ? solve_linear_guide(process, dt, target.steps)
                                : GuideSolver(process, dt, target).solve();
}

}  // namespace lockstep::inflation
