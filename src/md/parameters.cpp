#include "lockstep/md/run.hpp"

namespace lockstep::md {
namespace {

using io::Role;

io::Parameters job_parameters(Job& job) {
  return io::joined({{"state", "Write the final state here, as OpenMM's XML",
                      io::text(job.state, "a file name such as end.xml")}},
                    io::parameters_of(job.checkpoints), parameters_of(job.inputs));
}

io::Words<bool> on_or_off() {
  return {{"on", true}, {"off", false}, {"true", true}, {"false", false}};
}

io::Words<Precision> precision_words() {
  return {{"mixed", Precision::mixed}, {"double", Precision::fp64}, {"fp64", Precision::fp64}};
}

io::Parameter precision_parameter(io::Setting<Precision>& precision) {
  return {"precision", "mixed has pairs in single precision, and all else in double",
          io::choice(precision, precision_words()), Role::physics};
}

}  // namespace

io::Parameters parameters_of(Inputs& inputs) {
  using enum SolventModel;
  AmberOptions& amber = inputs.amber;
  return {
      {"solvent",
       "For a prmtop: the generalised Born model; explicit water or a box needs it given",
       io::choice(amber.solvent,
                  {{"obc2", obc2}, {"obc1", obc1}, {"hct", hct}, {"none", none}, {"vacuum", none}}),
       Role::physics},
      {"solute-dielectric", "For a prmtop: the solute's dielectric constant",
       io::real(amber.solute_dielectric, {1, 1e6}), Role::physics},
      {"solvent-dielectric", "For a prmtop: the solvent's",
       io::real(amber.solvent_dielectric, {1, 1e6}), Role::physics},
      {"salt", "For a prmtop: the concentration of a 1:1 salt, in mol/l",
       io::real(amber.salt, {0, 10}), Role::physics},
      {"surface", "For a prmtop: the solvent's surface term",
       io::choice(amber.surface, on_or_off()), Role::physics},
      {"cutoff", "For a prmtop: the cut-off of all pairs, in nm; 0 for none",
       io::real(amber.cutoff, {0, 1e6}, {{"none", 0}}), Role::physics},
      {"constraints", "For a prmtop: hbonds fixes the lengths of bonds to hydrogen",
       io::choice(amber.constrain_hydrogens, {{"none", false}, {"hbonds", true}}), Role::physics},
      {"hydrogen-mass", "For a prmtop: in amu, taken from the bonded atom; 0 keeps the file's",
       io::real(amber.hydrogen_mass, {0, 4.5}), Role::physics},
      {.name = "rigid-water",
       .help = "For a prmtop: constrain the water that has a bond between its hydrogens",
       .binding = io::choice(amber.rigid_water, on_or_off()),
       .role = Role::physics,
       .implied = "off"},
      {"restrain", "The atoms to hold near their reference, counted from 0",
       io::text(inputs.restrain, "none, all, heavy, or a list such as 0-21,40"), Role::physics},
      {"restraint-k", "The k of their energy k d^2, in kJ/mol/nm^2",
       io::real(inputs.restraint_k, {0, 1e9}), Role::physics},
      {"reference", "Their positions, if not the reference or the positions in COORDINATES",
       io::text(inputs.reference, "a file of coordinates"), Role::control},
      {.name = "global-parameters",
       .help = "For a System XML: values in place of its global parameters' defaults",
       .binding = io::text(inputs.global_parameters, "none, or a list such as k=100,x0=2"),
       .role = Role::physics,
       .implied = "none"}};
}

io::Parameters parameters_of(Integration& integration) {
  return {{"integrator", "Langevin's middle scheme, or leapfrog Verlet",
           io::choice(integration.integrator, {{"langevin", Integrator::langevin},
                                               {"verlet", Integrator::verlet},
                                               {"langevin-middle", Integrator::langevin},
                                               {"leapfrog", Integrator::verlet}}),
           Role::physics},
          {"dt", "The time step, in ps; with free bonds to hydrogen the default is 0.001",
           io::real(integration.dt, {1e-7, 0.1}), Role::physics},
          {"temperature", "Of the thermostat and of drawn velocities, in K",
           io::real(integration.temperature, {0, 1e6}), Role::physics},
          {"friction", "Of the thermostat, in 1/ps", io::real(integration.friction, {0, 1e6}),
           Role::physics},
          io::seed_parameter(integration.seed),
          precision_parameter(integration.precision)};
}

io::Parameters parameters_of(RunSettings& settings) {
  io::Parameters own = io::joined(
      {{"steps", "Time steps in all, the discarded ones included",
        io::whole(settings.steps, {0, kMaxSteps}), Role::control}},
      parameters_of(settings.integration),
      {{"velocities",
        "At the start; auto takes the file's, or thermal ones if it has none or only zeros",
        io::choice(settings.velocities, {{"auto", Velocities::automatic},
                                         {"thermal", Velocities::thermal},
                                         {"zero", Velocities::zero}}),
        Role::physics},
       {"remove-motion",
        "Hold the centre of mass still; auto does for a prmtop or a CMMotionRemover",
        io::choice_or_auto(settings.remove_motion, on_or_off()), Role::physics},
       {"discard",
        "Leading steps to leave out of the averages; auto finds where equilibrium begins",
        io::whole(settings.discard, {0, kMaxSteps}), Role::control},
       {"report-every", "Steps between energy reports; a shorter run's default is 100, 10 or 1",
        io::whole(settings.report_every, {1, kMaxSteps}), Role::control},
       {"log", "Write the reports here, as CSV",
        io::text(settings.log, "a file name such as energies.csv")},
       {"trajectory", "Write the frames here",
        io::text(settings.trajectory, "a file name such as run.dcd")},
       {"trajectory-every", "Steps between frames; a shorter run's default is 100, 10 or 1",
        io::whole(settings.trajectory_every, {1, 1'000'000'000}), Role::control}});
  return io::joined(std::move(own), job_parameters(settings.job));
}

io::Parameters parameters_of(MinimizeSettings& settings) {
  io::Parameters own{
      {"steps", "The most iterations", io::whole(settings.steps, {0, kMaxSteps}), Role::control},
      {"tolerance", "Stop at this root mean square of the forces' components, in kJ/mol/nm",
       io::real(settings.tolerance, {0, 1e9}), Role::control},
      {"precision",
       "auto starts in mixed precision, and goes on in double once rounding is in the way",
       io::choice_or_auto(settings.precision, precision_words()), Role::physics}};
  return io::joined(std::move(own), job_parameters(settings.job));
}

io::Parameters parameters_of(SinglePointSettings& settings) {
  io::Parameters own{precision_parameter(settings.precision),
                     {"forces", "Write each atom's force here, in kJ/mol/nm",
                      io::text(settings.forces, "a file name such as forces.txt")},
                     io::overwrite_parameter(settings.overwrite)};
  return io::joined(std::move(own), parameters_of(settings.inputs));
}

}  // namespace lockstep::md
