/// The readers, on files as people save them, and on what they must refuse.
#include <fmt/format.h>

#include "io/text.hpp"
#include "lockstep/error.hpp"
#include "md/reference.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

/// Two hydrogens at the ends of a chain of four atoms.
constexpr const char* kPrmtop = R"(%VERSION  VERSION_STAMP = V0001.000
%FLAG TITLE
%FORMAT(20a4)
peroxide
%FLAG POINTERS
%FORMAT(10I8)
       4       2       2       1       2       0       1       0       0       0
       7       1       1       0       0       2       1       1       2       0
       0       0       0       0       0       0       0       0       4       0
       0
%FLAG CHARGE
%FORMAT(5E16.8)
  7.28892000E+00 -7.28892000E+00 -7.28892000E+00  7.28892000E+00
%FLAG MASS
%FORMAT(5E16.8)
  1.00000000E+00  1.60000000E+01  1.60000000E+01  1.00000000E+00
%FLAG ATOM_TYPE_INDEX
%FORMAT(10I8)
       1       2       2       1
%FLAG NUMBER_EXCLUDED_ATOMS
%FORMAT(10I8)
       3       2       1       1
%FLAG NONBONDED_PARM_INDEX
%FORMAT(10I8)
       1       2       2       3
%FLAG BOND_FORCE_CONSTANT
%FORMAT(5E16.8)
  5.00000000E+02  3.00000000E+02
%FLAG BOND_EQUIL_VALUE
%FORMAT(5E16.8)
  1.00000000E+00  1.50000000E+00
%FLAG ANGLE_FORCE_CONSTANT
%FORMAT(5E16.8)
  5.00000000E+01
%FLAG ANGLE_EQUIL_VALUE
%FORMAT(5E16.8)
  1.75000000E+00
%FLAG DIHEDRAL_FORCE_CONSTANT
%FORMAT(5E16.8)
  2.00000000E+00
%FLAG DIHEDRAL_PERIODICITY
%FORMAT(5E16.8)
  2.00000000E+00
%FLAG DIHEDRAL_PHASE
%FORMAT(5E16.8)
  0.00000000E+00
%FLAG LENNARD_JONES_ACOEF
%FORMAT(5E16.8)
  0.00000000E+00  0.00000000E+00  5.31441000E+05
%FLAG LENNARD_JONES_BCOEF
%FORMAT(5E16.8)
  0.00000000E+00  0.00000000E+00  7.29000000E+02
%FLAG BONDS_INC_HYDROGEN
%FORMAT(10I8)
       0       3       1       6       9       1
%FLAG BONDS_WITHOUT_HYDROGEN
%FORMAT(10I8)
       3       6       2
%FLAG ANGLES_INC_HYDROGEN
%FORMAT(10I8)
       0       3       6       1       3       6       9       1
%FLAG ANGLES_WITHOUT_HYDROGEN
%FORMAT(10I8)

%FLAG DIHEDRALS_INC_HYDROGEN
%FORMAT(10I8)
       0       3       6       9       1
%FLAG DIHEDRALS_WITHOUT_HYDROGEN
%FORMAT(10I8)

%FLAG EXCLUDED_ATOMS_LIST
%FORMAT(10I8)
       2       3       4       3       4       4       0
%FLAG RADII
%FORMAT(5E16.8)
  1.20000000E+00  1.50000000E+00  1.50000000E+00  1.20000000E+00
%FLAG SCREEN
%FORMAT(5E16.8)
  8.50000000E-01  8.50000000E-01  8.50000000E-01  8.50000000E-01
)";

constexpr const char* kInpcrd = R"(peroxide
    4
  -0.2000000-101.0000000   0.0000000   0.0000000-100.0000000   0.0000000
   1.5000000-100.0000000   0.0000000   1.7000000-100.0000000   1.0000000
)";

constexpr const char* kPdb = R"(REMARK   1 peroxide
HETATM    1  H1  PEO A   1      -0.200-101.000   0.000  1.00  0.00           H
HETATM    2  O1  PEO A   1       0.000-100.000   0.000  1.00  0.00           O
HETATM    3  O2  PEO A   1       1.500-100.000   0.000  1.00  0.00           O
HETATM    4  H2  PEO A   1       1.700-100.000   1.000  1.00  0.00           H
END
)";

/// HCT with salt and a cut-off, in OpenMM's forms, and a restraint.
constexpr const char* kCustomXml = R"xml(<?xml version="1.0" ?>
<System type="System" version="1">
 <Particles><Particle mass="1"/><Particle mass="16"/><Particle mass="16"/><Particle mass="1"/></Particles>
 <Constraints/>
 <Forces>
  <Force type="CustomGBForce" version="2" method="1" cutoff=".8">
   <PerParticleParameters><Parameter name="charge"/><Parameter name="or"/><Parameter name="sr"/></PerParticleParameters>
   <ComputedValues>
    <Value name="I" type="2" expression="select(step(r+sr2-or1), 0.5*(1/L-1/U+0.25*(r-sr2^2/r)*(1/(U^2)-1/(L^2))+0.5*log(L/U)/r), 0);U=r+sr2;L=max(or1, D);D=abs(r-sr2)"/>
    <Value name="B" type="0" expression="1/(1/or-I)"/>
   </ComputedValues>
   <EnergyTerms>
    <Term type="0" expression="-0.5*138.935485*(1/in-exp(-kappa*B)/out)*charge^2/B; out=78.5; in=2; kappa=.9"/>
    <Term type="2" expression="-138.935485*(1/in-exp(-kappa*f)/out)*charge1*charge2*(1/f-1.25);f=sqrt(r^2+B1*B2*exp(-r^2/(4*B1*B2))); out=78.5; in=2; kappa=0.9"/>
   </EnergyTerms>
   <Particles>
    <Particle param1=".4" param2=".111" param3=".0888"/><Particle param1="-.4" param2=".141" param3=".1128"/>
    <Particle param1="-.4" param2=".141" param3=".1128"/><Particle param1=".4" param2=".111" param3=".0888"/>
   </Particles>
  </Force>
  <Force type="CustomExternalForce" version="1" energy="0.5*k*((x-x0)^2+(y-y0)^2+(z-z0)^2)">
   <PerParticleParameters><Parameter name="x0"/><Parameter name="y0"/><Parameter name="z0"/></PerParticleParameters>
   <GlobalParameters><Parameter name="k" default="100"/></GlobalParameters>
   <Particles><Particle index="1" param1="0" param2="-9" param3="0"/></Particles>
  </Force>
 </Forces>
</System>
)xml";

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
