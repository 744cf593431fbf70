/// Declares the parameters of runs, flows, loops and files: their names, help texts and ranges.
#include <utility>

#include "gauge/formats/arrays.hpp"
#include "gauge/run/theory_parameters.hpp"
#include "lockstep/gauge/ensemble.hpp"
#include "lockstep/gauge/run.hpp"
#include "lockstep/io/replica_set.hpp"

namespace lockstep::gauge {
namespace {

constexpr const char* kFlowHeading = "Gradient flow";
constexpr const char* kLoopHeading = "Wilson loops";

/// Gives a measurement's parameters their prefix, their roles and their heading.
io::Parameters measurement_parameters(const std::string& heading, const std::string& prefix,
                                      io::Parameters parameters) {
  for (io::Parameter& parameter : parameters) {
    // These only affect the analysis of stored measurements, so a resumed run may change them.
    const bool is_free =
        io::Names{"reference", "margin", "c", "plateau-from", "fit-from"}.contains(parameter.name);
    parameter.role = is_free ? io::Role::control : io::Role::physics;
    parameter.name.insert(0, prefix);
  }
  return io::in_group(heading, std::move(parameters));
}

/// The parameters of a measurement within a run, after its interval `every`. They don't affect the
/// Markov chain, so the run may change them until it has measured with them.
io::Parameters within_run(io::Parameter every, io::Parameters own) {
  every.group = own.front().group;
  own.insert(own.begin(), std::move(every));
  for (io::Parameter& parameter : own) {
    parameter.role = io::Role::control;
  }
  return own;
}

io::Parameters algorithm_parameters(RunSettings& settings) {
  using enum io::Role;
  HmcSettings& hmc = settings.hmc;
  return io::in_group(
      "Update algorithm",
      {{"precision",
        "The precision of links and momenta; energies and measurements are always in double",
        io::tracked(settings.precision, bind(settings.precision.storage())), physics},
       {"update",
        "The algorithm; auto takes the heatbath where it applies, unless an option of hybrid Monte "
        "Carlo (HMC) is given",
        io::choice(
            settings.update,
            {{"auto", Update::automatic}, {"heatbath", Update::heatbath}, {"hmc", Update::hmc}}),
        physics},
       {.name = "overrelax",
        .help = "The number of overrelaxation sweeps after each heatbath sweep",
        .binding = io::whole(settings.overrelax, {0, 1000}),
        .role = physics,
        .implied = "4"},
       {"integrator",
        "HMC's integrator: leapfrog, or Omelyan's scheme of second or fourth order; quarks on up "
        "to 8^4 sites take omelyan2 by default",
        io::choice(hmc.integrator, {{"leapfrog", Integrator::leapfrog},
                                    {"omelyan2", Integrator::omelyan2},
                                    {"omelyan4", Integrator::omelyan4},
                                    {"omf2", Integrator::omelyan2},
                                    {"omf4", Integrator::omelyan4}}),
        physics},
       {"length", "The length of an HMC trajectory, in molecular-dynamics time",
        io::real(hmc.length, {1e-6, 100}), physics},
       {"steps",
        "The integrator's steps in a trajectory; 0 chooses and tunes them for about 90% "
        "acceptance, or 85% with quarks",
        io::whole(hmc.steps, {0, kMaxSteps}), physics},
       {"warm-up", "Skip HMC's Metropolis test until the chain is near equilibrium",
        io::choice(settings.warm_up,
                   {{"auto", true}, {"off", false}, {"true", true}, {"false", false}}),
        physics}});
}

io::Parameters chain_parameters(RunSettings& settings) {
  using enum io::Role;
  io::Binding start =
      io::holding(kConfigurationKind, io::text(settings.start, "cold, hot, or a file"));
  start.type = "cold|hot|FILE";
  return io::in_group("Markov chain",
                      {io::seed_parameter(settings.hmc.seed),
                       {"start",
                        "The first links: unit matrices (cold), random ones (hot), or a stored "
                        "configuration, whose physics the run takes unless told otherwise",
                        start, physics},
                       {"updates", "The total number of updates, including the discarded ones",
                        io::whole(settings.updates, {0, kMaxUpdates}), control},
                       {"discard",
                        "The number of thermalisation updates to leave out of the averages; auto "
                        "finds it from the time series",
                        io::whole(settings.discard, {0, kMaxUpdates}), control}});
}

io::Parameters kept_file_parameters(RunSettings& settings) {
  using enum io::Role;
  return io::in_group("Output",
                      {{"save-every",
                        "The number of updates between kept configurations, which are named "
                        "RUN.000010.h5 and so on; 0 keeps none",
                        io::whole(settings.save_every, {0, kMaxUpdates}), control},
                       {"save-format", "The file format of kept configurations",
                        io::choice(settings.save_format, {{"hdf5", SaveFormat::hdf5},
                                                          {"nersc", SaveFormat::nersc},
                                                          {"ildg", SaveFormat::ildg},
                                                          {"openqcd", SaveFormat::openqcd},
                                                          {"milc", SaveFormat::milc}}),
                        control}});
}

}  // namespace

io::Parameter grid_parameter(comm::Split& split) {
  return {
      .name = "grid",
      .help =
          "The number of ranks along each axis of the lattice; auto minimises each rank's surface",
      .binding = io::extents_or_auto(split.grid),
      .group = "Devices and ranks"};
}

io::Binding bind(Precision& precision) {
  using enum Precision;
  return io::choice(precision, {{"double", fp64},
                                {"single", fp32},
                                {"fp64", fp64},
                                {"fp32", fp32},
                                {"f64", fp64},
                                {"f32", fp32},
                                {"64", fp64},
                                {"32", fp32},
                                {"float", fp32}});
}

io::Parameters parameters_of(FlowSettings& settings, const std::string& prefix) {
  // Rounding would keep a step from ever meeting a smaller tolerance.
  constexpr double kMinTolerance = 1e-12;
  io::Binding tolerance = io::real(settings.tolerance, {0, 1});
  tolerance.expected = "0, or a number from 1e-12 to 1";
  tolerance.read = [&settings](std::string_view text) {
    return io::real(settings.tolerance, {0, 0}).read(text) ||
           io::real(settings.tolerance, {kMinTolerance, 1}).read(text);
  };
  return measurement_parameters(
      kFlowHeading, prefix,
      {{"kernel", "The action that drives the flow",
        io::choice(settings.kernel, {{"wilson", FlowKernel::wilson},
                                     {"symanzik", FlowKernel::symanzik},
                                     {"zeuthen", FlowKernel::zeuthen}})},
       {"step",
        "The Runge-Kutta step in t/a^2, which is subdivided if it would be unstable; with a "
        "tolerance, the first step",
        io::real(settings.step, {1e-6, 1})},
       {"tolerance",
        "The largest error that an adaptive step may make in a link, such as 1e-5; 0 keeps the "
        "step fixed",
        tolerance},
       {"interval",
        "The flow time between measurements, in t/a^2; auto is the step, or 0.1 with a tolerance",
        io::real(settings.interval, {1e-6, 1e4})},
       {"until",
        "The flow time at which the flow ends, in t/a^2; auto is 1.5 times the later of t0 and "
        "w0^2, or L^2 / 32 in a box with a flow coupling",
        io::real(settings.until, {0, 1e4})},
       {"reference",
        "The value of t^2 E that defines t0, and of t d/dt (t^2 E) that defines w0; beyond SU(3) "
        "the default grows as (N^2 - 1) / N",
        io::real(settings.reference, {1e-6, 1e3})},
       {"margin",
        "The number of time slices at each end that t0 and w0 leave out; auto is a quarter of a "
        "lattice with ends, and none of a periodic one",
        io::whole(settings.margin, {0, exec::kMaxExtent})},
       {"c",
        "The smoothing radius sqrt(8 t) of the finite-volume coupling, as a fraction of the box's "
        "side L",
        io::real(settings.c, {0.01, 0.5})}});
}

io::Parameters parameters_of(LoopSettings& settings, const std::string& prefix) {
  constexpr std::uint64_t kMaxLoopSide = 256;
  return measurement_parameters(
      kLoopHeading, prefix,
      {{"r-max",
        "The longest side R of the R x T loops, in sites; auto is half the lattice, up to 8",
        io::whole(settings.r_max, {1, kMaxLoopSide})},
       {"t-max", "The longest side T, in sites; auto is half the lattice, up to 8",
        io::whole(settings.t_max, {1, kMaxLoopSide})},
       {"planes", "The planes that the loops lie in; temporal has R in space and T in time",
        io::choice(settings.planes, {{"all", LoopPlanes::all},
                                     {"temporal", LoopPlanes::temporal},
                                     {"spatial", LoopPlanes::spatial}})},
       {"stout-steps", "The number of stout smearing steps before the loops are measured",
        io::whole(settings.stout_steps, {0, 10'000})},
       {"stout-rho", "The weight rho of each staple in a stout smearing step",
        io::real(settings.stout_rho, {0, 1})},
       {"stout-in-space", "Smear only the spatial links, with spatial staples",
        io::on_off(settings.stout_in_space)},
       {"potential",
        "Also measure the static potential, on and off the axes, and fit r0 and the string tension",
        io::on_off(settings.potential),
        {},
        0,
        "false"},
       {"potential-steps",
        "The further steps of spatial stout smearing for the potential; auto is L^2 / 5, from 4 to "
        "100, or none after --stout-in-space",
        io::whole(settings.potential_steps, {0, 10'000}),
        {},
        0,
        "auto"},
       {"plateau-from",
        "The first T in the plateau of each effective potential; auto finds where they level off",
        io::whole(settings.plateau_from, {1, kMaxLoopSide})},
       {"fit-from",
        "The shortest distance in the Cornell fit, in sites; auto is 2 if that leaves enough "
        "distances",
        io::real(settings.fit_from, {1, kMaxLoopSide})},
       {"multilevel",
        "The number of updates of the slabs by which the multilevel method measures Polyakov-loop "
        "correlators; 0 measures none",
        io::whole(settings.multilevel, {0, 1'000'000}),
        {},
        0,
        "0"},
       {"slab",
        "The thickness of the multilevel method's slabs, in time slices; auto is 4 where two or "
        "more of those fit, and otherwise 2",
        io::whole(settings.slab, {1, exec::kMaxExtent}),
        {},
        0,
        "auto"}});
}

io::Parameters parameters_of(RunSettings& settings) {
  io::Parameters chain =
      io::joined(io::joined(theory_parameters(settings.theory), parameters_of(settings.quarks)),
                 algorithm_parameters(settings), chain_parameters(settings));
  io::Parameters measurements = io::joined(
      within_run({"flow-every", "The number of updates between gradient flows; 0 measures none",
                  io::whole(settings.flow_every, {0, kMaxUpdates})},
                 parameters_of(settings.flow, "flow-")),
      within_run({"loops-every",
                  "The number of updates between measurements of Wilson loops; 0 measures none",
                  io::whole(settings.loops_every, {0, kMaxUpdates})},
                 parameters_of(settings.loops, "loops-")),
      io::in_group(kFlowHeading,
                   {{"flow-slices", "Also report the energy and charge of each time slice",
                     io::on_off(settings.flow_slices)}}));
  chain.push_back(io::replica_index_parameter(settings.replica_index));
  return io::joined(io::joined(std::move(chain), kept_file_parameters(settings),
                               {grid_parameter(settings.split)}),
                    std::move(measurements), io::parameters_of(settings.checkpoints, "updates"));
}

io::Parameters parameters_of(EnsembleSettings& settings) {
  io::Parameters action;
  if (settings.loops) {
    action.push_back({"beta",
                      "The files' beta, for the multilevel method; auto takes what they state",
                      io::real(settings.beta, {0, kMaxBeta}), io::Role::physics, 0, "auto"});
  }
  if (settings.flow || settings.loops) {
    action.push_back({"c0",
                      "The c0 of the files' action, or its name, for the flow coupling and the "
                      "multilevel method; auto takes what they state, or else Wilson's",
                      bind_c0(settings.c0), io::Role::control});
  }
  return io::joined(
      io::joined(settings.flow ? parameters_of(*settings.flow) : io::Parameters(),
                 settings.loops ? parameters_of(*settings.loops) : io::Parameters(),
                 settings.correlators ? parameters_of(*settings.correlators) : io::Parameters()),
      io::in_group("Input",
                   {{"discard",
                     "The number of each stream's leading files to leave out of the averages; auto "
                     "leaves out "
                     "those that their run discarded, or over which the measurements still drift",
                     io::whole(settings.discard, {0, kMaxUpdates}), io::Role::control}}),
      io::in_group("Input", std::move(action)));
}

}  // namespace lockstep::gauge
