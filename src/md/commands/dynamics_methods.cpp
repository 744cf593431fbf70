/// The methods and properties of dynamics that their user steers.
#include <algorithm>

#include "io/reporting/methods.hpp"
#include "md/commands/commands.hpp"
#include "md/commands/common.hpp"
#include "md/formats/arrays.hpp"
#include "md/run/steered_dynamics.hpp"
#include "md/system/checks.hpp"

namespace lockstep::md {
namespace {

using Steering = io::Methods<SteeredDynamics>;

/// Dynamics take the options of a run that decide its steps.
io::Parameters dynamics_parameters(RunSettings& settings) {
  io::Parameters parameters = parameters_of(settings);
  std::erase_if(parameters, [](const io::Parameter& one) {
    return one.role != io::Role::physics && one.name != "reference" && one.name != "topology";
  });
  return parameters;
}

struct StepOptions {
  std::uint64_t steps = 1;
};

io::Parameters temperature_parameter(Integration& integration) {
  io::Parameters parameters = parameters_of(integration);
  std::erase_if(parameters, [](const io::Parameter& one) { return one.name != "temperature"; });
  parameters.front().help = "The temperature of the thermostat, in K";
  return parameters;
}

io::Report describe_sample(SteeredDynamics& dynamics) {
  const Sample sample = dynamics.sample();
  io::Report report = describe_energy(dynamics.system(), sample.potential, sample.box);
  report.add("potential", sample.potential.total());
  report.add_rounded("kinetic", "kinetic", sample.kinetic, "{:.6f} kJ/mol");
  report.add_rounded("temperature", "temperature", sample.temperature, "{:.2f} K");
  return report;
}

std::vector<io::Command> methods(const Steering& steering) {
  using Steered = SteeredDynamics&;
  return {steering.method<StepOptions>(
              {.name = "step",
               .help = "Take time steps",
               .parameters = [](StepOptions& options) -> io::Parameters {
                 return {{"steps", "The number of steps to take",
                          io::whole(options.steps, {0, kMaxSteps})}};
               }},
              [](Steered dynamics, const StepOptions& options, const io::Observer& observer) {
                dynamics.step(options.steps, observer);
              }),
          steering.method<std::monostate>(
              {.name = "energy", .help = "Measure the energies and the temperature"},
              [](Steered dynamics, std::monostate /*none*/, const io::Observer& /*observer*/) {
                return describe_sample(dynamics);
              }),
          steering.setter("positions", "The new positions, in nm", kVectorsKind,
                          &SteeredDynamics::set_positions),
          steering.setter("velocities", "The new velocities, in nm/ps", kVectorsKind,
                          &SteeredDynamics::set_velocities),
          steering.method<Integration>(
              {.name = "set_temperature",
               .help = "Change the thermostat's temperature",
               .parameters = temperature_parameter},
              [](Steered dynamics, const Integration& asked, const io::Observer& /*observer*/) {
                dynamics.set_temperature(asked.temperature);
              }),
          steering.saver("Write a State XML, from which a run can go on", &SteeredDynamics::save)};
}

io::Data device_arrays(const SteeredDynamics& steered) {
  const std::shared_ptr<const Dynamics> dynamics = steered.on_device();
  const auto view = [&](std::span<const double> values) {
    return io::Tensor{.shape = {values.size() / 3, 3},
                      .values = values.data(),
                      .is_on_gpu = steered.device().backend() == exec::Backend::cuda,
                      .owner = dynamics};
  };
  return {"device arrays",
          {{"positions", view(dynamics->positions_on_device())},
           {"velocities", view(dynamics->velocities_on_device())}}};
}

std::vector<io::Property> properties(const Steering& steering) {
  using Steered = const SteeredDynamics&;
  const auto vectors = [](std::vector<double> values) {
    return io::Data::of(rows_of_three(std::move(values)));
  };
  return {
      steering.property({"steps", "The number of steps so far, with the first state's", "INTEGER"},
                        [](Steered dynamics) { return io::Json(dynamics.steps()); }),
      steering.property({"time", "The time, in ps", "NUMBER"},
                        [](Steered dynamics) { return io::Json(dynamics.time()); }),
      steering.property({"temperature", "The temperature of the thermostat, in K", "NUMBER"},
                        [](Steered dynamics) { return io::Json(dynamics.temperature()); }),
      steering.property({"positions", "A copy of the positions, in nm", kVectorsKind},
                        [=](Steered dynamics) { return vectors(dynamics.state().positions); }),
      steering.property({"velocities", "A copy of the velocities, in nm/ps", kVectorsKind},
                        [=](Steered dynamics) { return vectors(dynamics.state().velocities); }),
      steering.property(
          {"box", "The box's vectors as rows, in nm, or zeros for no box", kVectorsKind},
          [=](Steered dynamics) { return vectors(components_of(dynamics.state().box)); }),
      steering.property({.name = "forces",
                         .help = "The forces at the current positions, in kJ/mol/nm",
                         .type = kVectorsKind,
                         .is_collective = true},
                        [=](Steered dynamics) { return vectors(dynamics.forces()); }),
      steering.property({"coordinates", "The state, from which a run can go on", kCoordinatesKind},
                        [](Steered dynamics) { return data_of(dynamics.state()); }),
      steering.property(
          {"on_device", "The integrator's own positions and velocities, which each step changes",
           "device arrays"},
          device_arrays),
      steering.property(
          {"digest", "The digest that a run of as many steps would have", "TEXT"},
          [](Steered dynamics) { return io::Json(digest_of(dynamics.state()).hex()); })};
}

}  // namespace

io::Steered steered_dynamics() {
  const Steering steering;
  return {.start = steering.start<RunSettings>(
              {.name = "md Dynamics",
               .help = "Dynamics that stay on the device, to be stepped and changed",
               .parameters = dynamics_parameters,
               .arguments =
                   [](RunSettings& settings) { return input_arguments(settings.job.inputs); }}),
          .methods = [steering] { return methods(steering); },
          .properties = properties(steering)};
}

}  // namespace lockstep::md
