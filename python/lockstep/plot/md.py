"""The energies of a run or of a minimisation."""

import h5py
import numpy as np
from matplotlib.figure import Figure

from .._hdf5 import attribute
from .axes import history, panels


def md_run(figure: Figure, file: h5py.File) -> str:
    step, time, potential, kinetic = (file[n][:] for n in ("step", "time", "potential", "kinetic"))
    left_out = attribute(file, "discarded" if "discarded" in file.attrs else "parameters/discard")
    discarded = int(np.count_nonzero(step - step[:1] <= left_out))
    series = {
        "potential energy\n(kJ/mol)": potential,
        "kinetic energy\n(kJ/mol)": kinetic,
        "total energy\n(kJ/mol)": potential + kinetic,
        "temperature\n(K)": file["temperature"][:],
    }
    pressure = attribute(file, "parameters/pressure") if "density" in file else "none"
    if pressure != "none":
        series["density\n(g/ml)"] = file["density"][:]
    figure.set_size_inches(8, 1.75 * len(series))
    rows = figure.subplots(len(series), sharex=True)
    for axes, (name, values) in zip(rows, series.items(), strict=True):
        history(axes, time, values, discarded)
        axes.set(xlabel="time (ps)", ylabel=name)
        axes.label_outer()
    figure.align_ylabels()
    integrator = attribute(file, "parameters/integrator")
    bath = f" at {attribute(file, 'parameters/temperature'):g} K" * (integrator == "langevin")
    if pressure != "none":
        bath += f" and {pressure:g} bar"
    return f"{integrator}{bath}, steps of {1000 * attribute(file, 'parameters/dt'):g} fs"


def md_minimize(figure: Figure, file: h5py.File) -> str:
    ring, done = file["minimizer/recent_values"][:], int(attribute(file, "minimizer/iterations"))
    iterations = np.arange(max(0, done + 1 - len(ring)), done + 1)
    (axes,) = panels(figure, 1)
    # After a switch to double precision, the minimiser counts from 0 again.
    before = int(attribute(file, "mixed/iterations")) if "mixed" in file else 0
    history(axes, before + iterations, ring[iterations % len(ring)])
    axes.set(xlabel="iteration", ylabel="potential energy (kJ/mol)")
    return f"minimisation, {before + done:,} iterations"
