/// The readers, on files as people save them, and on what they must refuse.
#include <fmt/format.h>

#include "io/text.hpp"
#include "lockstep/error.hpp"
#include "md/reference.hpp"
#include "md/samples.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

std::string example_file(const std::string& name) {
  return read_file(environment("LOCKSTEP_TEST_INPUTS", LOCKSTEP_TEST_INPUTS) + "/md/" + name);
}

md::Molecule loaded(const std::string& system, const std::string& coordinates,
                    const md::Inputs& options = {}) {
  const Scratch folder;
  md::Inputs inputs = options;
  inputs.system = folder.write("system", system);
  inputs.coordinates = folder.write("coordinates", coordinates);
  return load(world(), inputs);
}

double total_of(const md::Molecule& molecule) {
  return plain::energy(molecule.system, molecule.state.positions).total();
}

void check_refused(const std::string& system, const std::string& coordinates,
                   const std::string& cause, const md::Inputs& inputs = {}) {
  check_mentions(message_of<InputError>([&] { loaded(system, coordinates, inputs); }), cause);
}

TEST_CASE("the example has the energy that OpenMM 8.6.1 gives it", "[md]") {
  const auto [system, state] = loaded(example_file("glycol.xml"), example_file("glycol.pdb"));
  check_near(evaluate(world(), system, state.positions, md::Precision::fp64).energy.total(),
             167.35766428100726, 1e-9);
}

TEST_CASE("a prmtop is read in our units", "[md]") {
  const auto [system, state] = loaded(kPrmtop, kInpcrd);
  check_near(system.atoms[1].charge, -0.4, 1e-12);
  check_near(system.atoms[1].sigma, 0.3, 1e-12);
  check_near(system.atoms[1].epsilon, 4.184 / 4, 1e-12);
  check_near(system.bonds[2].k, 2 * 300 * 418.4, 1e-7);
  check_near(system.exceptions.at(0).charge_product, 0.16 / 1.2, 1e-12);
  CHECK(system.exceptions.size() == 6);
  check_near(state.positions[1], -10.1, 1e-12);
  CHECK(loaded(kPrmtop, kPdb).state.positions == state.positions);

  const md::System heavier =
      loaded(kPrmtop, kInpcrd,
             {.amber = {.constrain_hydrogens = true, .hydrogen_mass = 3}, .restrain = "heavy"})
          .system;
  CHECK((heavier.atoms[0].mass == 3 && heavier.atoms[1].mass == 14));
  CHECK((heavier.constraints.size() == 2 && heavier.bonds.size() == 1));
  CHECK((heavier.restraints.size() == 2 && heavier.restraints[0].atoms[0] == 1));
  CHECK(loaded(kPrmtop, kInpcrd, {.restrain = "0,2-3"}).system.restraints.size() == 3);
}

TEST_CASE("a restart's velocities and time are read, and a State keeps every bit", "[md]") {
  const std::string row =
      "   1.0000000   0.0000000   0.0000000   0.0000000   0.0000000   0.0000000\n";
  md::State state =
      loaded(kPrmtop, replaced(kInpcrd, "    4\n", "    4  0.2500000E+01\n") + row + row).state;
  CHECK(state.time == 2.5);
  check_near(state.velocities[6], 2.0455, 1e-12);

  const Scratch folder;
  state.step = 5'000'000'000;
  state.positions[0] = 1.0 / 3;
  write_state(world().ranks(), folder / "state.xml", state);
  const md::State again = loaded(kPrmtop, read_file(folder / "state.xml")).state;
  CHECK((again.positions == state.positions && again.velocities == state.velocities));
  CHECK((again.step == state.step && again.time == state.time));
}

TEST_CASE("OpenMM's stock expressions are recognised, and no others", "[md]") {
  const auto [system, state] = loaded(kCustomXml, kPdb);
  const md::Solvent& solvent = system.solvent;
  CHECK((solvent.model == md::SolventModel::hct && solvent.is_custom));
  CHECK((solvent.kappa == 0.9 && solvent.solute_dielectric == 2 && solvent.surface_tension == 0));
  CHECK((solvent.cutoff == 0.8 && solvent.shift == 1.25));
  check_near(solvent.atoms[1].radius, 0.15, 1e-15);
  check_near(solvent.atoms[1].scale, 0.8, 1e-15);
  check_near(plain::energy(system, state.positions).restraints, 50, 1e-12);
  for (const auto& [from, to] : {std::pair{"1/or-I", "1/or+I"},
                                 {"4*B1", "8*B1"},
                                 {"kappa=.9", "kappa=.7"},
                                 {"log(L/U)", "log(U/L)"}}) {
    check_refused(replaced(kCustomXml, from, to), kPdb, "CustomGBForce with the expression");
  }
  check_refused(replaced(kCustomXml, "+(z-z0)^2", ""), kPdb,
                "CustomExternalForce with the expression");
}

TEST_CASE("MD files read alike however they were saved", "[md]") {
  const std::vector<std::function<std::string(const std::string&)>> changes{
      [](const std::string& text) { return "\xEF\xBB\xBF" + replaced(text, "\n", "\r\n"); },
      [](const std::string& text) { return replaced(text, "\n", "  \n\n"); },
      [](const std::string& text) { return replaced(text, "   ", "\t"); },
      [](const std::string& text) { return text.substr(0, text.size() - 1); },
      [](const std::string& text) { return io::lower_case(text); },
      [](const std::string& text) { return read_file(Scratch().write_gzip("file", text)); }};
  for (const auto& [system, coordinates] :
       {std::pair<std::string, std::string>{kPrmtop, kInpcrd},
        {example_file("glycol.xml"), example_file("glycol.pdb")}}) {
    const double expected = total_of(loaded(system, coordinates));
    for (const auto& change : changes) {
      CHECK(total_of(loaded(change(system), change(coordinates))) == expected);
    }
  }
}

TEST_CASE("what isn't computed is refused by name", "[md]") {
  const std::string xml = example_file("glycol.xml");
  const std::string pdb = example_file("glycol.pdb");
  const auto refuses_xml = [&](const std::string& from, const std::string& to,
                               const std::string& cause) {
    check_refused(replaced(xml, from, to), pdb, cause);
  };
  refuses_xml("method=\"0\"", "method=\"4\"", "NonbondedForce with PME");
  refuses_xml("CMMotionRemover", "CMAPTorsionForce", "CMAPTorsionForce");
  refuses_xml("CMMotionRemover", "MonteCarloBarostat", "MonteCarloBarostat");
  refuses_xml("<Particle mass=\"16\"/>",
              "<Particle mass=\"0\"><TwoParticleAverageSite/></Particle>", "virtual site");
  refuses_xml("\"HarmonicBondForce\"", R"("HarmonicBondForce" usesPeriodic="1")", "periodic box");
  refuses_xml("version=\"2\"", "version=\"9\"", "version 9 of GBSAOBCForce");

  const std::string prmtop = kPrmtop;
  check_refused(prmtop + "%FLAG CMAP_COUNT\n", kInpcrd, "CMAP");
  check_refused(replaced(prmtop, "0       4       0\n", "1       4       0\n"), kInpcrd,
                "periodic box (IFBOX)");
  check_refused(replaced(prmtop, "1       2       2       3", "1       3       3       3"), kInpcrd,
                "NBFIX");
  check_refused(prmtop, kInpcrd + std::string("  30.0000000  30.0000000  30.0000000\n"),
                "periodic box");
  check_refused(prmtop, "CDF\x02 and more", "NetCDF");
}

TEST_CASE("bad MD files and options are refused with their cause", "[md]") {
  const std::string xml = example_file("glycol.xml");
  const std::string prmtop = kPrmtop;
  check_refused(xml, kInpcrd, "positions of 4 atoms, and the system has 38");
  check_refused(kInpcrd, prmtop, "give the system first");
  check_refused("", kInpcrd, "is empty");
  check_refused(xml.substr(0, 2000), kInpcrd, "cut short");
  check_refused(replaced(xml, "mass=\"16\"", "mass=\"1,6\""), kInpcrd, "expected a finite number");
  check_refused(prmtop.substr(0, prmtop.size() - 2), kInpcrd, "cut short");
  check_refused(replaced(prmtop, "       4       2       2", "99999999       2       2"), kInpcrd,
                "expected 1 to 1000000");
  check_refused(replaced(prmtop, "       3       6       2", "       3      60       2"), kInpcrd,
                "holds 60 for an atom");
  check_refused(prmtop, replaced(kInpcrd, "   1.7000000", "************"), "line 4");
  check_refused(prmtop, kInpcrd, "within 0-3", {.restrain = "2-4"});
  check_refused(xml, kInpcrd, "--salt is for a prmtop", {.amber = {.salt = 0.1}});
}

}  // namespace
}  // namespace lockstep::test
