/// Queues time steps in batches, so that the host waits for the device only once for each call.
#include "md/integrators/time_stepper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "exec/device/machine.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/trace.hpp"
#include "lockstep/md/run.hpp"
#include "md/integrators/step_kernels.hpp"
#include "md/kernels/launch.hpp"
#include "md/system/checks.hpp"
#include "md/system/overlaps.hpp"
#include "md/system/topology.hpp"

namespace lockstep::md {
namespace {

/// The steps in one CUDA graph. Launching the graph takes the host less time than one step of a
/// small system takes the GPU.
constexpr int kBatchSteps = 20;

/// A barostat's interval is one batch, unless it is much longer than the usual one.
int batch_steps_for(const Barostat& barostat) {
  return barostat.every > 0 && barostat.every <= std::uint64_t{5} * kBatchSteps
             ? static_cast<int>(barostat.every)
             : kBatchSteps;
}

constexpr reduce::AccumulatorShape kComVelocityShape{
    .items = 1, .components = 3, .resolution = 0x1p-56, .limit = 0x1p32, .terms = 1U << 17};

std::vector<double> mass_fractions_of(const System& system) {
  const double total = total_mass(system);
  std::vector<double> fractions(system.atoms.size());
  std::ranges::transform(system.atoms, fractions.begin(),
                         [&](const Atom& atom) { return total > 0 ? atom.mass / total : 0; });
  return fractions;
}

Integration with_default_dt(Integration integration, const System& system) {
  if (!integration.dt.is_given()) {
    validate(system);
    integration.dt = default_dt(system);
  }
  return integration;
}

/// Validates the settings and the starting state, and returns the state's step.
std::uint64_t checked_first_step(const System& system, Integration integration,
                                 const State& start) {
  io::validate(parameters_of(integration));
  check_state(system, start);
  if (system.barostat.every > 0 && integration.integrator != Integrator::langevin) {
    throw InputError(
        "a barostat needs a thermostat, which Verlet lacks; give --pressure none to keep the "
        "volume");
  }
  if (const double from = integration.ramp.from; std::isnan(from) || from < 0 || from > 1e6) {
    throw InputError(fmt::format("a ramp starts at {} K, expected 0 to 1e6", from));
  }
  return start.step;
}

}  // namespace

template <class Action>
void TimeStepper::for_each_cluster(const Action& action) const {
  launch(*device_, ForEachCluster<Action>{device_list(clusters_), {positions_.data()}, action});
}

TimeStepper::TimeStepper(const comm::Context& context, const System& system,
                         const Integration& integration, const State& start,
                         const ForceListMaker& make_list)
    : context_(&context),
      device_(&context.device()),
      integration_(with_default_dt(integration, system)),
      remove_motion_every_(system.remove_motion_every),
      force_field_({&context, &system, integration.precision, ForceRange::dynamics}, make_list),
      degrees_of_freedom_(degrees_of_freedom(system)),
      first_step_(checked_first_step(system, integration, start)),
      first_time_(start.time),
      step_(start.step),
      monitor_(*device_, start.step),
      clusters_(*device_, clusters_of(system)),
      mass_fractions_(*device_, mass_fractions_of(system)),
      positions_(*device_, start.positions),
      velocities_(*device_, positions_.size()),
      noise_(*device_, positions_.size()),
      com_velocity_(*device_, 3),
      com_velocity_sum_(context, kComVelocityShape),
      barostat_(system.barostat.every > 0
                    ? std::make_unique<MonteCarloBarostat>(context, system, *integration.seed)
                    : nullptr),
      batch_steps_(batch_steps_for(system.barostat)) {
  for_each_cluster(ApplyConstraints{{positions_.data()}, monitor_.clock()});
  if (const std::optional<Fault> fault = monitor_.take_fault()) {
    throw InputError("in the starting positions, " + fault->text);
  }
  force_field_.place_sites({positions_.data()});
  if (system.box.exists()) {
    force_field_.set_box(start.box.exists() ? start.box : system.box);
    refuse_overlaps(system);
  }
  if (start.velocities.empty()) {
    launch(*device_, DrawNoise{.atoms = force_field_.atoms(),
                               .stream = {*integration.seed, "md.velocities"},
                               .noise = {velocities_.data()},
                               .clock = monitor_.clock()});
    for_each_cluster(MaxwellBoltzmann{thermal_energy(), {velocities_.data()}});
  } else {
    velocities_.upload(start.velocities);
  }
}

void TimeStepper::advance(std::uint64_t steps) {
  if (steps > kMaxSteps - step_) {
    throw InputError(fmt::format("{} more steps would pass the limit of {}", steps, kMaxSteps));
  }
  const exec::TraceRange range("md.advance");
  const std::uint64_t end = step_ + steps;
  while (step_ < end) {
    const std::uint64_t every = barostat_ ? barostat_->every() : kMaxSteps;
    const std::uint64_t stretch = std::min(end - step_, every - step_ % every);
    queue_stretch(stretch);
    step_ += stretch;
    if (barostat_ && step_ % every == 0) {
      barostat_->attempt(force_field_, {positions_.data()}, monitor_.clock(), step_,
                         thermal_energy());
    }
    check_faults("in", 1);  // Messages count steps from 1.
  }
}

void TimeStepper::queue_stretch(std::uint64_t steps) {
  const auto batch = static_cast<std::uint64_t>(batch_steps_);
  if (steps >= batch && !queue_batch_) {
    queue_steps(1);  // NCCL connects at its first sum of each size, which it can't within a graph.
    --steps;
    queue_batch_ = record_batch();
  }
  for (; queue_batch_ && steps >= batch; steps -= batch) {
    queue_batch_();
    device_->yield();
  }
  queue_steps(static_cast<int>(steps));
}

double TimeStepper::thermal_energy() const {
  return kBoltzmann * temperature_at(integration_.ramp, integration_.temperature, step_);
}

void TimeStepper::refuse_overlaps(const System& system) {
  // In one step, this force moves an atom by a bond's length. Its unit is kJ/mol/nm.
  constexpr double kMaxStableForce = 1e6;
  force_field_.add_forces({positions_.data()}, monitor_.clock(), false);
  launch(*device_,
         StoreForces{
             force_field_.atoms(), force_field_.total_forces(monitor_.clock()), {noise_.data()}});
  monitor_.take_fault();  // The first step meets any fault again.
  const std::vector<double> forces = noise_.download();
  const auto largest = std::ranges::max_element(
      forces, {}, [](double force) { return std::isnan(force) ? HUGE_VAL : std::abs(force); });
  if (!(std::abs(*largest) < kMaxStableForce)) {
    refuse_overlap(system, force_field_.box(), positions_.download(),
                   static_cast<int>((largest - forces.begin()) / 3));
  }
}

Sample TimeStepper::sample() {
  const double ahead = integration_.integrator == Integrator::verlet ? integration_.dt / 2 : 0;
  force_field_.add_forces({positions_.data()}, monitor_.clock(), true);
  for_each_cluster(SumKineticEnergy{.ahead = ahead,
                                    .total_forces = force_field_.total_forces(monitor_.clock()),
                                    .velocities = {velocities_.data()},
                                    .shard = force_field_.shard(),
                                    .energies = force_field_.energies()});
  const std::vector<double> terms = force_field_.take_energies();
  check_faults("after", 0);
  return {.potential = potential_of(terms),
          .kinetic = terms[kKinetic],
          .temperature = degrees_of_freedom_ > 0
                             ? 2 * terms[kKinetic] / (degrees_of_freedom_ * kBoltzmann)
                             : std::numeric_limits<double>::quiet_NaN(),
          .box = force_field_.box()};
}

State TimeStepper::state() const {
  return {.positions = positions_.download(),
          .velocities = velocities_.download(),
          .time = first_time_ + static_cast<double>(step_ - first_step_) * integration_.dt,
          .step = step_,
          .box = force_field_.box()};
}

void TimeStepper::queue_steps(int steps) const {
  const int atoms = force_field_.atoms();
  const bool has_thermostat = integration_.integrator == Integrator::langevin;
  const double gamma_dt = integration_.friction * integration_.dt;
  const double scaled_temperature = integration_.ramp.steps > 0 ? 1 : *integration_.temperature;
  const double noise_scale =
      std::sqrt(-kBoltzmann * scaled_temperature * std::expm1(-2 * gamma_dt));
  const random::Stream stream(integration_.seed, "md.langevin");
  const Vec3Array x{positions_.data()};
  const Vec3Array v{velocities_.data()};
  const Vec3Array noise{noise_.data()};
  const Vec3Array com_velocity{com_velocity_.data()};
  const reduce::Partials& com_sum = com_velocity_sum_.partials();
  for (int offset = 0; offset < steps; ++offset) {
    const StepClock clock = monitor_.clock(offset);
    const FusedWork work{.sum_com_velocity = {remove_motion_every_ > 0 ? atoms : 0,
                                              mass_fractions_.data(), v, com_sum},
                         .take_com_velocity = {remove_motion_every_, com_sum, com_velocity, clock},
                         .noise = {has_thermostat ? atoms : 0, stream, noise, clock}};
    force_field_.add_forces(x, clock, false, work);
    for_each_cluster(LangevinMiddleStep{.dt = integration_.dt,
                                        .has_thermostat = has_thermostat,
                                        .damping = std::exp(-gamma_dt),
                                        .noise_scale = noise_scale,
                                        .ramp = integration_.ramp,
                                        .temperature = integration_.temperature,
                                        .total_forces = force_field_.total_forces(clock),
                                        .com_velocity = com_velocity,
                                        .noise = noise,
                                        .positions = x,
                                        .velocities = v});
    force_field_.place_sites(x);
  }
  if (steps > 0) {
    launch(*device_, AdvanceClock{monitor_.clock().base, steps});
  }
}

std::function<void()> TimeStepper::record_batch() const {
  std::function<void()> batch = [this] { queue_steps(batch_steps_); };
  return exec::with_launcher(*device_, [&](auto launcher) -> std::function<void()> {
    if constexpr (std::is_same_v<decltype(launcher), exec::Cuda>) {
      // Sums that pass through the host can't be part of a graph.
      if (context_->queues_sums()) {
        return exec::record_graph(*launcher.device, batch);
      }
    }
    return batch;
  });
}

void TimeStepper::check_faults(std::string_view when, std::uint64_t step_offset) {
  const std::optional<Fault> fault = monitor_.take_fault();
  context_->ranks().together([&] {
    if (fault) {
      throw Error(
          fmt::format("{} step {}, {}: the run has blown up; minimise the structure first, or take "
                      "a shorter time step",
                      when, fault->step + step_offset, fault->text));
    }
  });
}

}  // namespace lockstep::md
