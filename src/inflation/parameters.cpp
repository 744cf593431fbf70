#include "inflation/limits.hpp"
#include "lockstep/inflation/ensemble.hpp"
#include "lockstep/inflation/passage.hpp"
#include "lockstep/random/stream.hpp"

namespace lockstep::inflation {
namespace {

constexpr io::Role kPhysics = io::Role::physics;

io::Parameters with_sampling(io::Parameters own, Sampling& sampling, const std::string& unit) {
  own.push_back(io::seed_parameter(sampling.seed));
  return io::joined(std::move(own), io::parameters_of(sampling.checkpoints, unit));
}

io::Binding on_off_or_auto(Automatic<bool>& setting) {
  io::Binding binding = io::choice_or_auto<bool>(setting, {{"true", true},
                                                           {"false", false},
                                                           {"yes", true},
                                                           {"no", false},
                                                           {"on", true},
                                                           {"off", false},
                                                           {"1", true},
                                                           {"0", false}});
  binding.is_switch = true;
  return binding;
}

}  // namespace

io::Parameters parameters_of(EnsembleSettings& settings) {
  return with_sampling(
      {{"dt", "The time step", io::real(settings.dt, {1e-9, 1e9}), kPhysics},
       {"steps", "Steps of a history; auto is 256, or up to the last of the times",
        io::whole(settings.steps, {1, kMaxSteps}), kPhysics},
       {"histories", "How many in each ensemble; auto is 100,000",
        io::whole(settings.sampling.count, {1, kMaxHistories}), io::Role::control},
       {"record-every",
        "Steps between records; auto is an eighth of the steps, a quarter with --guided, and 2 "
        "with --guided=false or --r-end",
        io::whole(settings.record_every, {1, kMaxSteps}), kPhysics},
       {"times", "Record at these times alone, each a whole number of steps",
        io::reals(settings.times, {1e-9, 1e20}), kPhysics},
       {"guided",
        "Steer histories toward every recorded time's weight, by importance sampling; "
        "--guided=false steers none. The default steers those times at which plain sampling fails",
        on_off_or_auto(settings.guided), kPhysics},
       {"r-end", "Constrain the histories to end here; auto leaves them free",
        io::real(settings.end, {-1e70, 1e70}), kPhysics},
       {"precision",
        "Of the histories' deviations from their reference path; auto is fp32 where that can hold "
        "them",
        io::choice_or_auto<Precision>(settings.precision, {{"fp32", Precision::fp32},
                                                           {"fp64", Precision::fp64},
                                                           {"single", Precision::fp32},
                                                           {"double", Precision::fp64}}),
        kPhysics}},
      settings.sampling, "histories");
}

io::Parameters parameters_of(QuarticSettings& settings) {
  return io::joined(
      {{"lambda", "The quartic coupling", io::real(settings.lambda, {1e-16, 1}), kPhysics},
       {"r0", "The rescaled Hubble radius at the start", io::real(settings.r0, {1e-6, 1e6}),
        kPhysics},
       {"r-min", "A history has no weight once it is below this; auto is the Planck radius",
        io::real(settings.r_min, {1e-6, 1e6}), kPhysics}},
      parameters_of(settings.ensemble));
}

io::Parameters parameters_of(PassageSettings& settings) {
  return with_sampling(
      {{"runs", "How many in all; auto is 50,000",
        io::whole(settings.sampling.count, {1, kMaxRuns}), io::Role::control},
       {"dt",
        "The step, in e-folds; auto follows the model's time scales, and keeps its bias below the "
        "error",
        io::real(settings.dt, {1e-30, 1e30}), kPhysics},
       {"bins", "Of the histogram, all equally wide", io::whole(settings.bins, {1, kMaxBins}),
        kPhysics},
       {"efolds-min", "The histogram's first edge; auto is where the early tail ends",
        io::real(settings.least, {0, 1e30}), kPhysics},
       {"efolds-max", "Its last edge; auto is where the late tail ends",
        io::real(settings.most, {0, 1e30}), kPhysics},
       {"tail", "The probability to which the tails are followed; auto is 1e-20, or 1e-6 if plain",
        io::real(settings.tail, {1e-100, 0.1}), kPhysics},
       {"plain", "Run without importance sampling", io::on_off(settings.plain), kPhysics},
       {"max-steps", "The cap on a run's steps; auto lies well past the end of the tail",
        io::whole(settings.most_steps, {1, random::kSteps}), kPhysics}},
      settings.sampling, "runs");
}

io::Parameters parameters_of(PassageProblem& problem) {
  using enum PassageModel;
  constexpr io::Range<double> kField{-1e6, 1e6};
  return io::joined(
      {{"model", "The process",
        io::choice(problem.model, {{"flat-well", flat_well},
                                   {"drift-diffusion", drift_diffusion},
                                   {"slow-roll", slow_roll},
                                   {"ultra-slow-roll", ultra_slow_roll},
                                   {"usr", ultra_slow_roll},
                                   {"flat_well", flat_well},
                                   {"drift_diffusion", drift_diffusion},
                                   {"slow_roll", slow_roll},
                                   {"ultra_slow_roll", ultra_slow_roll}}),
        kPhysics},
       {"x0", "flat-well, drift-diffusion: the start, above the end at 0; auto is 1",
        io::real(problem.x0, {1e-9, 1e9}), kPhysics},
       {"mu", "flat-well: dx = (sqrt(2) / mu) dW, reflected at 1; auto is 1",
        io::real(problem.mu, {1e-6, 1e6}), kPhysics},
       {"velocity", "drift-diffusion: the v of dx = -v dN + D dW; auto is 1",
        io::real(problem.velocity, {0, 1e9}), kPhysics},
       {"diffusion", "drift-diffusion: its D; auto is 0.5",
        io::real(problem.diffusion, {1e-9, 1e9}), kPhysics},
       {"v0", "slow-roll, ultra-slow-roll: V = v0 |phi|^power; auto is 0.005 and 1e-8",
        io::real(problem.v0, {1e-30, 1e6}), kPhysics},
       {"power", "That power; auto is 2 and 0", io::real(problem.power, {0, 100}), kPhysics},
       {"potential", "A table of phi and V to use instead, in reduced Planck units",
        io::text(problem.potential, "a file name"), io::Role::control},
       {"phi0", "The field at the start; auto is 6.5 and 5e-6", io::real(problem.phi0, kField),
        kPhysics},
       {"phi-end", "Where inflation ends; auto is power / sqrt(2), where epsilon is 1",
        io::real(problem.phi_end, kField), kPhysics},
       {"phi-uv",
        "The reflecting barrier; auto is the table's end, else twice as far from phi-end as phi0 "
        "is, or phi0 itself on a flat potential",
        io::real(problem.phi_uv, kField), kPhysics},
       {"momentum", "ultra-slow-roll: dphi/dN at the start; auto is -V'/V, or -1e-5 if V is flat",
        io::real(problem.momentum, {-2.4, 2.4}), kPhysics}},
      parameters_of(problem.passage));
}

}  // namespace lockstep::inflation
