/// Declares the input files of a command, and reports an energy term by term.
#include "md/commands/common.hpp"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "md/formats/arrays.hpp"

namespace lockstep::md {

std::vector<io::Argument> input_arguments(Inputs& inputs) {
  return {{.name = "SYSTEM",
           .help = "An OpenMM System XML, or an Amber prmtop",
           .value = &inputs.system,
           .holds = kSystemKind},
          {.name = "COORDINATES",
           .help = "A State XML, an inpcrd or ASCII restart, a PDB file, or a run file",
           .value = &inputs.coordinates,
           .holds = kCoordinatesKind}};
}

void add_coordinates(io::Report& report, State state) {
  report.data["coordinates"] = [state = std::move(state)] { return data_of(state); };
}

io::Report describe_energy(const System& system, const Energy& energy) {
  io::Report report;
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
  if (system.solvent.model != SolventModel::none) {
    add_term(system.solvent.is_custom ? "CustomGBForce" : "GBSAOBCForce", energy.solvent);
  }
  if (!system.restraints.empty()) {
    add_term("CustomExternalForce", energy.restraints);
  }
  report.json["total"] = energy.total();
  report.table.push_back({"total", fmt::format("{:.6f} kJ/mol", energy.total())});
  return report;
}

}  // namespace lockstep::md
