#include "lockstep/gauge/ensemble.hpp"
#include "lockstep/gauge/run.hpp"

namespace lockstep::gauge {
namespace {

/// The history is held whole on every rank, at up to 40 bytes an update.
constexpr std::uint64_t kMaxUpdates = 100'000'000;

io::Words<Group> group_words() {
  return {{"u1", Group::u1},   {"su2", Group::su2},   {"su3", Group::su3},
          {"u(1)", Group::u1}, {"su(2)", Group::su2}, {"su(3)", Group::su3}};
}

io::Parameters prefixed(io::Parameters parameters, const std::string& prefix) {
  for (io::Parameter& parameter : parameters) {
    // These two only bear on how the stored measurements are read.
    const bool is_free = parameter.name == "reference" || parameter.name == "margin";
    parameter.role = is_free ? io::Role::control : io::Role::physics;
    parameter.name.insert(0, prefix);
  }
  return parameters;
}

/// A run may change these until it has measured with them.
void add_measurement(io::Parameters& parameters, io::Parameter every, io::Parameters own) {
  own.insert(own.begin(), std::move(every));
  for (io::Parameter& parameter : own) {
    parameter.role = io::Role::control;
    parameters.push_back(std::move(parameter));
  }
}

}  // namespace

io::Parameter grid_parameter(comm::Split& split) {
  return {"grid", "Ranks along each axis, as in the size; auto minimises each rank's surface",
          io::extents_or_auto(split.grid)};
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

io::Parameters parameters_of(FileHints& hints) {
  const auto read_size = [&hints](std::string_view text) {
    comm::Coords size{};
    const bool is_valid = io::extents_or_auto(size).read(text);
    if (is_valid) {
      hints.size = size != comm::Coords{} ? std::optional(size) : std::nullopt;
    }
    return is_valid;
  };
  const auto size_text = [&hints] {
    comm::Coords size = hints.size.value_or(comm::Coords{});
    return io::extents_or_auto(size).value();
  };
  return {{"size",
           "For a bare LIME file, which doesn't state it",
           {"positive whole numbers X,Y,Z,T, or auto", read_size, size_text}},
          {"group", "What the file must hold; a bare LIME file's length tells it",
           io::choice_or_auto(hints.group, group_words())}};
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
  return prefixed(
      {{"kernel", "The action that drives the flow",
        io::choice(settings.kernel, {{"wilson", FlowKernel::wilson},
                                     {"symanzik", FlowKernel::symanzik},
                                     {"zeuthen", FlowKernel::zeuthen}})},
       {"step",
        "The Runge-Kutta step in t/a^2, subdivided if it would be unstable; with a tolerance, the "
        "first one",
        io::real(settings.step, {1e-6, 1})},
       {"tolerance",
        "The error that an adaptive step may make in a link, such as 1e-5; 0 fixes the step",
        tolerance},
       {"interval", "Flow time between measurements; auto is the step, or 0.1 with a tolerance",
        io::real(settings.interval, {1e-6, 1e4})},
       {"until", "Where the flow ends, in t/a^2; auto is half as far again as t0 and w0^2",
        io::real(settings.until, {0, 1e4})},
       {"reference", "The value of t^2 E that defines t0, and of t d/dt (t^2 E) that defines w0",
        io::real(settings.reference, {1e-6, 1e3})},
       {"margin",
        "Time slices at each end that t0 and w0 leave out; auto is a quarter of an open lattice",
        io::whole(settings.margin, {0, exec::kMaxExtent})}},
      prefix);
}

io::Parameters parameters_of(LoopSettings& settings, const std::string& prefix) {
  constexpr std::uint64_t kLongestSide = 256;
  return prefixed({{"r-max", "The loops' longest side R; auto is half the lattice, up to 8",
                    io::whole(settings.r_max, {1, kLongestSide})},
                   {"t-max", "The same for side T", io::whole(settings.t_max, {1, kLongestSide})},
                   {"planes", "Where the loops lie; temporal has R in space and T in time",
                    io::choice(settings.planes, {{"all", LoopPlanes::all},
                                                 {"temporal", LoopPlanes::temporal},
                                                 {"spatial", LoopPlanes::spatial}})},
                   {"stout-steps", "Steps of stout smearing before the loops are measured",
                    io::whole(settings.stout_steps, {0, 10'000})},
                   {"stout-rho", "The weight of each staple in such a step",
                    io::real(settings.stout_rho, {0, 1})},
                   {"stout-in-space", "Smear only the spatial links, with spatial staples",
                    io::on_off(settings.stout_in_space)}},
                  prefix);
}

io::Parameters parameters_of(RunSettings& settings) {
  using enum io::Role;
  TheorySettings& theory = settings.theory;
  HmcSettings& hmc = settings.hmc;
  io::Parameters parameters{
      {"group", "The gauge group; a start file sets it", io::choice(theory.group, group_words()),
       physics},
      {"size", "The extents in sites, of four, three or two dimensions; a start file sets them",
       io::tracked(theory.size, io::extents(theory.size.storage(), theory.geometry.dimensions)),
       physics},
      {.name = "boundary",
       .help = "In time; a start file sets it",
       .binding = io::choice(theory.geometry.boundary,
                             {{"periodic", Boundary::periodic}, {"open", Boundary::open}}),
       .role = physics,
       .implied = "periodic"},
      {"beta", "The coupling: 2 N / g0^2, or 1 / e^2 for U(1); a start file may state it",
       io::real(theory.beta, {0, 1e6}), physics},
      {"c0", "The weight of plaquettes; rectangles get (1 - c0) / 8",
       io::real(theory.c0, {-1e3, 1e3},
                {{"wilson", kWilson},
                 {"symanzik", kSymanzik},
                 {"luscher-weisz", kSymanzik},
                 {"iwasaki", kIwasaki},
                 {"dbw2", kDbw2}}),
       physics},
      {"precision", "Of links and momenta; energies are always double",
       io::tracked(settings.precision, bind(settings.precision.storage())), physics},
      {"update",
       "The algorithm; auto takes the heatbath where it applies, unless HMC's options are given",
       io::choice(
           settings.update,
           {{"auto", Update::automatic}, {"heatbath", Update::heatbath}, {"hmc", Update::hmc}}),
       physics},
      {.name = "overrelax",
       .help = "Overrelaxation sweeps after each heatbath sweep",
       .binding = io::whole(settings.overrelax, {0, 1000}),
       .role = physics,
       .implied = "4"},
      {"integrator", "Leapfrog, or Omelyan's scheme of second or fourth order",
       io::choice(hmc.integrator, {{"leapfrog", Integrator::leapfrog},
                                   {"omelyan2", Integrator::omelyan2},
                                   {"omelyan4", Integrator::omelyan4},
                                   {"omf2", Integrator::omelyan2},
                                   {"omf4", Integrator::omelyan4}}),
       physics},
      {"length", "A trajectory's length, in molecular-dynamics time",
       io::real(hmc.length, {1e-6, 100}), physics},
      {"steps", "Integrator steps in a trajectory; 0 picks and tunes them for about 90% acceptance",
       io::whole(hmc.steps, {0, kMaxSteps}), physics},
      {"warm-up", "Skip the Metropolis test until the start is near equilibrium",
       io::choice(settings.warm_up,
                  {{"auto", true}, {"off", false}, {"true", true}, {"false", false}}),
       physics},
      io::seed_parameter(hmc.seed),
      {"start",
       "Unit links, random links, or a configuration, whose physics the run takes unless told "
       "otherwise",
       io::text(settings.start, "cold, hot, or a file"), physics},
      {"updates", "Updates in all, the discarded ones included",
       io::whole(settings.updates, {0, kMaxUpdates}), control},
      {"discard", "Leading updates to leave out of the averages; auto finds them from the series",
       io::whole(settings.discard, {0, kMaxUpdates}), control},
      {"save-every", "Updates between kept configurations, RUN.000010.h5 and so on; 0 keeps none",
       io::whole(settings.save_every, {0, kMaxUpdates}), control},
      {"save-format", "The format of kept configurations",
       io::choice(settings.save_format, {{"hdf5", SaveFormat::hdf5},
                                         {"nersc", SaveFormat::nersc},
                                         {"ildg", SaveFormat::ildg},
                                         {"openqcd", SaveFormat::openqcd}}),
       control},
      grid_parameter(settings.split)};
  add_measurement(parameters,
                  {"flow-every", "Updates between gradient flows; 0 for none",
                   io::whole(settings.flow_every, {0, kMaxUpdates})},
                  parameters_of(settings.flow, "flow-"));
  add_measurement(parameters,
                  {"loops-every", "Updates between measurements of Wilson loops; 0 for none",
                   io::whole(settings.loops_every, {0, kMaxUpdates})},
                  parameters_of(settings.loops, "loops-"));
  parameters.push_back(
      {"flow-slices", "Report the flow's time slices too", io::on_off(settings.flow_slices)});
  return io::joined(std::move(parameters), io::parameters_of(settings.checkpoints, "updates"));
}

io::Parameters parameters_of(EnsembleSettings& settings) {
  return io::joined(settings.flow ? parameters_of(*settings.flow) : io::Parameters(),
                    settings.loops ? parameters_of(*settings.loops) : io::Parameters(),
                    {{"discard",
                      "Leading files to leave out of the averages; auto leaves out those that "
                      "their run discarded, or that still drift",
                      io::whole(settings.discard, {0, kMaxUpdates}), io::Role::control}});
}

}  // namespace lockstep::gauge
