/// The gauge rows. Each times the calls that the commands make, on links thermalised at beta 6.
#include <array>
#include <cmath>
#include <tuple>

#include "gauge/group/groups.hpp"
#include "lockstep/error.hpp"
#include "lockstep/gauge/flow.hpp"
#include "lockstep/gauge/heatbath.hpp"
#include "lockstep/gauge/hmc.hpp"
#include "tools/bench/bench.hpp"
#include "tools/bench/plain/plain.hpp"

namespace lockstep::tools {
namespace {

using gauge::Dynamics;
using gauge::Move;
using gauge::Precision;

constexpr int kThermalisingUpdates = 20;
/// At beta 6 (Boyd et al., hep-lat/9602007).
constexpr double kPlaquette = 0.5936846;
/// 1 - 0.089 g0^2, at beta 6.
constexpr double kOneLoopCg = 0.911;
constexpr int kSamples = 15;
constexpr int kKicksInSample = 10;
constexpr int kSweepsInSample = 4;
constexpr int kTrajectories = 7;
constexpr int kForcesInTrajectory = 50;

/// Milliseconds, ours and the plain code's.
struct Times {
  double ours;
  std::optional<double> plain;
};

std::unique_ptr<Dynamics> thermalised_dynamics(const comm::Context& context,
                                               const gauge::Theory& theory) {
  auto dynamics = Dynamics::create(context, theory, Precision::fp64);
  gauge::Hmc hmc(*dynamics, theory, {});
  for (int i = 0; i < kThermalisingUpdates; ++i) {
    hmc.update(i, true);
  }
  return dynamics;
}

/// From zero momenta, a unit kick leaves the force F in them, and along F the action falls at
/// the rate |F|^2.
void check_force(Dynamics& dynamics) {
  constexpr double kTime = 1e-3;
  dynamics.evolve(std::array{Move{.kick = 1}});
  const auto action_after = [&](double time) {
    dynamics.evolve(std::array{Move{.drift = time}});
    const double action = dynamics.energy().action;
    dynamics.revert();
    return action;
  };
  const double slope = (action_after(kTime) - action_after(-kTime)) / (2 * kTime);
  require_close("force over the action's slope", -2 * dynamics.energy().kinetic / slope, 1, 1e-4);
}

double kick_ms(const comm::Context& context, Dynamics& dynamics) {
  dynamics.draw_momenta(1, 0);
  std::array<Move, kKicksInSample> kicks{};
  kicks.fill({.kick = 1e-3});
  return median_ms(context, kSamples, [&] { dynamics.evolve(kicks); }) / kKicksInSample;
}

class GaugeBench {
 public:
  GaugeBench(const comm::Context& context, const comm::Coords& size)
      : context_(&context),
        wilson_{.size = size},
        links_(thermalised_dynamics(context, wilson_)->links()) {}

  template <class Real>
  Times force(double c0) {
    const gauge::Theory theory{.size = wilson_.size, .c0 = c0};
    const auto dynamics =
        loaded(theory, std::is_same_v<Real, float> ? Precision::fp32 : Precision::fp64, {});
    check_force(*dynamics);
    const double kinetic = dynamics->energy().kinetic;
    return {kick_ms(*context_, *dynamics), beside<Real>([&](auto& lattice) {
              const double ms = plain_ms([&] { lattice.kick(theory.beta, c0); });
              require_close("plain force over ours", lattice.kinetic_energy() / kinetic, 1, 1e-5);
              return ms;
            })};
  }

  Times plaquette() {
    const auto dynamics = loaded(wilson_, Precision::fp64, {});
    const double exact = gauge::measure(*context_, links_).plaquette;
    const auto check = [&](double found) { require_close("plaquette", found, exact, 1e-13); };
    return {median_ms(*context_, kSamples * kKicksInSample, [&] { check(dynamics->plaquette()); }),
            beside([&](auto& lattice) { return plain_ms([&] { check(lattice.plaquette()); }); })};
  }

  struct Steps {
    double ms;
    double device_bytes;
    reduce::Digest digest;
  };

  Steps hmc_step(const comm::Split& split) {
    const std::uint64_t free_before = context_->device().free_bytes();
    const auto dynamics = loaded(wilson_, Precision::fp64, split);
    return {step_ms(*dynamics, wilson_),
            static_cast<double>(free_before - context_->device().free_bytes()),
            dynamics->links().digest(*context_)};
  }

  /// The same steps with SF boundaries and a twist, on links that are thermalised with those.
  double sf_step() {
    gauge::Theory theory = wilson_;
    theory.geometry = {.boundary = gauge::Boundary::sf, .twist = {.xy = 1}};
    theory.cg = {kOneLoopCg, kOneLoopCg};
    return step_ms(*thermalised_dynamics(*context_, theory), theory);
  }

  /// Along the flow, the action falls at the rate g0^2 |F|^2.
  Times flow() {
    constexpr double kTime = 1e-7;
    constexpr double kFlowSize = 0.01;
    const auto dynamics = loaded(wilson_, Precision::fp64, {});
    const auto flow = gauge::Flow::create(*context_, wilson_, {});
    flow->copy_links(dynamics->on_device());
    const double before = flow->plaquette();
    flow->advance(kTime, 1);
    const double planes = 6 * static_cast<double>(exec::volume(wilson_.size));
    const double slope = wilson_.beta * planes * (flow->plaquette() - before) / kTime;
    dynamics->evolve(std::array{Move{.kick = 1}});
    require_close("flow's rate over the force's", slope / (2 * dynamics->energy().kinetic),
                  6 / wilson_.beta, 1e-4);
    const auto plain = beside([&](auto& lattice) {
      flow->copy_links(dynamics->on_device());
      std::int64_t steps = 0;
      const double ms = plain_ms([&] { lattice.flow(kFlowSize), ++steps; });
      flow->advance(kFlowSize, steps);
      require_close("plain flow's plaquette", lattice.plaquette(), flow->plaquette(), 1e-12);
      return ms;
    });
    return {median_ms(*context_, kSamples, [&] { flow->advance(kFlowSize, kSweepsInSample); }) /
                kSweepsInSample,
            plain};
  }

  struct Sweeps {
    Times heatbath;
    Times overrelax;
    reduce::Digest digest;
  };

  Sweeps sweeps() {
    const auto heatbath = gauge::Heatbath::create(*context_, wilson_, Precision::fp64);
    heatbath->set_links(links_, gauge::Unitarity::as_given);
    std::uint64_t step = kThermalisingUpdates;
    const double heatbath_ms = median_ms(*context_, kSamples, [&] {
      for (int i = 0; i < kSweepsInSample; ++i) {
        heatbath->sweep(1, step++);
      }
    });
    const double plaquette = heatbath->plaquette();
    check_thermal(plaquette);
    const double overrelax_ms =
        median_ms(*context_, kSamples, [&] { heatbath->overrelax(kSweepsInSample); });
    require_close("plaquette after overrelaxation", heatbath->plaquette(), plaquette, 1e-13);
    const auto plain_sweep = [&](double beta) {
      return beside([&](auto& lattice) {
        const double ms = plain_ms([&] { lattice.sweep(beta); });
        check_thermal(lattice.plaquette());
        return ms;
      });
    };
    return {{heatbath_ms / kSweepsInSample, plain_sweep(wilson_.beta)},
            {overrelax_ms / kSweepsInSample, plain_sweep(0)},
            heatbath->links().digest(*context_)};
  }

 private:
  double step_ms(Dynamics& dynamics, const gauge::Theory& theory) const {
    gauge::Hmc hmc(dynamics, theory,
                   {.integrator = gauge::Integrator::leapfrog,
                    .length = 0.5,
                    .steps = kForcesInTrajectory - 1});
    std::uint64_t index = kThermalisingUpdates;
    const double ms = median_ms(*context_, kTrajectories, [&] {
      require_close("dH", hmc.update(index++).delta_h, 0,
                    std::sqrt(theory.degrees_of_freedom()) / 1000);
    });
    return ms / kForcesInTrajectory;
  }

  /// What `time` returns for the plain code's copy of the links, if that is timed.
  template <class Real = double, class Time>
  [[nodiscard]] std::optional<double> beside(const Time& time) const {
    if (!times_plain(*context_)) {
      return std::nullopt;
    }
    plain::Lattice<Real> lattice(wilson_.size, links_.links);
    return time(lattice);
  }

  /// To six standard deviations, and on a narrow lattice its finite-size effect.
  void check_thermal(double plaquette) const {
    require_close("heatbath's plaquette", plaquette, kPlaquette,
                  0.6 / std::sqrt(exec::volume(wilson_.size)) +
                      1 / std::pow(std::ranges::min(wilson_.size), 4));
  }

  [[nodiscard]] std::unique_ptr<Dynamics> loaded(const gauge::Theory& theory, Precision precision,
                                                 const comm::Split& split) const {
    auto dynamics = Dynamics::create(*context_, theory, precision, split);
    dynamics->set_links(links_, gauge::Unitarity::as_given);
    return dynamics;
  }

  const comm::Context* context_;
  gauge::Theory wilson_;
  gauge::Configuration links_;
};

}  // namespace

// A link needs two products for each of six staples, and one with their sum. Each product of N x N
// complex matrices takes 8 N^3 operations.
std::vector<Result> bench_large_groups(const comm::Context& context, const RowChoice& rows,
                                       double ceiling) {
  constexpr double kProducts = 13;
  std::vector<Result> results;
  for (const auto& [group, side, beta] :
       {std::tuple{gauge::Group::su4, 24, 10.85}, {gauge::Group::su8, 16, 44.85}}) {
    const std::string name = "gauge.force." + to_string(group);
    if (rows.has(name) && gauge::group_with_colours(colours(group))) {
      const gauge::Theory theory{group, {side, side, side, side}, beta};
      auto dynamics = Dynamics::create(context, theory, Precision::fp64);
      dynamics->copy_links(thermalised_dynamics(context, theory)->on_device());
      check_force(*dynamics);
      const double flops = kProducts * 8 * std::pow(colours(group), 3) * comm::kAxes *
                           std::pow(side, 4) / context.ranks().size();
      results.push_back(
          {name, flops / (kick_ms(context, *dynamics) * 1e-3) / (ceiling * 1e12), "share"});
    }
  }
  return results;
}

reduce::Digest bench_gauge(const comm::Context& context, const comm::Coords& size,
                           std::vector<Result>& results) {
  GaugeBench bench(context, size);
  const auto add = [&](const char* name, const Times& ms) {
    results.push_back({name, ms.ours, "ms", ms.plain});
  };
  add("gauge.force.f64", bench.force<double>(gauge::kWilson));
  add("gauge.force.f32", bench.force<float>(gauge::kWilson));
  add("gauge.force_improved.f64", bench.force<double>(gauge::kSymanzik));
  add("gauge.plaquette.f64", bench.plaquette());

  const GaugeBench::Steps alone = bench.hmc_step({});
  results.push_back({"gauge.hmc_step.f64", alone.ms, "ms"});
  if (size[comm::kTime] > 1) {
    results.push_back({"gauge.sf_ratio", bench.sf_step() / alone.ms, "ratio"});
  }
  for (const bool is_remote : {false, true}) {
    const GaugeBench::Steps exchanged =
        bench.hmc_step({.halo_everywhere = true, .remote_neighbours = is_remote});
    if (alone.digest != exchanged.digest) {
      throw Error("the benchmark's trajectories differ with and without halos");
    }
    results.push_back({is_remote ? "gauge.halo_ratio_remote" : "gauge.halo_ratio",
                       exchanged.ms / alone.ms, "ratio"});
  }
  add("gauge.flow.f64", bench.flow());

  GaugeBench::Sweeps sweeps{};
  if (gauge::Heatbath::obstacle({.size = size}).empty()) {
    sweeps = bench.sweeps();
    add("gauge.heatbath.f64", sweeps.heatbath);
    add("gauge.overrelax.f64", sweeps.overrelax);
  }
  if (context.device().backend() == exec::Backend::cuda && context.ranks().size() == 1) {
    results.push_back({"gauge.hmc_memory.f64",
                       alone.device_bytes / static_cast<double>(exec::volume(size)), "B/site"});
  }
  return alone.digest + sweeps.digest;
}

}  // namespace lockstep::tools
