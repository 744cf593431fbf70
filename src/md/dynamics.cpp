#include "lockstep/md/dynamics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "exec/device/machine.hpp"
#include "exec/dispatch.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/trace.hpp"
#include "lockstep/md/run.hpp"
#include "md/checks.hpp"
#include "md/force_field.hpp"

namespace lockstep::md {
namespace {

/// Steps in a graph. One launch of it takes the host less time than one small step takes the GPU.
constexpr int kGraphSteps = 20;

std::vector<double> mass_shares(const System& system) {
  const double total =
      std::accumulate(system.atoms.begin(), system.atoms.end(), 0.0,
                      [](double sum, const Atom& atom) { return sum + atom.mass; });
  std::vector<double> shares(system.atoms.size());
  std::ranges::transform(system.atoms, shares.begin(),
                         [&](const Atom& atom) { return total > 0 ? atom.mass / total : 0; });
  return shares;
}

Integration with_usual_dt(Integration integration, const System& system) {
  if (!integration.dt.is_given()) {
    validate(system);
    integration.dt = usual_dt(system);
  }
  return integration;
}

/// Returns the first step.
std::uint64_t admit_start(const System& system, Integration integration, const State& start) {
  io::validate(parameters_of(integration));
  check_state(system, start);
  return start.step;
}

}  // namespace

double usual_dt(const System& system) {
  const std::vector<bool> is_hydrogen = hydrogens(system);
  std::vector<bool> is_held(is_hydrogen.size());
  for (const Constraint& link : system.constraints) {
    is_held[link.atoms[0]] = is_held[link.atoms[1]] = true;
  }
  const auto is_free = [&](int atom) { return is_hydrogen[atom] && !is_held[atom]; };
  const bool has_fast_bond = std::ranges::any_of(
      system.bonds, [&](const Bond& bond) { return std::ranges::any_of(bond.atoms, is_free); });
  return system.constraints.empty() || has_fast_bond ? 0.001 : 0.002;
}

Evaluation evaluate(const comm::Context& context, const System& system,
                    std::span<const double> positions, Precision precision) {
  const ForceField field(context, system, precision, ForceRange::clashes);
  check_vectors(system, positions, "positions");
  exec::Device& device = context.device();
  const exec::Buffer<double> x(device, positions);
  const exec::Buffer<double> forces(device, positions.size());
  Timekeeper time(device, 0);
  field.add_forces({x.data()}, time.clock(), true);
  launch(device, StoreForces{field.atoms(), field.source(time.clock()), {forces.data()}});
  const Energy energy = potential_of(field.take_energies());
  if (const std::optional<Fault> fault = time.take_fault();
      fault || !std::isfinite(energy.total())) {
    refuse_clash(fault);
  }
  return {energy, forces.download()};
}

class Dynamics::Engine {
 public:
  Engine(const comm::Context& context, const System& system, const Integration& integration,
         const State& start)
      : context_(&context),
        device_(&context.device()),
        integration_(with_usual_dt(integration, system)),
        remove_motion_every_(system.remove_motion_every),
        field_(context, system, integration.precision, ForceRange::motion),
        freedom_(degrees_of_freedom(system)),
        first_step_(admit_start(system, integration, start)),
        first_time_(start.time),
        step_(start.step),
        time_(*device_, start.step),
        clusters_(*device_, clusters_of(system)),
        mass_shares_(*device_, mass_shares(system)),
        positions_(*device_, start.positions),
        velocities_(*device_, positions_.size()),
        noise_(*device_, positions_.size()),
        drift_(*device_, 3),
        drift_sum_(context, {.items = 1,
                             .components = 3,
                             .resolution = 0x1p-56,
                             .limit = 0x1p32,
                             .terms = 1U << 17}) {
    each_cluster(Settle{{positions_.data()}, time_.clock()});
    if (const std::optional<Fault> fault = time_.take_fault()) {
      throw InputError("in the starting positions, " + fault->text);
    }
    if (start.velocities.empty()) {
      launch(*device_, DrawNoise{field_.atoms(),
                                 {*integration.seed, "md.velocities"},
                                 {velocities_.data()},
                                 time_.clock()});
      each_cluster(Thermalise{kBoltzmann * integration.temperature, {velocities_.data()}});
    } else {
      velocities_.upload(start.velocities);
    }
  }

  void advance(std::uint64_t steps) {
    if (steps > kMaxSteps - step_) {
      throw InputError(fmt::format("{} more steps would pass the limit of {}", steps, kMaxSteps));
    }
    const exec::TraceRange range("md.advance");
    std::uint64_t left = steps;
    if (left > kGraphSteps && !graph_) {
      queue_steps(1);  // NCCL connects at its first sum, which it can't do within a graph.
      --left;
      graph_ = record();
    }
    for (; graph_ && left >= kGraphSteps; left -= kGraphSteps) {
      graph_();
    }
    queue_steps(static_cast<int>(left));
    step_ += steps;
    check("in", 1);
  }

  Sample sample() {
    const double ahead = integration_.integrator == Integrator::verlet ? integration_.dt / 2 : 0;
    field_.add_forces({positions_.data()}, time_.clock(), true);
    each_cluster(AddKinetic{ahead,
                            field_.source(time_.clock()),
                            {velocities_.data()},
                            field_.shard(),
                            field_.energies()});
    const std::vector<double> terms = field_.take_energies();
    check("after", 0);
    return {potential_of(terms), terms[kKinetic],
            freedom_ > 0 ? 2 * terms[kKinetic] / (freedom_ * kBoltzmann)
                         : std::numeric_limits<double>::quiet_NaN()};
  }

  [[nodiscard]] State state() const {
    return {positions_.download(), velocities_.download(),
            first_time_ + static_cast<double>(step_ - first_step_) * integration_.dt, step_};
  }

 private:
  template <class Action>
  void each_cluster(const Action& action) const {
    launch(*device_, EachCluster<Action>{list_of(clusters_), {positions_.data()}, action});
  }

  void queue_steps(int steps) const {
    const bool is_thermal = integration_.integrator == Integrator::langevin;
    const double decay = integration_.friction * integration_.dt;
    const double shake = std::sqrt(-kBoltzmann * integration_.temperature * std::expm1(-2 * decay));
    const random::Stream stream(integration_.seed, "md.langevin");
    const Vectors x{positions_.data()};
    const Vectors v{velocities_.data()};
    const Vectors noise{noise_.data()};
    const Vectors drift{drift_.data()};
    for (int offset = 0; offset < steps; ++offset) {
      const Clock clock = time_.clock(offset);
      field_.add_forces(x, clock, false,
                        {.sum_drift = {remove_motion_every_ > 0 ? field_.atoms() : 0,
                                       mass_shares_.data(), v, drift_sum_.partials()},
                         .take_drift = {remove_motion_every_, drift_sum_.partials(), drift, clock},
                         .noise = {is_thermal ? field_.atoms() : 0, stream, noise, clock}});
      each_cluster(Step{integration_.dt, is_thermal, std::exp(-decay), shake, field_.source(clock),
                        drift, noise, x, v});
    }
    if (steps > 0) {
      launch(*device_, Tick{time_.clock().base, steps});
    }
  }

  /// Sums that pass through the host can't be part of a graph.
  [[nodiscard]] std::function<void()> record() const {
    std::function<void()> work = [this] { queue_steps(kGraphSteps); };
    return exec::on_backend(
        *device_, [&] { return work; },
        [&] { return context_->queues_sums() ? exec::record_graph(*device_, work) : work; });
  }

  /// Steps are counted from 1 in messages.
  void check(std::string_view when, std::uint64_t further) {
    const std::optional<Fault> fault = time_.take_fault();
    context_->ranks().together([&] {
      if (fault) {
        throw Error(
            fmt::format("{} step {}, {}; minimise the structure first, or take a shorter time step",
                        when, fault->step + further, fault->text));
      }
    });
  }

  const comm::Context* context_;
  exec::Device* device_;
  Integration integration_;
  std::uint64_t remove_motion_every_;
  ForceField field_;
  int freedom_;
  std::uint64_t first_step_;
  double first_time_;
  std::uint64_t step_;
  Timekeeper time_;
  exec::Buffer<Cluster> clusters_;
  exec::Buffer<double> mass_shares_;
  exec::Buffer<double> positions_;
  exec::Buffer<double> velocities_;
  exec::Buffer<double> noise_;
  exec::Buffer<double> drift_;
  reduce::Accumulator drift_sum_;
  std::function<void()> graph_;
};

Dynamics::Dynamics(const comm::Context& context, const System& system,
                   const Integration& integration, const State& start)
    : engine_(std::make_unique<Engine>(context, system, integration, start)) {}
Dynamics::Dynamics(Dynamics&&) noexcept = default;
Dynamics& Dynamics::operator=(Dynamics&&) noexcept = default;
Dynamics::~Dynamics() = default;

void Dynamics::advance(std::uint64_t steps) { engine_->advance(steps); }
Sample Dynamics::sample() { return engine_->sample(); }
State Dynamics::state() const { return engine_->state(); }

}  // namespace lockstep::md
