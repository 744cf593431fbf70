/// Tests that coordinates in a wrong order are reordered or refused, and that strained ones are
/// read.
#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <numbers>
#include <random>

#include "lockstep/error.hpp"
#include "md/formats/writers.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

std::vector<NamedAtom> hydrogens_last(std::vector<NamedAtom> atoms) {
  std::map<std::pair<decltype(NamedAtom::residue), bool>, std::vector<NamedAtom>> groups;
  for (const NamedAtom& atom : atoms) {
    groups[{atom.residue, atom.name[0] == 'H'}].push_back(atom);
  }
  atoms.clear();
  for (const auto& [key, group] : groups) {
    atoms.insert(atoms.end(), group.begin(), group.end());
  }
  return atoms;
}

/// Shuffles in the same way on every standard library, which `std::shuffle` doesn't.
void shuffle_atoms(std::span<NamedAtom> atoms, std::mt19937_64& engine) {
  for (std::size_t count = atoms.size(); count > 1; --count) {
    std::swap(atoms[count - 1], atoms[engine() % count]);
  }
}

/// The largest departure of a bond from its length.
double worst_strain(const NamedMolecule& model, const std::vector<double>& x) {
  double worst = 0;
  for (const auto& [atoms, length] : model.bonds) {
    const auto gap = [&, ends = atoms](int c) { return x[3 * ends[0] + c] - x[3 * ends[1] + c]; };
    worst = std::max(worst, std::abs(std::hypot(gap(0), gap(1), gap(2)) - length));
  }
  return worst;
}

TEST_CASE("a PDB file's atoms are matched to a prmtop's by name", "[md]") {
  NamedMolecule model = named_glycol();
  add_waters(model, 2);
  const std::string prmtop = prmtop_of(model);
  const auto read = [&](const std::vector<NamedAtom>& atoms) {
    return loaded(prmtop, pdb_of(atoms), {.amber = {.solvent = md::SolventModel::none}})
        .state.positions;
  };
  const std::vector<double> expected = read(model.atoms);
  CHECK(largest_difference(expected, positions_of(model.atoms)) < 1e-12);
  CHECK(read(hydrogens_last(model.atoms)) == expected);

  const auto is_hydrogen = [](const NamedAtom& atom) { return atom.name[0] == 'H'; };
  std::vector<NamedAtom> atoms = model.atoms;
  std::erase_if(atoms, is_hydrogen);
  std::ranges::copy_if(model.atoms, std::back_inserter(atoms), is_hydrogen);
  CHECK(read(atoms) == expected);

  // The waters come first, as a chain of their own.
  atoms = model.atoms;
  std::ranges::rotate(atoms, atoms.end() - 6);
  std::ranges::for_each(std::span(atoms).subspan(6), [](NamedAtom& atom) { atom.chain = 'B'; });
  CHECK(read(hydrogens_last(atoms)) == expected);
  CHECK(read(atoms) == expected);

  std::mt19937_64 engine(3);
  for (int trial = 0; trial < 5; ++trial) {
    atoms = model.atoms;
    shuffle_atoms(atoms, engine);
    CHECK(read(atoms) == expected);
  }
}

TEST_CASE("hydrogens with other names are known by the atoms that they sit on", "[md]") {
  const NamedMolecule model = named_glycol();
  const std::string prmtop = prmtop_of(model);
  const std::vector<double> expected = loaded(prmtop, pdb_of(model.atoms)).state.positions;
  std::vector<NamedAtom> atoms = model.atoms;
  for (NamedAtom& atom : atoms) {
    atom.name[1] = static_cast<char>(atom.name[1] + (atom.name[0] == 'H' ? 1 : 0));
  }
  CHECK(loaded(prmtop, pdb_of(atoms)).state.positions == expected);
  std::ranges::reverse(atoms);
  CHECK(worst_strain(model, loaded(prmtop, pdb_of(atoms)).state.positions) < 2e-3);

  // Names that contradict the bonds don't override a sound order.
  atoms = model.atoms;
  std::swap(atoms[2].name, atoms[5].name);
  CHECK(loaded(prmtop, pdb_of(atoms)).state.positions == expected);
}

TEST_CASE("another order is refused in every format, where no names can mend it", "[md]") {
  const NamedMolecule model = named_glycol();
  const std::string xml = read_file(md_example("glycol.xml"));
  const std::vector<NamedAtom> atoms = hydrogens_last(model.atoms);
  const std::vector<double> x = positions_of(atoms);
  for (const std::string& coordinates : {pdb_of(atoms), inpcrd_of(x), state_xml_of(x)}) {
    check_refused(xml, coordinates, "in another order");
  }
  check_refused(prmtop_of(model), inpcrd_of(x), "in another order");
  const Scratch folder;
  check_refused(xml, pdb_of(model.atoms), "reference: the atoms are in another order",
                {.restrain = "all", .reference = folder.write("reference", inpcrd_of(x))});

  for (const double unit : {10.0, 0.1}) {
    std::vector<double> scaled = positions_of(model.atoms);
    std::ranges::for_each(scaled, [&](double& value) { value *= unit; });
    check_refused(xml, state_xml_of(scaled), "in other units");
  }
}

TEST_CASE("a few shuffled atoms are refused, unless every bond keeps its length", "[md]") {
  const NamedMolecule model = named_glycol();
  const std::string xml = read_file(md_example("glycol.xml"));
  std::mt19937_64 engine(5);
  for (int trial = 0; trial < 90; ++trial) {
    std::vector<NamedAtom> atoms = model.atoms;
    if (const std::size_t count = 2 + trial % 6; count == 7) {
      std::swap(atoms[engine() % 19], atoms[19 + engine() % 19]);
    } else {
      shuffle_atoms(std::span(atoms).subspan(engine() % (atoms.size() - count), count), engine);
    }
    const std::vector<double> x = positions_of(atoms);
    CAPTURE(trial);
    check_mentions(message_of<InputError>([&] { loaded(xml, inpcrd_of(x)); }),
                   worst_strain(model, x) < 2e-3 ? "nothing was thrown" : "in another order");
  }
}

TEST_CASE("ions in each other's places are known by their elements", "[md]") {
  const std::string xml =
      R"(<System><Particles><Particle mass="14.007"/><Particle mass="15.999"/></Particles></System>)";
  CHECK(loaded(xml, pdb_of({{"N", 1, {0, 0, 0}}, {"O", 2, {1, 0, 0}}})).state.positions[3] == 1);
  check_refused(xml, pdb_of({{"O", 1, {0, 0, 0}}, {"N", 2, {1, 0, 0}}}), "has the mass of N");
  // A united CH2 has the mass of nitrogen.
  CHECK(loaded(xml, pdb_of({{"C", 1, {0, 0, 0}}, {"O", 2, {1, 0, 0}}})).state.positions[3] == 1);
}

TEST_CASE("a strained structure is read, with a warning if it tears a bond", "[md]") {
  const NamedMolecule model = named_glycol();
  const std::string xml = read_file(md_example("glycol.xml"));
  const auto warnings_of = [&](const std::vector<double>& x) {
    const io::Log log;
    CHECK(loaded(xml, state_xml_of(x), {}, log).state.positions == x);
    return log.warnings().size();
  };
  const std::vector<double> sound = positions_of(model.atoms);
  CHECK(warnings_of(sound) == 0);

  std::mt19937_64 engine(7);
  const auto uniform = [&] { return static_cast<double>((engine() >> 11) + 1) * 0x1p-53; };
  const auto normal = [&] {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  };
  for (int trial = 0; trial < 30; ++trial) {
    CAPTURE(trial);
    std::vector<double> x = sound;
    std::ranges::for_each(x, [&](double& value) { value += 0.01 * (1 + trial % 3) * normal(); });
    CHECK(warnings_of(x) <= 1);
    x = sound;
    const std::size_t atoms = 1 + trial % 5;
    std::ranges::for_each(std::span(x).subspan(3 * (engine() % 33), 3 * atoms),
                          [&](double& value) { value += 0.07 * normal(); });
    CHECK(warnings_of(x) <= 1);
  }

  std::vector<double> x = sound;
  std::ranges::for_each(x, [](double& value) { value *= 1.5; });
  CHECK(warnings_of(x) == 1);
  x = sound;
  for (std::size_t atom = 15; atom < model.atoms.size(); ++atom) {  // As where a loop is missing.
    x[3 * atom + 2] -= 1;
  }
  CHECK(warnings_of(x) == 1);
}

}  // namespace
}  // namespace lockstep::test
