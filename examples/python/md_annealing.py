"""Take a system from OpenMM, relax it, anneal it, and go on at room temperature."""

from pathlib import Path

import openmm
import openmm.app

import lockstep

inputs = Path(__file__).resolve().parents[2] / "inputs/md"
system = openmm.XmlSerializer.deserialize((inputs / "glycol.xml").read_text())
pdb = openmm.app.PDBFile(str(inputs / "glycol.pdb"))

relaxed = lockstep.md.minimize(system, pdb.positions)
dynamics = lockstep.md.Dynamics(system, relaxed, temperature=600, friction=5)
for temperature in (600, 500, 400, 300):
    dynamics.temperature = temperature
    dynamics.step(500)
    energy = dynamics.energy()
    if lockstep.rank() == 0:
        print(f"{dynamics.time:.1f} ps at {temperature} K: {energy.potential:.2f} kJ/mol")

run = lockstep.md.run(system, dynamics, steps=4000, report_every=20)
run.plot("energies.png", overwrite=True)
if lockstep.rank() == 0:
    print(f"positions of shape {run.positions.shape}, after {run.time:.1f} ps")
