/// HMC with several terms on a nested integrator. The terms are parts of one gauge action, so the
/// single-level code and the serial reference give independent answers.
#include <map>

#include "gauge/bridge.hpp"
#include "lockstep/error.hpp"
#include "lockstep/gauge/hmc.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using gauge::Integrator;
using gauge::IntegratorLevel;
using gauge::Move;
using gauge::Precision;

struct TermCalls {
  int kicks = 0;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> refreshes;
};

/// Counts the calls of another term, and hides its fused kernel.
class UnfusedTerm final : public gauge::ActionTerm {
 public:
  UnfusedTerm(std::unique_ptr<gauge::ActionTerm> term, TermCalls* calls)
      : term_(std::move(term)), calls_(calls) {}

  void refresh(std::uint64_t seed, std::uint64_t trajectory) override {
    calls_->refreshes.emplace_back(seed, trajectory);
  }
  double value(double plaquette) override { return term_->value(plaquette); }
  void kick(double time) override {
    ++calls_->kicks;
    term_->kick(time);
  }

 private:
  std::unique_ptr<gauge::ActionTerm> term_;
  TermCalls* calls_;
};

struct TermOnLevel {
  gauge::GaugeCouplings couplings;
  int level = 0;
  TermCalls* calls = nullptr;  ///< If it is set, the term becomes an `UnfusedTerm`.
};

/// The plaquettes on the inner level, and the rectangles on the outer.
std::vector<TermOnLevel> split_by_loop(const gauge::Theory& theory) {
  return {{{theory.beta, {theory.c0, 0}}, 0}, {{theory.beta, {0, theory.c1()}}, 1}};
}

std::unique_ptr<gauge::MolecularDynamics> with_terms(const reference::Lattice& whole,
                                                     const gauge::Theory& theory,
                                                     const std::vector<TermOnLevel>& terms,
                                                     Precision precision = Precision::fp64,
                                                     const comm::Split& split = {},
                                                     const comm::Context& context = world()) {
  auto dynamics = gauge::dynamics_without_action(context, theory, precision, split);
  for (const auto& [couplings, level, calls] : terms) {
    std::unique_ptr<gauge::ActionTerm> term = gauge_action(context, *dynamics, couplings);
    if (calls != nullptr) {
      term = std::make_unique<UnfusedTerm>(std::move(term), calls);
    }
    dynamics->add_term(std::move(term), level);
  }
  dynamics->set_links(configuration_of(whole, split, context), gauge::Unitarity::restored);
  dynamics->draw_momenta(1, 0);
  return dynamics;
}

/// Writes K and the level for a kick, and D for a drift, each with its time in 24ths.
std::string spelled(const std::vector<Move>& moves) {
  std::string text;
  for (const Move& move : moves) {
    text +=
        'K' + std::to_string(move.level) + '(' + std::to_string(std::lround(24 * move.kick)) + ')';
    text += move.drift != 0 ? 'D' + std::to_string(std::lround(24 * move.drift)) + ' ' : " ";
  }
  return text;
}

TEST_CASE("nested leapfrogs make the moves of Sexton and Weingarten", "[gauge]") {
  const auto leapfrogs = [](const std::vector<int>& steps) {
    std::vector<IntegratorLevel> levels;
    levels.reserve(steps.size());
    for (const int count : steps) {
      levels.push_back({Integrator::leapfrog, count});
    }
    return spelled(gauge::trajectory_moves(levels, 1));
  };
  CHECK(leapfrogs({3}) == "K0(4)D8 K0(8)D8 K0(8)D8 K0(4) ");
  CHECK(leapfrogs({3, 2}) ==
        "K1(6) K0(2)D4 K0(4)D4 K0(4)D4 K1(12) K0(4)D4 K0(4)D4 K0(4)D4 K1(6) K0(2) ");
  CHECK(leapfrogs({2, 2, 1}) ==
        "K2(12) K1(6) K0(3)D6 K0(6)D6 K1(12) K0(6)D6 K0(6)D6 K2(12) K1(6) K0(3) ");
}

TEST_CASE("each level kicks for the whole trajectory, as often as its scheme says", "[gauge]") {
  const auto [inner, inner_forces] =
      GENERATE(std::pair{Integrator::leapfrog, 1}, std::pair{Integrator::omelyan4, 5});
  const auto [outer, outer_forces] =
      GENERATE(std::pair{Integrator::omelyan2, 2}, std::pair{Integrator::omelyan4, 5});
  std::map<int, double> times;
  for (const Move& move : gauge::trajectory_moves(
           std::array{IntegratorLevel{inner, 2}, IntegratorLevel{outer, 3}}, 0.7)) {
    times[move.level] += move.kick;
    times[-1] += move.drift;
  }
  for (const int level : {-1, 0, 1}) {
    check_near(times[level], 0.7, 1e-14);
  }

  const reference::Lattice whole(2, {2, 2, 2, 4}, 0.5, 1);
  const gauge::Theory theory = theory_of(whole, 2);
  std::array<TermCalls, 2> calls;
  const auto dynamics =
      with_terms(whole, theory, {{{1.5}, 0, calls.data()}, {{0.5}, 1, &calls[1]}});
  gauge::Hmc(*dynamics, theory, {outer, 0.7, 3, 8}, {{inner, 2}}).update(5);
  CHECK(calls[1].kicks == 3 * outer_forces + 1);
  CHECK(calls[0].kicks == 3 * outer_forces * 2 * inner_forces + 1);
  for (const TermCalls& term : calls) {
    CHECK(term.refreshes == decltype(term.refreshes){{8, 5}});
  }
}

TEST_CASE("a nested trajectory matches the reference's recursion", "[gauge][kernels]") {
  constexpr double kBeta = 2.2;
  constexpr double kLength = 0.3;
  constexpr int kInner = 2;
  constexpr int kOuter = 2;
  reference::Lattice whole = sample_lattice(GENERATE(2, 5, 6));
  const gauge::Theory theory = theory_of(whole, kBeta, gauge::kSymanzik);
  const auto dynamics = with_terms(whole, theory, split_by_loop(theory));
  const comm::Decomposition lattice(whole.size(), {}, world().ranks());
  check_near(dynamics->energy().action / whole.action(kBeta, theory.c0), 1, 1e-13);

  std::vector<double> momenta = whole.force(1, gauge::kWilson);
  dynamics->set_momenta(own_part(momenta, lattice));
  dynamics->evolve(
      gauge::trajectory_moves(std::array{IntegratorLevel{Integrator::leapfrog, kInner},
                                         IntegratorLevel{Integrator::leapfrog, kOuter}},
                              kLength));

  // With c0 = 0, the reference has rectangles alone, of weight 1/8.
  const auto kick = [&](double time, double beta, double c0) {
    std::ranges::transform(momenta, whole.force(beta, c0), momenta.begin(),
                           [&](double p, double force) { return p + time * force; });
  };
  constexpr double kStep = kLength / kOuter;
  for (int i = 0; i < kOuter; ++i) {
    kick(kStep / 2, 8 * theory.c1() * kBeta, 0);
    for (int j = 0; j < kInner; ++j) {
      kick(kStep / kInner / 2, theory.c0 * kBeta, gauge::kWilson);
      whole.drift(momenta, kStep / kInner);
      kick(kStep / kInner / 2, theory.c0 * kBeta, gauge::kWilson);
    }
    kick(kStep / 2, 8 * theory.c1() * kBeta, 0);
  }
  CHECK(largest_difference(dynamics->links().links, configuration_of(whole).links) < 1e-13);
  CHECK(largest_difference(dynamics->momenta(), own_part(momenta, lattice)) < 1e-12);
}

TEST_CASE("a split action that kicks at the same times gives the single term's trajectory",
          "[gauge]") {
  const reference::Lattice whole(3, {2, 3, 2, 4}, 0.5, 2);
  const gauge::Theory theory = theory_of(whole, 2, gauge::kIwasaki);
  const auto single = with_terms(whole, theory, {{couplings_of(theory)}});
  single->evolve(gauge::trajectory_moves(Integrator::leapfrog, 0.5, 5));

  // One inner leapfrog step in each outer one is a plain leapfrog, as are two terms on one level.
  std::vector<TermOnLevel> terms = split_by_loop(theory);
  std::vector<IntegratorLevel> levels{{Integrator::leapfrog, 1}, {Integrator::leapfrog, 5}};
  if (GENERATE(false, true)) {
    terms.back().level = 0;
    levels.erase(levels.begin());
  }
  const auto split = with_terms(whole, theory, terms);
  split->evolve(gauge::trajectory_moves(levels, 0.5));
  CHECK(largest_difference(split->links().links, single->links().links) < 1e-13);
  check_near(split->energy().action / single->energy().action, 1, 1e-13);
}

TEST_CASE("a drift of its own has the bits of the fused one", "[gauge][kernels]") {
  const reference::Lattice whole = sample_lattice(GENERATE(1, 3, 4));
  const Precision precision = GENERATE(Precision::fp64, Precision::fp32);
  const gauge::Theory theory = theory_of(whole, 2);
  TermCalls calls;
  const auto fused = with_terms(whole, theory, {{couplings_of(theory)}}, precision);
  const auto unfused = with_terms(whole, theory, {{couplings_of(theory), 0, &calls}}, precision);
  const std::vector<Move> moves = gauge::trajectory_moves(Integrator::omelyan2, 2, 2);
  fused->evolve(moves);
  unfused->evolve(moves);
  CHECK(calls.kicks == 5);
  CHECK(largest_difference(unfused->links().links, fused->links().links) == 0);
  CHECK(largest_difference(unfused->momenta(), fused->momenta()) == 0);
}

TEST_CASE("nested trajectories are reversible, with dH of the lower order of the two levels",
          "[gauge]") {
  const auto [inner, outer, order] =
      GENERATE(std::tuple{Integrator::leapfrog, Integrator::omelyan2, 2},
               std::tuple{Integrator::omelyan4, Integrator::leapfrog, 2},
               std::tuple{Integrator::omelyan4, Integrator::omelyan4, 4});
  CAPTURE(inner, outer);
  const reference::Lattice whole(2, {2, 3, 2, 4}, 0.5, 3);
  const gauge::Theory theory = theory_of(whole, 2, gauge::kSymanzik);
  const auto dynamics = with_terms(whole, theory, split_by_loop(theory));
  const auto evolve = [&, inner = inner, outer = outer](int steps) {
    dynamics->evolve(gauge::trajectory_moves(
        std::array{IntegratorLevel{inner, 2}, IntegratorLevel{outer, steps}}, 0.5));
  };
  const auto error = [&](int steps) {
    dynamics->draw_momenta(1, 0);
    const gauge::Energy start = dynamics->energy();
    evolve(steps);
    const gauge::Energy end = dynamics->energy();
    dynamics->revert();
    return end.kinetic - start.kinetic + end.action - start.action;
  };
  check_near(std::log2(error(8) / error(16)), order, 0.1);

  const std::vector<double> links = dynamics->links().links;
  evolve(2);
  CHECK(largest_difference(dynamics->links().links, links) > 0.3);
  std::vector<double> negated = dynamics->momenta();
  std::ranges::transform(negated, negated.begin(), std::negate<>());
  dynamics->set_momenta(negated);
  evolve(2);
  CHECK(largest_difference(dynamics->links().links, links) < 1e-13);
}

TEST_CASE("nested trajectories have the same bits on every grid", "[gauge][exchange]") {
  const reference::Lattice whole(3, {4, 3, 2, 10}, 0.4, 4);
  const gauge::Theory theory = theory_of(whole, 3, gauge::kSymanzik);
  TermCalls calls;
  std::vector<TermOnLevel> terms = split_by_loop(theory);
  terms.front().calls = GENERATE(false, true) ? &calls : nullptr;
  const auto outcome = [&](const comm::Context& context, const comm::Split& split) {
    const auto dynamics = with_terms(whole, theory, terms, Precision::fp64, split, context);
    const gauge::Trajectory trajectory =
        gauge::Hmc(*dynamics, theory, {Integrator::omelyan2, 0.05, 2}, {{Integrator::leapfrog, 2}})
            .update(0);
    CHECK(trajectory.accepted);
    return std::pair{trajectory.delta_h, dynamics->links().digest(context).hex()};
  };
  const auto expected = outcome(alone(1), {});
  for (const comm::Coords& grid : all_grids(theory.size)) {
    CAPTURE(grid);
    CHECK(outcome(world(), {.grid = grid, .overlap_sites = 0}) == expected);
  }
  for (const bool is_remote : {false, true}) {
    CHECK(outcome(world(),
                  {.halo_everywhere = true, .overlap_sites = 0, .remote_neighbours = is_remote}) ==
          expected);
  }
}

TEST_CASE("levels and terms that don't fit together are refused", "[gauge]") {
  const reference::Lattice whole(2, {2, 2, 2, 4}, 0.5, 5);
  const gauge::Theory theory = theory_of(whole, 2);
  const auto dynamics = with_terms(whole, theory, {{{1.5}, 0}, {{0.5}, 1}});
  check_mentions(message_of<InputError>([&] { gauge::Hmc(*dynamics, theory, {}).update(0); }),
                 "the action has 2 levels, and the integrator has 1");
  check_mentions(message_of<InputError>([&] { dynamics->evolve(std::array{Move{.level = 2}}); }),
                 "a move is for level 2");
  check_mentions(message_of<InputError>([&] { gauge_action(world(), *dynamics, {1, {0, 1}}); }),
                 "needs the halo");
  check_mentions(message_of<InputError>([] {
                   gauge::trajectory_moves(std::array{IntegratorLevel{Integrator::leapfrog, 1000},
                                                      IntegratorLevel{Integrator::omelyan2, 1000}},
                                           1);
                 }),
                 "steps, not 2000000");
}

}  // namespace
}  // namespace lockstep::test
