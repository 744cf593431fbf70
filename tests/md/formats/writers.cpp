/// Formats test molecules as prmtop, PDB, inpcrd and State XML texts.
#include "md/formats/writers.hpp"

#include <fmt/format.h>

#include <map>

#include "lockstep/error.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

/// A prmtop's section, with so many fields of this format in a line.
template <class T>
std::string flagged(std::string_view flag, std::string_view format, std::size_t in_line,
                    std::string_view field, const std::vector<T>& values) {
  std::string text = fmt::format("%FLAG {}\n%FORMAT({})\n", flag, format);
  for (std::size_t i = 0; i < values.size(); ++i) {
    text += fmt::format(fmt::runtime(field), values[i]);
    text += (i + 1) % in_line == 0 || i + 1 == values.size() ? "\n" : "";
  }
  return text;
}

std::string whole_section(std::string_view flag, const std::vector<int>& values) {
  return flagged(flag, "10I8", 10, "{:8}", values);
}

std::string real_section(std::string_view flag, const std::vector<double>& values) {
  return flagged(flag, "5E16.8", 5, "{:16.8E}", values);
}

}  // namespace

std::string md_example(const std::string& name) {
  return environment("LOCKSTEP_TEST_INPUTS", LOCKSTEP_TEST_INPUTS) + "/md/" + name;
}

md::Molecule loaded(const std::string& system, const std::string& coordinates,
                    const md::Inputs& options, const io::Log& log) {
  const Scratch folder;
  md::Inputs inputs = options;
  inputs.system = folder.write("system", system);
  inputs.coordinates = folder.write("coordinates", coordinates);
  return load(world(), inputs, log);
}

void check_refused(const std::string& system, const std::string& coordinates,
                   const std::string& cause, const md::Inputs& options) {
  check_mentions(message_of<InputError>([&] { loaded(system, coordinates, options); }), cause);
}

NamedMolecule named_glycol() {
  const auto [system, state] =
      md::load(world(), {md_example("glycol.xml"), md_example("glycol.pdb")});
  NamedMolecule model{.bonds = system.constraints};
  for (const md::Bond& bond : system.bonds) {
    model.bonds.push_back({bond.atoms, bond.length});
  }
  const std::string pdb = read_file(md_example("glycol.pdb"));
  std::map<char, int> counts;
  int residue = 0;
  for (std::size_t at = pdb.find("HETATM"); at != std::string::npos;
       at = pdb.find("HETATM", at + 1)) {
    const char element = pdb[at + 77];
    if (model.atoms.empty() || (element == 'O' && model.atoms.size() > 1)) {
      ++residue;
      counts.clear();
    }
    const double* x = &state.positions[3 * model.atoms.size()];
    model.atoms.push_back(
        {fmt::format("{}{}", element, ++counts[element]), residue, {x[0], x[1], x[2]}});
  }
  return model;
}

void add_waters(NamedMolecule& model, int count) {
  for (int water = 0; water < count; ++water) {
    const auto oxygen = static_cast<int>(model.atoms.size());
    const int residue = model.atoms.empty() ? 1 : model.atoms.back().residue + 1;
    const double x = -0.4 * (water + 1);
    model.atoms.insert(model.atoms.end(), {{"O", residue, {x, 0, 0}},
                                           {"H1", residue, {x + 0.097, 0, 0}},
                                           {"H2", residue, {x - 0.024, 0.093, 0}}});
    model.bonds.insert(model.bonds.end(), {{{oxygen, oxygen + 1}, 0.09572},
                                           {{oxygen, oxygen + 2}, 0.09572},
                                           {{oxygen + 1, oxygen + 2}, 0.15136}});
  }
}

std::vector<double> positions_of(const std::vector<NamedAtom>& atoms) {
  std::vector<double> x;
  for (const NamedAtom& atom : atoms) {
    x.insert(x.end(), atom.position.begin(), atom.position.end());
  }
  return x;
}

std::string prmtop_of(const NamedMolecule& model, double box) {
  const std::map<char, double> element_masses{{'H', 1.008}, {'C', 12.01}, {'N', 14.01}, {'O', 16}};
  const std::size_t count = model.atoms.size();
  std::vector<std::string> names;
  std::vector<double> masses;
  std::vector<double> charges;
  std::vector<int> starts;
  for (const NamedAtom& atom : model.atoms) {
    if (names.empty() || atom.residue != model.atoms[names.size() - 1].residue) {
      starts.push_back(static_cast<int>(names.size()) + 1);
    }
    names.push_back(atom.name);
    masses.push_back(element_masses.at(atom.name[0]));
    charges.push_back(atom.name[0] == 'H' ? 0.5 : -1);
  }
  std::array<std::vector<int>, 2> bonds;  // With and without hydrogen.
  std::vector<double> lengths;
  for (const auto& [atoms, length] : model.bonds) {
    lengths.push_back(10 * length);
    std::vector<int>& list = bonds.at(masses[atoms[0]] < 2 || masses[atoms[1]] < 2 ? 0 : 1);
    list.insert(list.end(), {3 * atoms[0], 3 * atoms[1], static_cast<int>(lengths.size())});
  }
  std::vector<int> pointers(31);
  pointers[0] = pointers[10] = static_cast<int>(count);
  pointers[1] = 1;
  pointers[2] = static_cast<int>(bonds[0].size() / 3);
  pointers[12] = static_cast<int>(bonds[1].size() / 3);
  pointers[15] = static_cast<int>(lengths.size());
  pointers[27] = box > 0 ? 1 : 0;
  std::string text = "%VERSION\n" + whole_section("POINTERS", pointers);
  text += flagged("ATOM_NAME", "20a4", 20, "{:4}", names);
  for (const auto& [flag, values] :
       std::map<std::string, std::vector<int>>{{"ATOM_TYPE_INDEX", std::vector(count, 1)},
                                               {"NUMBER_EXCLUDED_ATOMS", std::vector(count, 1)},
                                               {"EXCLUDED_ATOMS_LIST", std::vector(count, 0)},
                                               {"NONBONDED_PARM_INDEX", {1}},
                                               {"RESIDUE_POINTER", starts},
                                               {"BONDS_INC_HYDROGEN", bonds[0]},
                                               {"BONDS_WITHOUT_HYDROGEN", bonds[1]},
                                               {"ANGLES_INC_HYDROGEN", {}},
                                               {"ANGLES_WITHOUT_HYDROGEN", {}},
                                               {"DIHEDRALS_INC_HYDROGEN", {}},
                                               {"DIHEDRALS_WITHOUT_HYDROGEN", {}}}) {
    text += whole_section(flag, values);
  }
  for (const auto& [flag, values] : std::map<std::string, std::vector<double>>{
           {"MASS", masses},
           {"CHARGE", charges},
           {"RADII", std::vector(count, 1.4)},
           {"SCREEN", std::vector(count, 0.8)},
           {"BOND_FORCE_CONSTANT", std::vector(lengths.size(), 300.0)},
           {"BOND_EQUIL_VALUE", lengths},
           {"LENNARD_JONES_ACOEF", {0}},
           {"LENNARD_JONES_BCOEF", {0}},
           {"ANGLE_FORCE_CONSTANT", {}},
           {"ANGLE_EQUIL_VALUE", {}},
           {"DIHEDRAL_FORCE_CONSTANT", {}},
           {"DIHEDRAL_PERIODICITY", {}},
           {"DIHEDRAL_PHASE", {}}}) {
    text += real_section(flag, values);
  }
  return box > 0 ? text + real_section("BOX_DIMENSIONS", {90, box, box, box}) : text;
}

std::string pdb_of(const std::vector<NamedAtom>& atoms) {
  std::string text;
  int serial = 0;
  for (const auto& [name, residue, x, chain] : atoms) {
    text += fmt::format("ATOM  {:5} {:4} UNK {}{:4}    {:8.3f}{:8.3f}{:8.3f}  1.00  0.00{:>12}\n",
                        ++serial, name, chain, residue, 10 * x[0], 10 * x[1], 10 * x[2],
                        name[name.find_first_of("HCNO")]);
  }
  return text + "END\n";
}

std::string inpcrd_of(std::span<const double> positions, std::span<const double> velocities) {
  std::string text = fmt::format("title\n{:5}\n", positions.size() / 3);
  for (const auto& [values, unit] : {std::pair{positions, 0.1}, {velocities, 2.0455}}) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      text += fmt::format("{:12.7f}{}", values[i] / unit,
                          i % 6 == 5 || i + 1 == values.size() ? "\n" : "");
    }
  }
  return text;
}

std::string state_xml_of(std::span<const double> positions, const std::string& more) {
  std::string text = fmt::format("<State type=\"State\">{}<Positions>\n", more);
  for (std::size_t i = 0; i < positions.size(); i += 3) {
    text += fmt::format("<Position x=\"{}\" y=\"{}\" z=\"{}\"/>\n", positions[i], positions[i + 1],
                        positions[i + 2]);
  }
  return text + "</Positions></State>\n";
}

}  // namespace lockstep::test
