/// Declares the parameters of quarks, of their solves, and of their simulation.
#include "lockstep/gauge/sea_quarks.hpp"

namespace lockstep::gauge {
namespace {

constexpr const char* kQuarkHeading = "Quarks";
constexpr const char* kSolverHeading = "Quark solver";
/// The pion is massless at a kappa from 1/8 in weak coupling to 1/4 in strong.
constexpr io::Range<double> kKappas{0, 0.25};

io::Parameters sea_parameters(SeaQuarks& quarks) {
  using enum io::Role;
  constexpr io::Range<double> kTolerances{1e-14, 1e-2};
  io::Parameters flavours = io::joined(
      parameters_of(quarks.action),
      io::in_group(
          kQuarkHeading,
          {{"kappa-strange",
            "The hopping parameter of a single flavour, by rational HMC; 0 has none",
            io::real(quarks.kappa_strange, kKappas), physics},
           {"hasenbusch",
            "The Hasenbusch masses that split the two flavours' determinant, in the units of the "
            "even-odd operator; 0 leaves it whole",
            io::tracked(quarks.hasenbusch, io::reals(quarks.hasenbusch.storage(), {0, 10})),
            physics},
           {"strange-min",
            "The lower end of the single flavour's rational approximation, as an eigenvalue of the "
            "squared even-odd operator",
            io::real(quarks.strange_min, {1e-10, 0.1}), physics},
           {"strange-max", "The upper end of that approximation",
            io::real(quarks.strange_max, {1, 1e3}), physics},
           {"gauge-steps",
            "The steps of omelyan4 with the gauge force between two quark forces; 0 chooses them",
            io::whole(quarks.gauge_steps, {0, 1000}), physics},
           {"check-reversibility",
            "At the end, run one more trajectory forwards and back, and report how far it misses; "
            "--check-reversibility=off saves that",
            io::on_off(quarks.check_reversibility), control}}));
  flavours.front().help = "The hopping parameter of two flavours of sea quarks; 0 has none";
  return io::joined(
      std::move(flavours),
      io::in_group(kSolverHeading,
                   {{"force-tolerance", "The true relative residual of the solves for a force",
                     io::real(quarks.force_tolerance, kTolerances), physics},
                    {"action-tolerance", "The same for the action, and for drawing pseudofermions",
                     io::real(quarks.action_tolerance, kTolerances), physics}}),
      parameters_of(quarks.solver));
}

}  // namespace

io::Parameters parameters_of(QuarkAction& action) {
  using enum io::Role;
  return io::in_group(
      kQuarkHeading,
      {{"kappa", "The hopping parameter, 1 / (2 m0 + 8)", io::real(action.kappa, kKappas), physics},
       {"csw", "The clover coefficient; 0 gives Wilson quarks", io::real(action.csw, {0, 100}),
        physics},
       {"twisted-mass", "The twisted mass, in lattice units",
        io::real(action.twisted_mass, {-10, 10}), physics},
       {"quark-boundary", "The quarks' boundary condition in time, on a periodic lattice",
        io::choice(action.boundary, {{"antiperiodic", QuarkBoundary::antiperiodic},
                                     {"periodic", QuarkBoundary::periodic}}),
        physics},
       {"cf", "The quarks' boundary improvement coefficient cF, on an open lattice",
        io::real(action.cf, {0, 10}), physics}});
}

io::Parameters parameters_of(QuarkSolverSettings& settings) {
  using enum krylov::Precision;
  return io::in_group(
      kSolverHeading,
      {{"solver-precision",
        "The precision in which a solve first iterates, where half is 16 bits; its residual is "
        "always judged in double",
        io::choice(settings.precision, {{"half", fixed16}, {"single", fp32}, {"double", fp64}}),
        io::Role::physics},
       {"max-iterations", "The most iterations of one solve, before it is an error",
        io::whole(settings.max_iterations, {1, 100'000'000}), io::Role::control}});
}

io::Parameters parameters_of(SeaQuarks& quarks) {
  // Each default is what a run file implies by not holding the parameter. It so stays out of the
  // key of the random numbers too.
  SeaQuarks usual;
  const io::Parameters defaults = sea_parameters(usual);
  io::Parameters parameters = sea_parameters(quarks);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    parameters[i].implied = io::to_text(defaults[i].binding.value());
  }
  return parameters;
}

}  // namespace lockstep::gauge
