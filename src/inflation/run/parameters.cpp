/// The options of the commands: their names, ranges, groups and help texts.
#include "inflation/run/parameters.hpp"

#include "inflation/run/formula_parameters.hpp"
#include "inflation/sampling/limits.hpp"
#include "lockstep/inflation/ensemble.hpp"
#include "lockstep/inflation/spectrum.hpp"
#include "lockstep/random/stream.hpp"

namespace lockstep::inflation {
namespace {

constexpr io::Role kPhysics = io::Role::physics;

io::Binding on_off_or_auto(Automatic<bool>& setting) {
  io::Binding binding = io::choice_or_auto(setting, io::switch_words());
  binding.is_switch = true;
  return binding;
}

io::Parameters history_parameters(EnsembleSettings& settings) {
  return io::in_group(
      "Histories",
      {{"dt",
        "The time step of the Euler-Maruyama scheme, in the model's time; with --potential, the "
        "default suits the duration of inflation",
        io::real(settings.dt, {1e-9, 1e18}), kPhysics},
       {"steps", "The number of steps in a history; auto is 256, or reaches the last of --times",
        io::whole(settings.steps, {1, kMaxSteps}), kPhysics},
       {"record-every",
        "The number of steps between recorded times; auto is an eighth of --steps, a quarter with "
        "--guided, and 2 with --guided=false or --r-end",
        io::whole(settings.record_every, {1, kMaxSteps}), kPhysics},
       {"times", "Record only at these times, each of which must be a whole number of steps",
        io::reals(settings.times, {1e-9, 1e24}), kPhysics},
       {"r-end",
        "Constrain the histories to end at this r, or at this value of a single field; auto leaves "
        "the end free",
        io::real(settings.end, {-1e70, 1e70}), kPhysics},
       {"precision",
        "The precision of the histories' deviations from their reference path; auto is fp32 if its "
        "range can hold them",
        io::choice_or_auto<Precision>(settings.precision, {{"fp32", Precision::fp32},
                                                           {"fp64", Precision::fp64},
                                                           {"single", Precision::fp32},
                                                           {"double", Precision::fp64}}),
        kPhysics}});
}

io::Parameters ensemble_sampling_parameters(EnsembleSettings& settings) {
  return io::in_group(
      "Sampling",
      {{"histories", "The number of histories in each ensemble; auto is 100,000",
        io::whole(settings.sampling.count, {1, kMaxHistories}), io::Role::control},
       {"guided",
        "Use importance sampling at every recorded time, or at none with --guided=false. By "
        "default it is used at the times at which plain sampling fails",
        on_off_or_auto(settings.guided), kPhysics},
       io::seed_parameter(settings.sampling.seed)});
}

io::Parameters passage_sampling_parameters(PassageSettings& settings) {
  return io::in_group(
      "Sampling",
      {{"runs", "The number of runs from the start to the end of inflation; auto is 50,000",
        io::whole(settings.sampling.count, {1, kMaxRuns}), io::Role::control},
       {"dt",
        "The time step, in e-folds; auto follows the model's time scales, and keeps the step's "
        "bias below the statistical error",
        io::real(settings.dt, {1e-30, 1e30}), kPhysics},
       {"max-steps",
        "The cap on the number of steps in a run; auto lies well past the end of the tail",
        io::whole(settings.max_steps, {1, random::kSteps}), kPhysics},
       {"tail",
        "The probability down to which both tails are followed; auto is 1e-20, or 1e-6 with "
        "--plain",
        io::real(settings.tail, {1e-100, 0.1}), kPhysics},
       {"plain", "Run without importance sampling, which is much faster if only the mean is wanted",
        io::on_off(settings.plain), kPhysics},
       io::seed_parameter(settings.sampling.seed)});
}

io::Parameters histogram_parameters(PassageSettings& settings) {
  return io::in_group(
      "Histogram",
      {{"bins", "The number of bins, which are equally wide",
        io::whole(settings.bins, {1, kMaxBins}), kPhysics},
       {"efolds-min", "The first edge, in e-folds; auto is where the early tail ends",
        io::real(settings.efolds_min, {0, 1e30}), kPhysics},
       {"efolds-max", "The last edge, in e-folds; auto is where the late tail ends",
        io::real(settings.efolds_max, {0, 1e30}), kPhysics},
       {"threshold", "The curvature perturbation above which a region collapses to a black hole",
        io::real(settings.threshold, {0, 1e30}), io::Role::control}});
}

io::Parameters diffusion_parameters(PassageProblem& problem) {
  return io::in_group(
      "Flat well and drift-diffusion",
      {{"x0", "The start, above the absorbing barrier at 0; auto is 1",
        io::real(problem.x0, {1e-9, 1e9}), kPhysics},
       {"mu", "The mu of the flat well, dx = (sqrt(2) / mu) dW with reflection at 1; auto is 1",
        io::real(problem.mu, {1e-6, 1e6}), kPhysics},
       {"velocity", "The v of drift-diffusion, dx = -v dN + D dW; auto is 1",
        io::real(problem.velocity, {0, 1e9}), kPhysics},
       {"diffusion", "The D of drift-diffusion; auto is 0.5",
        io::real(problem.diffusion, {1e-9, 1e9}), kPhysics}});
}

io::Parameters inflaton_parameters(PassageProblem& problem) {
  constexpr io::Range<double> kField{-1e6, 1e6};
  return io::in_group(
      "Fields in a potential, in reduced Planck units",
      {{"v0",
        "The amplitude of the potential V = v0 |phi|^power; auto is 0.005 in slow roll and 1e-8 in "
        "ultra-slow roll",
        io::real(problem.v0, {1e-30, 1e6}), kPhysics},
       {"power", "The exponent of that potential; auto is 2 in slow roll and 0 in ultra-slow roll",
        io::real(problem.power, {0, 100}), kPhysics},
       potential_parameter(problem.potential),
       {"phi0", "The fields at the start; for the monomial, auto is 6.5, or 5e-6 if it is flat",
        field_values(problem.phi0, kField), kPhysics},
       {"phi-end", kPhiEndHelp, io::real(problem.phi_end, kField), kPhysics},
       {"phi-uv",
        "The reflecting barrier, or its radius for several fields; auto is twice as far from the "
        "end as phi0 is, or phi0 itself on a "
        "flat potential, or the far end of a table, or none if inflation ends on both sides",
        io::real(problem.phi_uv, kField), kPhysics},
       {"momentum",
        "The values of dphi/dN at the start of ultra-slow roll; auto is -V'/V, or 1e-5 toward "
        "phi-end on a flat potential",
        field_values(problem.momentum, {-2.4, 2.4}), kPhysics}});
}

}  // namespace

io::Parameters parameters_of(EnsembleSettings& settings) {
  return io::joined(history_parameters(settings), ensemble_sampling_parameters(settings),
                    io::parameters_of(settings.sampling.checkpoints, "histories"));
}

io::Parameters parameters_of(QuarticSettings& settings) {
  return io::joined(
      io::in_group(
          "The quartic model",
          {{"lambda", "The coupling of the quartic potential",
            io::real(settings.lambda, {1e-16, 1}), kPhysics},
           {"r0", "The rescaled Hubble radius r at the start", io::real(settings.r0, {1e-6, 1e6}),
            kPhysics},
           {"r-min",
            "The absorbing cut-off, below which a history has no weight; auto is the Planck radius",
            io::real(settings.r_min, {1e-6, 1e6}), kPhysics}}),
      parameters_of(settings.typed), parameters_of(settings.ensemble));
}

io::Parameters parameters_of(PassageSettings& settings) {
  return io::joined(passage_sampling_parameters(settings), histogram_parameters(settings),
                    io::parameters_of(settings.sampling.checkpoints, "runs"));
}

io::Parameters model_parameters(PassageProblem& problem) {
  using enum PassageModel;
  const io::Parameter model{"model",
                            "The stochastic process; with --potential the default is slow-roll, "
                            "and with --drift it is typed",
                            io::choice(problem.model, {{"flat-well", flat_well},
                                                       {"drift-diffusion", drift_diffusion},
                                                       {"slow-roll", slow_roll},
                                                       {"ultra-slow-roll", ultra_slow_roll},
                                                       {"typed", typed},
                                                       {"usr", ultra_slow_roll},
                                                       {"flat_well", flat_well},
                                                       {"drift_diffusion", drift_diffusion},
                                                       {"slow_roll", slow_roll},
                                                       {"ultra_slow_roll", ultra_slow_roll}}),
                            kPhysics};
  return io::joined(io::in_group("Model", {model}), diffusion_parameters(problem),
                    io::joined(inflaton_parameters(problem), parameters_of(problem.formulas)));
}

io::Parameters parameters_of(PassageProblem& problem) {
  return io::joined(model_parameters(problem), parameters_of(problem.passage));
}

io::Parameters parameters_of(SpectrumSettings& settings) {
  return io::joined(
      io::in_group("Scales",
                   {{"bands", "The number of bands of scales, which are equally wide in ln k",
                     io::whole(settings.bands, {1, kMaxBands}), kPhysics},
                    {"efolds-max",
                     "The e-folds before the end at which the largest scale leaves the Hubble "
                     "radius; auto is the median duration of inflation",
                     io::real(settings.efolds_max, {1e-30, 1e30}), kPhysics}}),
      io::in_group(
          "Sampling",
          {{"runs",
            "The number of runs, each of which has four branches for each band; auto is 2,000",
            io::whole(settings.sampling.count, {1, kMaxRuns}), io::Role::control},
           {"dt", "The time step, in e-folds; auto follows the model's time scales",
            io::real(settings.dt, {1e-30, 1e30}), kPhysics},
           {"max-steps",
            "The cap on the number of steps in a run or a branch; auto lies well past the end of "
            "the tail",
            io::whole(settings.max_steps, {1, random::kSteps / 2}), kPhysics},
           io::seed_parameter(settings.sampling.seed)}),
      io::parameters_of(settings.sampling.checkpoints, "runs"));
}

io::Parameters parameters_of(SpectrumProblem& problem) {
  return io::joined(model_parameters(problem.model), parameters_of(problem.spectrum));
}

bool has_value(const io::Parameter& parameter) {
  const std::string text = io::to_text(parameter.binding.value());
  return !text.empty() && text != "auto" && text != "none";
}

void reset_unless_given(const io::Parameters& parameters, const io::Parameters& defaults) {
  for (std::size_t i = 0; i < defaults.size(); ++i) {
    if (const io::Parameter& parameter = parameters.at(i);
        parameter.binding.mark_given && !parameter.is_given()) {
      parameter.set(io::to_text(defaults[i].binding.value()), parameter.name);
    }
  }
}

io::Names left_out_or_auto(const io::Parameters& parameters) {
  io::Names names = io::left_out(parameters);
  for (const io::Parameter& parameter : parameters) {
    if (parameter.binding.value() == io::Value("auto")) {
      names.insert(parameter.name);
    }
  }
  return names;
}

}  // namespace lockstep::inflation
