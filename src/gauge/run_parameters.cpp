#include <limits>

#include "lockstep/gauge/run.hpp"

namespace lockstep::gauge {
namespace {

/// The history is held whole on every rank, at 24 bytes an update.
constexpr std::uint64_t kMostUpdates = 100'000'000;

}  // namespace

io::Parameter grid_parameter(comm::Split& split) {
  return {"grid", "Ranks along x, y, z and t; auto minimises each rank's surface",
          io::extents(split.grid, "auto")};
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

io::Parameters parameters_of(RunSettings& settings) {
  using enum io::Role;
  Theory& theory = settings.theory;
  HmcSettings& hmc = settings.hmc;
  io::Parameters parameters{
      {"group", "The gauge group; a start file sets it",
       io::choice(theory.group, {{"su2", Group::su2},
                                 {"su3", Group::su3},
                                 {"su(2)", Group::su2},
                                 {"su(3)", Group::su3}}),
       physics},
      {"size", "The lattice's extents, in sites; a start file sets them", io::extents(theory.size),
       physics},
      {"beta", "The coupling, 2 N / g0^2", io::real(theory.beta, {0, 1e6}), physics},
      {"c0", "The weight of plaquettes; rectangles get (1 - c0) / 8",
       io::real(theory.c0, {-1e3, 1e3},
                {{"wilson", kWilson},
                 {"symanzik", kSymanzik},
                 {"luscher-weisz", kSymanzik},
                 {"iwasaki", kIwasaki},
                 {"dbw2", kDbw2}}),
       physics},
      {"precision", "Of links and momenta; energies are always double", bind(settings.precision),
       physics},
      {"update", "The algorithm", io::choice(settings.update, {{"hmc", Update::hmc}}), physics},
      {"integrator", "Leapfrog, or Omelyan's scheme of second or fourth order",
       io::choice(hmc.integrator, {{"leapfrog", Integrator::leapfrog},
                                   {"omelyan2", Integrator::omelyan2},
                                   {"omelyan4", Integrator::omelyan4},
                                   {"omf2", Integrator::omelyan2},
                                   {"omf4", Integrator::omelyan4}}),
       physics},
      {"length", "A trajectory's length, in molecular-dynamics time",
       io::real(hmc.length, {1e-6, 100}), physics},
      {"steps", "Integrator steps in a trajectory; 0 picks them for about 90% acceptance",
       io::whole(hmc.steps, {0, kMostSteps}), physics},
      {"warm-up", "Skip the Metropolis test until the start is near equilibrium",
       io::choice(settings.warm_up,
                  {{"auto", true}, {"off", false}, {"true", true}, {"false", false}}),
       physics},
      {"seed", "Selects all random numbers",
       io::whole(hmc.seed, {0, std::numeric_limits<std::uint64_t>::max()}), physics},
      {"start", "Unit links, random links, or a configuration",
       io::text(settings.start, "cold, hot, or a NERSC or run file"), physics},
      {"updates", "Trajectories in all, the discarded ones included",
       io::whole(settings.updates, {0, kMostUpdates}), control},
      {"discard", "Leading trajectories to leave out of the averages",
       io::whole(settings.discard, {0, kMostUpdates}), control},
      {"save-every", "Updates between kept configurations, RUN.000010.h5 and so on; 0 keeps none",
       io::whole(settings.save_every, {0, kMostUpdates}), control},
      {"save-format", "The format of kept configurations",
       io::choice(settings.save_format, {{"hdf5", SaveFormat::hdf5}, {"nersc", SaveFormat::nersc}}),
       control},
      grid_parameter(settings.split)};
  for (io::Parameter& parameter : io::parameters_of(settings.checkpoints)) {
    parameters.push_back(std::move(parameter));
  }
  return parameters;
}

}  // namespace lockstep::gauge
