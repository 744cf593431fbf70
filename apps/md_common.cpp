#include "md_common.hpp"

#include <fmt/format.h>

#include "outputs.hpp"

namespace lockstep::app {
namespace {

void note_given(const Invocation& invocation, md::Inputs& inputs) {
  for (const io::Parameter& parameter : parameters_of(inputs)) {
    if (!invocation.unset.contains(parameter.name)) {
      inputs.given.insert(parameter.name);
    }
  }
}

std::vector<std::string> files_of(const md::Inputs& inputs) {
  return {inputs.system, inputs.coordinates, inputs.reference};
}

}  // namespace

std::vector<Argument> md_arguments(md::Inputs& inputs) {
  return {{"SYSTEM", "An OpenMM System XML, or an Amber prmtop", &inputs.system},
          {"COORDINATES", "A State XML, an inpcrd or ASCII restart, a PDB file, or a run file",
           &inputs.coordinates}};
}

void prepare(const Invocation& invocation, md::Inputs& inputs,
             const std::vector<std::string>& outputs) {
  note_given(invocation, inputs);
  check_apart(invocation, files_of(inputs), outputs);
}

void prepare(const Invocation& invocation, md::Job& job, std::vector<std::string> more_outputs) {
  note_given(invocation, job.inputs);
  more_outputs.push_back(job.state);
  prepare_run(invocation, job.checkpoints, files_of(job.inputs), std::move(more_outputs));
}

Report describe_energy(const md::System& system, const md::Energy& energy) {
  Report report;
  report.add("atoms", system.atoms.size());
  report.add("constraints", system.constraints.size());
  const auto add_term = [&](const char* name, double value) {
    report.json["terms"][name] = value;
    report.table.push_back({name, fmt::format("{:.6f} kJ/mol", value)});
  };
  add_term("HarmonicBondForce", energy.bonds);
  add_term("HarmonicAngleForce", energy.angles);
  add_term("PeriodicTorsionForce", energy.torsions);
  add_term("NonbondedForce", energy.nonbonded);
  if (system.solvent.model != md::SolventModel::none) {
    add_term(system.solvent.is_custom ? "CustomGBForce" : "GBSAOBCForce", energy.solvent);
  }
  if (!system.restraints.empty()) {
    add_term("CustomExternalForce", energy.restraints);
  }
  report.json["total"] = energy.total();
  report.table.push_back({"total", fmt::format("{:.6f} kJ/mol", energy.total())});
  return report;
}

}  // namespace lockstep::app
