"""Meson correlators and their effective masses."""

from collections.abc import Callable
from typing import Any

import h5py
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .._hdf5 import attribute
from .axes import Array, PlotError, legend, panels, say, standard_error
from .gauge import averaged_indices

MASSES = {"pion": "pion", "rho": "rho", "pcac": "PCAC"}

# Gives the masses by the names that they have in a run file and in a result alike.
Lookup = Callable[[str], Any]


def decay(axes: Axes, correlators: dict[str, tuple[Array, Array]]) -> None:
    for name, (means, errors) in correlators.items():
        positive = np.where(means > 0, means, np.nan)
        axes.errorbar(np.arange(len(means)), positive, errors, fmt="o-", lw=0.9, ms=3, label=name)
    axes.set(ylabel="correlator C(t), where positive", yscale="log")


def plateaus(axes: Axes, lookup: Lookup) -> None:
    highest = 0.0
    for (key, name), colour in zip(MASSES.items(), ("C0", "C1", "C2"), strict=True):
        masses = lookup(f"{key}_effective_mass")
        errors = np.broadcast_to(lookup(f"{key}_effective_mass_error"), masses.shape)
        mass, error = lookup(f"{key}_mass"), lookup(f"{key}_mass_error")
        label = name
        if np.isfinite(mass):
            digits = max(0, 1 - int(np.floor(np.log10(error)))) if error > 0 else 4
            label = f"{name} {mass:.{digits}f}" + (f" ± {error:.{digits}f}" if error > 0 else "")
            window = np.asarray(lookup(f"{key}_mass_window")) + np.array([-0.3, 0.3])
            axes.plot(window, [mass, mass], color=colour, linewidth=0.9)
            axes.fill_between(window, mass - error, mass + error, color=colour, alpha=0.3, lw=0)
            highest = max(highest, mass)
        times = np.arange(len(masses))
        axes.errorbar(times[1:], masses[1:], errors[1:], fmt="o", color=colour, ms=3, label=label)
    if highest > 0:  # The first slices, far above the plateaus, would flatten them.
        axes.set_ylim(top=min(axes.get_ylim()[1], 2 * highest))
        axes.set_ylim(bottom=max(axes.get_ylim()[0], -highest / 2))
    axes.set(ylabel="effective mass $am$")


def draw_correlators(
    figure: Figure, correlators: dict[str, tuple[Array, Array]], lookup: Lookup
) -> None:
    """Draw each correlator's means and errors. There are none if every file was discarded."""
    if not correlators:
        say(panels(figure, 1)[0], "no correlators after the discarded updates")
        return
    left, right = panels(figure, 2)
    decay(left, correlators)
    plateaus(right, lookup)
    for axes in (left, right):
        axes.set(xlabel="t / a, from the source")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        legend(axes)


def correlator_file(figure: Figure, file: h5py.File) -> str:
    if "correlators" not in file:
        raise PlotError("holds no measurements")
    records = file["correlators"][:][averaged_indices(file, "correlators", 0)]
    channels = {"pion": records[:, 0], "rho": records[:, 2:].mean(1)} if len(records) else {}
    draw_correlators(
        figure,
        {
            name: (values.mean(0), np.apply_along_axis(standard_error, 0, values))
            for name, values in channels.items()
        },
        lambda key: file[key][:] if key in file else attribute(file, key),
    )
    kappa, csw = (attribute(file, f"parameters/{name}") for name in ("kappa", "csw"))
    return f"{attribute(file, 'lattice')}, κ = {kappa:g}, csw = {csw:g}"
