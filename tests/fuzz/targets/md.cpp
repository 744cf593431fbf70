/// The md application's parsers, with small valid files for mutations to start from.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fuzz/targets/targets.hpp"
#include "lockstep/md/files.hpp"
#include "md/formats/openmm/expression.hpp"
#include "md/formats/samples.hpp"

namespace lockstep::test::fuzz {
namespace {

/// The sound files that go with the one under test.
void write_companions(const Workspace& workspace) {
  workspace.write("system", kCustomXml);
  workspace.write("inpcrd", kInpcrd);
}

void try_system(const Workspace& workspace, std::string_view /*bytes*/) {
  write_companions(workspace);
  md::load(workspace.context(), {workspace.path(), workspace.path("inpcrd")});
}

void try_prmtop(const Workspace& workspace, std::string_view bytes) {
  write_companions(workspace);
  attempt([&] {
    md::load(workspace.context(), {workspace.path(),
                                   workspace.path("inpcrd"),
                                   {.salt = 0.1, .constrain_hydrogens = true, .hydrogen_mass = 3}});
  });
  try_system(workspace, bytes);
}

void try_coordinates(const Workspace& workspace, std::string_view /*bytes*/) {
  write_companions(workspace);
  md::load(workspace.context(), {workspace.path("system"), workspace.path()});
}

void try_expression(const Workspace& /*workspace*/, std::string_view bytes) {
  md::Captures captures;
  md::Expression(bytes, {{"k", "100"}}).matches("$k*(x-$x)^2", captures);
}

void try_selection(const Workspace& workspace, std::string_view bytes) {
  write_companions(workspace);
  md::load(workspace.context(), {.system = workspace.path("system"),
                                 .coordinates = workspace.path("inpcrd"),
                                 .restrain = std::string(bytes)});
}

Seeds prmtop_seeds(const Workspace& /*workspace*/) {
  return {kPrmtop, std::string(kPrmtop) +
                       "%FLAG SCEE_SCALE_FACTOR\n%COMMENT x\n%FORMAT(5E16.8)\n  1.2E+00\n"
                       "%FLAG IPOL\n%FORMAT(1I8)\n       0\n"};
}

Seeds system_seeds(const Workspace& /*workspace*/) {
  const auto four = [](std::string_view attributes) {
    return fmt::format("<Particles>{0}{0}{0}{0}</Particles>",
                       fmt::format("<Particle {}/>", attributes));
  };
  return {kCustomXml, fmt::format(R"(<System type="System" version="1">{}
<Constraints><Constraint p1="0" p2="1" d=".1"/><Constraint p1="1" p2="2" d=".15"/></Constraints>
<Forces>
<Force type="HarmonicBondForce"><Bonds><Bond p1="2" p2="3" d=".1" k="9"/></Bonds></Force>
<Force type="HarmonicAngleForce"><Angles><Angle p1="0" p2="1" p3="2" a="2" k="9"/></Angles></Force>
<Force type="PeriodicTorsionForce"><Torsions>
<Torsion p1="0" p2="1" p3="2" p4="3" periodicity="2" phase="0" k="9"/></Torsions></Force>
<Force type="NonbondedForce" method="1" cutoff="2" rfDielectric="1">{}
<Exceptions><Exception p1="0" p2="1" q="0" sig="1" eps="0"/></Exceptions></Force>
<Force type="GBSAOBCForce" method="0" soluteDielectric="1" solventDielectric="78">{}</Force>
<Force type="CMMotionRemover" frequency="1"/>
</Forces></System>)",
                                  four(R"(mass="12")"), four(R"(q=".1" sig=".3" eps="1")"),
                                  four(R"(q=".1" r=".15" scale=".8")"))};
}

Seeds coordinate_seeds(const Workspace& /*workspace*/) {
  const std::string inpcrd = kInpcrd;
  const std::string loose_pdb =
      "CRYST1 9\nATOM 1 H 0.1 0.2 0.3 1\nATOM 2 O 1.0 0.0 0.0 1\nATOM 3 O 2.0 0.0 0.0 1\n"
      "ATOM 4 H 3.0 0.0 1.0 1\nENDMDL\nATOM 1 H 0.1 0.2 0.3 1\n";
  return {inpcrd, inpcrd + inpcrd.substr(inpcrd.find("  -0.2")), kPdb, loose_pdb,
          R"(<State type="State" stepCount="5" time=".01"><Parameters k="100"/><Positions>
<Position x="0" y="0" z="0"/><Position x=".1" y="0" z="0"/><Position x=".2" y=".1" z="0"/>
<Position x=".3" y=".1" z=".1"/></Positions><Velocities/>
<Lockstep><Settings dt=".002" restrain="0-1"/><Parts><Part name="atoms" digest="0"/></Parts>
<Noise key="1f" state="2e"/><References><Reference x="0" y="0" z="0"/><Reference x="1" y="0" z="0"/>
<Reference x="2" y="0" z="0"/><Reference x="3" y="0" z="0"/></References></Lockstep></State>)"};
}

Seeds expression_seeds(const Workspace& /*workspace*/) {
  return {"k*(x-1.5e0)^2", "a*b^2; b = x-c; c=.5; a=k"};
}

Seeds selection_seeds(const Workspace& /*workspace*/) { return {"0-1, 3", "Heavy"}; }

}  // namespace

std::vector<Parser> md_parsers() {
  return {{"prmtop", try_prmtop, prmtop_seeds,
           "SCNB_SCALE_FACTOR|HBOND_ACOEF|CMAP|%FORMAT|       0|      -3|********"},
          {"system-xml", try_system, system_seeds,
           " usesPeriodic=\"1\"| useSwitchingFunction=\"1\"|<Functions><Function/></Functions>|"
           "<Exclusions><Exclusion/></Exclusions>|<![CDATA[|]]>|<!--|-->|&#10;|<a/>"},
          {"coordinates", try_coordinates, coordinate_seeds,
           "MODEL|_atom_site.|CDF\x01|<Velocity x=\"1\" y=\"1\" z=\"1\"/>|&#10;|************"},
          {"expression", try_expression, expression_seeds, "$|a=a*a;"},
          {"selection", try_selection, selection_seeds, "all|none"}};
}

}  // namespace lockstep::test::fuzz
