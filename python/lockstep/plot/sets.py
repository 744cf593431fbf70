"""Sets of replicas, whose members each have a run file of their own."""

from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .._hdf5 import attribute, damage_as_error, open_run_file, replica_path
from .axes import MAX_POINTS, Array, legend, panels, printable, standard_error
from .gauge import averaged_indices, flow_curves, lattice_of
from .potts import contact_map

MAX_HISTORIES = 10  # The most replicas whose time series are drawn, one in each colour.
MAX_MAPS = 5  # The most contact maps that are drawn of a list of alignments.
COUPLINGS = {"sf_coupling": r"SF coupling $\bar g^2$", "flow_coupling": r"flow coupling $\bar g^2$"}


def replicas_of(file: h5py.File, path: Path) -> Iterator[tuple[str, h5py.File]]:
    """Open the run file of each replica of a set that has begun, one at a time."""
    for name in attribute(file, "replicas").split("\n"):
        if (own := replica_path(path, name)).exists():
            with damage_as_error(own), open_run_file(own) as replica:
                yield name, replica


def mean_and_error(series: Array) -> tuple[float, float]:
    return (float(series.mean()), standard_error(series)) if len(series) else (np.nan, np.nan)


def overlay(axes: Axes, x: Array, y: Array) -> None:
    if len(axes.lines) < MAX_HISTORIES:
        step = len(y) // MAX_POINTS + 1
        axes.plot(x[::step], y[::step], linewidth=0.6, alpha=0.8)


def compare(axes: Axes, means: list[tuple[float, float]], pooled: tuple[float, float]) -> None:
    """Draw each replica's mean, over the band of the mean that the program found for them all."""
    values, errors = np.reshape(means, (-1, 2)).T
    axes.errorbar(np.arange(len(values)), values, errors, fmt="o", elinewidth=0.8)
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    mean, error = pooled
    if np.isfinite(mean):
        label = f"all replicas: {mean:.7g}" + (f" ± {error:.2g}" if error > 0 else "")
        axes.axhline(mean, color="C1", label=label)
        if error > 0:
            axes.axhspan(mean - error, mean + error, color="C1", alpha=0.25, linewidth=0)
    legend(axes)


def couplings(axes: Axes, key: str, betas: Array, means: Array, errors: Array) -> None:
    """Draw a scan's running coupling, which takes the Polyakov loop's place."""
    order = np.argsort(betas)
    axes.errorbar(betas[order], means[order], errors[order], fmt="o-", lw=0.9)
    axes.set(xlabel="β", ylabel=COUPLINGS[key])


def gauge_set(figure: Figure, file: h5py.File, path: Path) -> str:
    is_scan = "," in str(attribute(file, "parameters/beta", ""))
    has_flow = int(attribute(file, "parameters/flow-every", 0)) > 0
    grid = panels(figure, 2 + has_flow)
    betas: list[float] = []
    plaquettes, moduli, lattice = [], [], ""
    for _, replica in replicas_of(file, path):
        lattice, discard = lattice_of(replica), int(attribute(replica, "discarded"))
        betas.append(attribute(replica, "parameters/beta"))
        series = replica["plaquette"][:]
        plaquettes.append(mean_and_error(series[discard:]))
        loop = [replica.get(f"polyakov_{part}", np.zeros(0))[discard:] for part in ("re", "im")]
        moduli.append(mean_and_error(np.hypot(*loop)))
        if not is_scan:
            overlay(grid[0], np.arange(1, len(series) + 1), series)
        if has_flow and "flow" in replica and len(kept := averaged_indices(replica, "flow", 0)):
            t, curves = flow_curves(replica, kept, "parameters/flow-", lattice)
            colour = list(dict.fromkeys(betas)).index(betas[-1]) if is_scan else len(betas) - 1
            label = f"β = {betas[-1]:g}" if is_scan and betas.count(betas[-1]) == 1 else None
            grid[2].plot(t, curves.mean(0), f"C{colour % 10}", linewidth=0.9, label=label)
    if has_flow:
        grid[2].set(xlabel="flow time $t/a^2$", ylabel=r"$t^2 \langle E \rangle$ of each replica")
        legend(grid[2])
    pooled = [file.get(name, np.full(1, np.nan))[:] for name in ("plaquette", "plaquette_error")]
    if not is_scan:
        grid[0].set(xlabel="update", ylabel="plaquette")
        compare(grid[1], plaquettes, (pooled[0][0], pooled[1][0]))
        grid[1].set(xlabel="replica", ylabel="mean plaquette")
        return f"{lattice}, β = {betas[0]:g}" if betas else "no replica has begun"
    shown = [(grid[0], plaquettes, "plaquette"), (grid[1], moduli, "|Polyakov|")]
    if key := next((key for key in COUPLINGS if key in file), None):
        shown.pop()
        couplings(grid[1], key, *(file[name][:] for name in ("beta", key, f"{key}_error")))
    for axes, means, name in shown:
        values, errors = np.reshape(means, (-1, 2)).T
        axes.errorbar(betas, values, errors, fmt="o", elinewidth=0.8, label="replica")
        axes.set(xlabel="β", ylabel=name)
    if "beta" in file:
        order = np.argsort(file["beta"][:])
        combined = (values[order] for values in (file["beta"][:], *pooled))
        grid[0].errorbar(*combined, color="C1", lw=0.9, zorder=3, label="all replicas")
    legend(grid[0])
    return lattice or "no replica has begun"


def md_set(figure: Figure, file: h5py.File, path: Path) -> str:
    figure.set_size_inches(10, 7)
    grid = figure.subplots(2, 2, width_ratios=(3, 2))
    names = {"potential": "potential energy (kJ/mol)", "temperature": "temperature (K)"}
    for (series, comparison), (name, label) in zip(grid, names.items(), strict=True):
        means = []
        for _, replica in replicas_of(file, path):
            step, values = replica["step"][:], replica[name][:]
            overlay(series, replica["time"][:], values)
            means.append(mean_and_error(values[step - step[0] > attribute(replica, "discarded")]))
        series.set(xlabel="time (ps)", ylabel=label)
        pooled = (attribute(file, name, np.nan), attribute(file, f"{name}_error", np.nan))
        compare(comparison, means, pooled)
        comparison.set(xlabel="replica", ylabel=f"mean {label}")
    return "molecular dynamics"


def potts_set(figure: Figure, file: h5py.File, path: Path) -> str:
    fitted = sum("scores" in replica for _, replica in replicas_of(file, path))
    count = 1 + min(fitted, MAX_MAPS)
    rows, columns = (count + 2) // 3, min(count, 3)
    figure.set_size_inches(max(6.4, 4.8 * columns), 4.2 * rows)
    descent, *maps = (figure.add_subplot(rows, columns, i + 1) for i in range(count))
    for name, replica in replicas_of(file, path):
        if len(objective := replica["objective"][:]) > 0:
            descent.plot(objective / objective[0], linewidth=0.7)
        if "scores" in replica and maps:
            maps[0].set_title(printable(name), fontsize="medium", parse_math=False)
            contact_map(figure, maps.pop(0), replica)
    descent.set(xlabel="iteration", ylabel="objective / starting objective")
    descent.xaxis.set_major_locator(MaxNLocator(integer=True))
    return f"{fitted:,} fitted"
