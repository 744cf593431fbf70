"""Periodic systems, custom forces and Amber's files against OpenMM, and trajectories in MDTraj."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from support import ROOT

import lockstep

openmm = pytest.importorskip("openmm")
mdtraj = pytest.importorskip("mdtraj")
parmed = pytest.importorskip("parmed")
app, unit = pytest.importorskip("openmm.app"), pytest.importorskip("openmm.unit")

SYSTEM, PDB = (str(ROOT / f"inputs/md/peptide.{ending}.gz") for ending in ("xml", "pdb"))


def peptide():
    with gzip.open(PDB, "rt") as text:
        pdb = app.PDBFile(text)
    model = app.Modeller(pdb.topology, pdb.positions)
    model.deleteWater()
    return model


def reference(system, positions):
    platform = openmm.Platform.getPlatformByName("Reference")
    context = openmm.Context(system, openmm.VerletIntegrator(0.001), platform)
    context.setPositions(positions)
    context.computeVirtualSites()
    return context.getState(getPositions=True, getEnergy=True, getForces=True)


def check(system, positions, ours=None, tolerance=1e-9, **options):
    state = reference(system, positions)
    found = lockstep.md.energy(ours or system, state, precision="double", **options)
    forces = state.getForces(asNumpy=True)._value
    assert found.total == pytest.approx(state.getPotentialEnergy()._value, rel=tolerance)
    np.testing.assert_allclose(found.forces, forces, atol=tolerance * 100 * np.abs(forces).max())


def fluid(method, atoms=60):
    """Charged atoms on a disturbed lattice, in a triclinic box."""
    random = np.random.default_rng(1)
    system, pairs = openmm.System(), openmm.NonbondedForce()
    box = np.array([[2.1, 0, 0], [0.3, 2.0, 0], [-0.2, 0.4, 2.2]])
    system.setDefaultPeriodicBoxVectors(*box)
    for atom in range(atoms):
        system.addParticle(12)
        pairs.addParticle(random.uniform(-0.5, 0.5), random.uniform(0.2, 0.3), atom % 3)
    pairs.setNonbondedMethod(method)
    pairs.setCutoffDistance(0.7)
    pairs.addException(0, 1, 0.1, 0.2, 0.3)
    system.addForce(pairs)
    sites = np.indices((4, 4, 4)).reshape(3, -1).T[:atoms]
    return system, pairs, (sites + random.uniform(0, 0.4, sites.shape)) / 4 @ box


@pytest.mark.parametrize("method", ["CutoffNonPeriodic", "CutoffPeriodic", "PME"])
def test_switches_offsets_and_virtual_sites(method):
    system, pairs, x = fluid(getattr(openmm.NonbondedForce, method))
    pairs.setUseSwitchingFunction(True)
    pairs.setSwitchingDistance(0.5)
    pairs.setPMEParameters(3.1, 22, 17, 26)
    pairs.setExceptionsUsePeriodicBoundaryConditions(True)
    pairs.addGlobalParameter("scale", 0.4)
    pairs.addParticleParameterOffset("scale", 3, 1, 0, 0)
    pairs.addExceptionParameterOffset("scale", 0, 1, 0.1, 0.2)
    weights = [0.5, 0.25, 0.25], [-1, 1, 0], [-1, 0, 1]
    sites = [
        openmm.TwoParticleAverageSite(4, 5, 0.4, 0.6),
        openmm.OutOfPlaneSite(8, 9, 12, 0.3, 0.4, 0.5),
        openmm.LocalCoordinatesSite([16, 17, 20], *weights, openmm.Vec3(0.1, 0.05, 0.2)),
    ]
    for atom, site in zip((51, 54, 57), sites, strict=True):
        system.setParticleMass(atom, 0)
        system.setVirtualSite(atom, site)
    check(system, x)


@pytest.mark.parametrize("periodic", [False, True])
def test_custom_forces(periodic):
    kind = openmm.NonbondedForce
    system, _, x = fluid(kind.PME if periodic else kind.NoCutoff)
    bond = openmm.CustomBondForce("k*(1-exp(-a*(r-0.4)))^2; a=2*sqrt(k)/k")
    bond.addPerBondParameter("k")
    bond.addBond(0, 3, [30])
    angle = openmm.CustomAngleForce("g*(cos(theta)-0.3)^2")
    angle.addGlobalParameter("g", 17)
    angle.addAngle(1, 50, 7)
    torsion = openmm.CustomTorsionForce("erfc(theta)+atan2(theta,2)*step(theta+9)")
    torsion.addTorsion(2, 19, 33, 58)
    spring = openmm.HarmonicBondForce()
    spring.addBond(4, 55, 0.6, 100)
    for force in (bond, angle, torsion, spring):
        force.setUsesPeriodicBoundaryConditions(periodic)
    wall = openmm.CustomExternalForce("50*max(0,periodicdistance(x,y,z,0.1,5,0.2)-0.3)^2+z")
    wall.addParticle(40)
    pairs = openmm.CustomNonbondedForce("w(t1,t2)*u1*u2/(0.1+r^2)^3+bump(r)")
    pairs.addPerParticleParameter("t")
    pairs.addComputedValue("u", "1+t/2")
    pairs.addTabulatedFunction("w", openmm.Discrete2DFunction(2, 2, [1, 2, 2, 3]))
    pairs.addTabulatedFunction("bump", openmm.Continuous1DFunction([3, 1, 2, 0], 0.1, 0.55))
    for atom in range(len(x)):
        pairs.addParticle([atom % 2])
    pairs.addExclusion(0, 1)
    pairs.setNonbondedMethod(pairs.CutoffPeriodic if periodic else pairs.NoCutoff)
    pairs.setCutoffDistance(0.7)
    pairs.setUseSwitchingFunction(periodic)
    pairs.setSwitchingDistance(0.6)
    for force in (bond, angle, torsion, spring, wall, pairs):
        system.addForce(force)
    check(system, x)
    pairs.setUseLongRangeCorrection(True)  # OpenMM integrates the tail to 1e-5.
    check(system, x, tolerance=1e-6)
    pairs.addInteractionGroup(range(10), range(5, 60))
    check(system, x, tolerance=1e-6)


def test_all_that_is_unsupported_is_named_at_once():
    system, _, x = fluid(openmm.NonbondedForce.LJPME)
    for force in (openmm.DrudeForce(), openmm.CustomBondForce("k*r"), openmm.RBTorsionForce()):
        system.addForce(force)
    for atom in range(3):
        system.addConstraint(atom, atom + 1, 0.5)
    with pytest.raises(ValueError, match=r"LJPME.*DrudeForce.*'k' has no.*RBTorsionForce.*chain"):
        lockstep.md.energy(system, x)


def prmtop_of(model, files, **options):
    system = app.ForceField(*files).createSystem(model.topology, rigidWater=False, **options)
    structure = parmed.openmm.load_topology(model.topology, system, model.positions)
    structure.save("made.prmtop", overwrite=True)
    return app.AmberPrmtopFile("made.prmtop")


@pytest.mark.parametrize("solvent", ["GBn", "GBn2"])
def test_a_prmtop_with_cmap_in_the_neck_models(solvent):
    model = peptide()
    model.topology.setPeriodicBoxVectors(None)
    prmtop_of(model, ["amber19/protein.ff19SB.xml"])
    structure = parmed.load_file("made.prmtop")
    parmed.tools.changeRadii(structure, "mbondi3").execute()
    structure.save("made.prmtop", overwrite=True)
    assert "CMAP" in Path("made.prmtop").read_text()
    system = app.AmberPrmtopFile("made.prmtop").createSystem(implicitSolvent=getattr(app, solvent))
    check(system, model.positions, "made.prmtop", solvent=solvent)


def test_a_charmm_prmtop_with_nbfix():
    model = peptide()
    model.topology.setPeriodicBoxVectors(None)
    prmtop_of(model, ["amber19/protein.ff19SB.xml"])
    structure = parmed.amber.ChamberParm.from_structure(parmed.load_file("made.prmtop"))
    atoms = structure.atoms
    structure.improper_types.append(parmed.ImproperType(40, 180, list=structure.improper_types))
    structure.impropers.append(parmed.Improper(*atoms[6:10], structure.improper_types[0]))
    structure.urey_bradley_types.append(parmed.BondType(9, 2, list=structure.urey_bradley_types))
    structure.urey_bradleys.append(
        parmed.UreyBradley(atoms[6], atoms[10], structure.urey_bradley_types[0])
    )
    structure.remake_parm()
    parmed.tools.changeLJPair(structure, "@/O", "@/N", 3.1, 0.4).execute()
    structure.parm_data["LENNARD_JONES_14_ACOEF"][0] *= 2
    structure.write_parm("made.prmtop")
    system = app.AmberPrmtopFile("made.prmtop").createSystem()
    assert {"CustomNonbondedForce", "ImproperTorsionForce"} < {
        f.getName() for f in system.getForces()
    }
    check(system, model.positions, "made.prmtop", solvent="none")


def test_water_in_a_box_is_rigid_without_a_bond_between_its_hydrogens():
    model, files = peptide(), ["amber14/protein.ff14SB.xml", "amber14/tip3p.xml"]
    model.addSolvent(app.ForceField(*files), boxSize=openmm.Vec3(2.2, 2.3, 2.4))
    prmtop = prmtop_of(model, files, nonbondedMethod=app.PME)
    system = app.ForceField(*files).createSystem(model.topology, app.PME, 0.9, rigidWater=True)
    check(system, model.positions, "made.prmtop", tolerance=1e-5)
    start = lockstep.md.run("made.prmtop", model.positions, steps=0)
    assert start.constraints == system.getNumConstraints()
    *pair, length = system.getConstraintParameters(system.getNumConstraints() - 1)
    assert np.linalg.norm(np.subtract(*start.positions[pair])) == pytest.approx(length._value)
    flexible = prmtop.createSystem(app.PME, 0.9, rigidWater=False)
    check(flexible, model.positions, "made.prmtop", rigid_water=False)


def test_settings_that_would_be_ignored_are_refused():
    system, _, x = fluid(openmm.NonbondedForce.PME)
    system.addForce(openmm.MonteCarloBarostat(5, 320))
    with pytest.raises(ValueError, match="give --pressure instead"):
        lockstep.md.run(system, x, global_parameters="MonteCarloPressure=9")
    system, _, x = fluid(openmm.NonbondedForce.NoCutoff)
    system.addForce(wall := openmm.CustomExternalForce("periodicdistance(x,y,z,0,0,0)^3"))
    wall.addParticle(50)
    check(system, x)
    state = reference(system, x)
    system.setDefaultPeriodicBoxVectors(*3 * np.eye(3))
    with pytest.raises(ValueError, match="make the two boxes equal"):
        lockstep.md.energy(system, state)


def with_bonds_of_tleaps_water(path):
    """Four-site water from tleap has no angle, but bonds from H to H and to its extra point."""
    structure = parmed.load_file(path)
    types = [parmed.BondType(0, r, list=structure.bond_types) for r in (1.5136, 0.125)]
    structure.bond_types.extend(types)
    for water in (residue for residue in structure.residues if len(residue) == 4):
        oxygen, first, second, point = water.atoms
        point.name = point.type = "EP"
        structure.bonds.append(parmed.Bond(first, second, types[0]))
        structure.bonds.append(parmed.Bond(oxygen, point, types[1]))
    structure.angles[:] = [angle for angle in structure.angles if len(angle.atom2.residue) != 4]
    structure.remake_parm()
    structure.write_parm(path)
    return app.AmberPrmtopFile(path)


def test_a_solvated_prmtop_has_pme_by_default_and_starts_from_netcdf_or_mmcif():
    model, files = peptide(), ["amber14/protein.ff14SB.xml", "amber14/tip4pew.xml"]
    model.addSolvent(app.ForceField(*files), "tip4pew", boxSize=openmm.Vec3(2.2, 2.3, 2.4))
    prmtop_of(model, files, nonbondedMethod=app.PME)
    prmtop = with_bonds_of_tleaps_water("made.prmtop")
    system = prmtop.createSystem(app.PME, 0.9)
    assert any(map(system.isVirtualSite, range(system.getNumParticles())))
    check(system, model.positions, "made.prmtop")
    state = reference(system, model.positions)
    expected = lockstep.md.energy("made.prmtop", state).total

    restart = parmed.amber.Rst7(natom=system.getNumParticles())
    restart.time = 7
    restart.coordinates = 10 * state.getPositions(asNumpy=True)._value
    restart.vels, restart.box = np.ones_like(restart.coordinates), [22, 23, 24, 90, 90, 90]
    restart.write("made.ncrst", netcdf=True)
    assert lockstep.md.energy("made.prmtop", "made.ncrst").total == pytest.approx(expected, 1e-6)
    dynamics = lockstep.md.Dynamics("made.prmtop", "made.ncrst")
    assert (dynamics.time, dynamics.velocities[0, 0]) == (7, pytest.approx(0.1))
    Path("short.ncrst").write_bytes(Path("made.ncrst").read_bytes()[:-20])
    with pytest.raises(ValueError, match="cut short"):
        lockstep.md.energy("made.prmtop", "short.ncrst")
    with Path("made.cif").open("w") as file:
        app.PDBxFile.writeFile(prmtop.topology, state.getPositions(), file)
    assert lockstep.md.energy("made.prmtop", "made.cif").total == pytest.approx(expected, 1e-3)


@pytest.mark.parametrize("ending", ["dcd", "xtc", "nc", "pdb"])
def test_mdtraj_reads_each_trajectory_with_its_box_across_a_resume(ending):
    with gzip.open(SYSTEM, "rt") as text:
        system = openmm.XmlSerializer.deserialize(text.read())
    system.setDefaultPeriodicBoxVectors([2.5, 0, 0], [0.01, 2.5, 0], [-0.02, 0.03, 2.5])
    options = {"pressure": 5000, "barostat_every": 1, "dt": 0.0005, "trajectory_every": 2}
    chosen = {"trajectory": f"a.{ending}", "trajectory_atoms": "!:6-99", "output": "a.h5"}
    lockstep.md.run(system, PDB, steps=3, **options, **chosen)
    result = lockstep.md.run(system, PDB, steps=6, output="a.h5", resume=True)
    lockstep.md.run(
        system, PDB, steps=6, **options, **{**chosen, "trajectory": f"b.{ending}", "output": "b.h5"}
    )
    assert Path(f"a.{ending}").read_bytes() == Path(f"b.{ending}").read_bytes()

    kept = mdtraj.load(PDB).topology.select("not resid 5 to 98")
    topology = mdtraj.load(PDB).topology.subset(kept)
    read = mdtraj.load("a.pdb") if ending == "pdb" else mdtraj.load(f"a.{ending}", top=topology)
    assert (read.n_frames, read.topology.n_residues) == (3, topology.n_residues)
    assert [str(atom) for atom in read.topology.atoms] == [str(atom) for atom in topology.atoms]
    box = np.array(result.box)
    if ending != "pdb":  # MDTraj takes one box for all of a PDB file's models.
        np.testing.assert_allclose(read.unitcell_vectors[-1], box, atol=1e-5)
    images = (read.xyz[-1] - result.positions[kept]) @ np.linalg.inv(box)
    np.testing.assert_allclose(images, np.round(images), atol=3e-4)
    bonds = [(a.index, b.index) for a, b in topology.bonds]
    assert mdtraj.compute_distances(read, bonds, periodic=False).max() < 0.17
