/// The md application's parsers, with small valid files for mutations to start from.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fuzz/targets/targets.hpp"
#include "lockstep/expression/program.hpp"
#include "lockstep/md/files.hpp"
#include "md/formats/openmm/pattern.hpp"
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
  const expression::Scope scope{
      {"x"},
      {{"k", 100}},
      {{"t", {.values = {1, 2, 0}, .max = 1}}, {"n", {.values = {1, 2}, .extents = {2}}}}};
  md::ParsedExpression(scope, bytes).matches("_k*(x-_x)^2", captures);
  expression::Graph graph(scope);
  static_cast<void>(compile(graph, {graph.derivative(graph.parse(bytes), "x")})(std::array{0.3}));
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
<Force type="CMAPTorsionForce"><Maps><Map size="2"><Energy e="1"/><Energy e="2"/><Energy e="3"/><Energy e="4"/></Map></Maps>
<Torsions><Torsion a1="0" a2="1" a3="2" a4="3" b1="3" b2="0" b3="1" b4="2" map="0"/></Torsions></Force>
<Force type="CustomBondForce" energy="k*r"><PerBondParameters><Parameter name="k"/></PerBondParameters>
<Bonds><Bond p1="0" p2="3" param1="2"/></Bonds></Force>
<Force type="CustomNonbondedForce" energy="a(t1,t2)/r^12-a(t1,t2)/r^6" method="1" cutoff="2">
<PerParticleParameters><Parameter name="t"/></PerParticleParameters>{}<Functions>
<Function name="a" type="Discrete2DFunction" xsize="1" ysize="1"><Values><Value v="1"/></Values></Function></Functions></Force>
</Forces></System>)",
                                  four(R"(mass="12")"), four(R"(q=".1" sig=".3" eps="1")"),
                                  four(R"(q=".1" r=".15" scale=".8")"), four(R"(param1="0")"))};
}

Seeds coordinate_seeds(const Workspace& /*workspace*/) {
  const std::string inpcrd = kInpcrd;
  const std::string loose_pdb =
      "CRYST1 9\nATOM 1 H 0.1 0.2 0.3 1\nATOM 2 O 1.0 0.0 0.0 1\nATOM 3 O 2.0 0.0 0.0 1\n"
      "ATOM 4 H 3.0 0.0 1.0 1\nENDMDL\nATOM 1 H 0.1 0.2 0.3 1\n";
  const std::string mmcif =
      "data_x\n_cell.length_a 30\nloop_\n_atom_site.label_atom_id\n_atom_site.Cartn_x\n"
      "_atom_site.Cartn_y\n_atom_site.Cartn_z\nH 0.1 0.2 0.3\nO 1.0 0 0\n'O' 2.0(1) 0 0\nH 3 0 1\n";
  return {inpcrd,
          inpcrd + inpcrd.substr(inpcrd.find("  -0.2")),
          kPdb,
          loose_pdb,
          mmcif,
          R"(<State type="State" stepCount="5" time=".01"><Parameters k="100"/><Positions>
<Position x="0" y="0" z="0"/><Position x=".1" y="0" z="0"/><Position x=".2" y=".1" z="0"/>
<Position x=".3" y=".1" z=".1"/></Positions><Velocities/>
<Lockstep><Settings dt=".002" restrain="0-1"/><Parts><Part name="atoms" digest="0"/></Parts>
<Noise key="1f" state="2e"/><References><Reference x="0" y="0" z="0"/><Reference x="1" y="0" z="0"/>
<Reference x="2" y="0" z="0"/><Reference x="3" y="0" z="0"/></References></Lockstep></State>)"};
}

Seeds expression_seeds(const Workspace& /*workspace*/) {
  return {"k*(x-1.5e0)^2", "a*b^2; b = x-c; c=.5; a=k", "select(step(x),t(x)^-2,n(x))/max(x,1)"};
}

Seeds selection_seeds(const Workspace& /*workspace*/) {
  return {"0-1, 3", "Heavy", "(@/O|@1-2)&!solute|@4"};
}

}  // namespace

std::vector<Parser> md_parsers() {
  return {{"prmtop", try_prmtop, prmtop_seeds,
           "SCNB_SCALE_FACTOR|HBOND_ACOEF|CMAP|%FORMAT|       0|      -3|********"},
          {"system-xml", try_system, system_seeds,
           " usesPeriodic=\"1\"| useSwitchingFunction=\"1\"|<Functions><Function/></Functions>|"
           "<Exclusions><Exclusion/></Exclusions>|<![CDATA[|]]>|<!--|-->|&#10;|<a/>"},
          {"coordinates", try_coordinates, coordinate_seeds,
           "MODEL|_atom_site.|CDF\x01|<Velocity x=\"1\" y=\"1\" z=\"1\"/>|&#10;|************"},
          {"expression", try_expression, expression_seeds, "_|a=a*a;|atan2(|1e308"},
          {"selection", try_selection, selection_seeds, "all|none|:WAT|@%|="}};
}

}  // namespace lockstep::test::fuzz
