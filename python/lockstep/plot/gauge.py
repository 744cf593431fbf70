"""The plaquette, the gradient flow and Wilson loops."""

import sys

import h5py
import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .._hdf5 import attribute
from .axes import Array, PlotError, chunks, history, legend, panels, say, standard_error
from .potential import Potential, cornell, plateaus, polyakov_correlator

CLOVER_ENERGY = 1  # The clover energy's index on the last axis of /flow.
SU3_REFERENCE = 0.3  # t^2 E at t0: Luscher, arXiv:1006.4518.


def crossing(t: Array, curve: Array, level: float) -> float:
    """Return where the curve first reaches the level, by cubic interpolation, or NaN."""
    reached = np.flatnonzero(curve[1:] >= level)
    if len(reached) == 0:
        return np.nan
    i = int(reached[0])
    first = max(0, min(i - 1, len(t) - 4))
    nodes = t[first : first + 4] - t[i]
    cubic = np.linalg.solve(np.vander(nodes), curve[first : first + 4])
    below, above = 0.0, t[i + 1] - t[i]
    for _ in range(sys.float_info.mant_dig):
        middle = (below + above) / 2
        below, above = (middle, above) if np.polyval(cubic, middle) < level else (below, middle)
    return float(t[i] + above)


def flow_curves(file: h5py.File, indices: Array, prefix: str, lattice: str) -> tuple[Array, Array]:
    """Return the flow times that these configurations all reach, and t^2 E of each."""
    t = file["flow_t"][:]
    slices = file["flow"].shape[2]
    margin = attribute(file, f"{prefix}margin")
    if margin == "auto":
        margin = (slices + 1) // 4 if "in time" in lattice else 0
    bulk = slice(int(margin), slices - int(margin))
    energies = [part[:, :, bulk, CLOVER_ENERGY].mean(2) for part in chunks(file["flow"])]
    curves = t**2 * np.concatenate(energies)[indices]
    common = np.isfinite(curves).all(0)  # Each flow may have an end of its own.
    return t[common], curves[:, common]


def flow_means(axes: Axes, t: Array, mean: Array, error: Array, count: int) -> None:
    label = f"mean of {count}, ± standard error" if count > 1 else "one configuration"
    axes.plot(t, mean, ".-" if len(t) <= 50 else "-", linewidth=0.9, label=label)
    axes.fill_between(t, mean - error, mean + error, alpha=0.3, linewidth=0)
    axes.set(xlabel="flow time $t/a^2$", ylabel=r"$t^2 \langle E \rangle$, clover")
    axes.legend(loc="lower right")


def flow_scale(axes: Axes, reference: float, t0: float) -> None:
    axes.axhline(reference, color="0.4", linestyle="--", linewidth=0.9)
    if np.isfinite(t0):
        axes.plot([t0], [reference], "oC3", label=f"$t_0/a^2$ = {t0:.4f}")
    axes.legend(loc="lower right")


def flow_coupling(axes: Axes, t: float, norm: float, coupling: float) -> None:
    axes.plot([t], [norm * coupling], "sC2", label=rf"$\bar g^2_{{GF}}$ = {coupling:.4f}")
    axes.legend(loc="lower right")


def flow(axes: Axes, file: h5py.File, indices: Array, prefix: str, lattice: str) -> None:
    t, curves = flow_curves(file, indices, prefix, lattice)
    mean, error = curves.mean(0), np.apply_along_axis(standard_error, 0, curves)
    error[t == 0] = 0
    flow_means(axes, t, mean, error, len(curves))
    reference = attribute(file, f"{prefix}reference")
    t0 = crossing(t, mean, reference)
    if "flow_coupling" in file:
        flow_coupling(axes, *file["flow_coupling"][:3])
    is_in_view = np.isfinite(t0) or "flow_coupling" not in file
    if is_in_view and (lattice.startswith("su3") or reference != SU3_REFERENCE):
        flow_scale(axes, reference, t0)


def loop_means(axes: Axes, means: Array, errors: Array) -> None:
    """Draw the loops, which are indexed by R - 1 and T - 1."""
    sides = np.arange(1, means.shape[1] + 1)
    colours = matplotlib.colormaps["viridis"](np.linspace(0, 0.9, len(means)))
    for r, colour in enumerate(colours):
        mean = np.where(means[r] > 0, means[r], np.nan)
        label = f"R = {r + 1}" if r % (1 + len(colours) // 10) == 0 else None
        axes.errorbar(sides, mean, errors[r], fmt="o-", color=colour, linewidth=0.9, label=label)
    axes.set(xlabel="T / a", ylabel="Wilson loop W(R, T), where positive", yscale="log")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend(axes)


def loops(axes: Axes, file: h5py.File, indices: Array) -> None:
    records = file["loops"]
    by_side = (records[:, r][indices] for r in range(records.shape[1]))
    moments = [(one.mean(0), np.apply_along_axis(standard_error, 0, one)) for one in by_side]
    loop_means(axes, *np.swapaxes(moments, 0, 1))


def correlator(axes: Axes, file: h5py.File, indices: Array) -> None:
    if len(indices) == 0:
        say(axes, "no correlator after the discarded updates yet")
        return
    records = file["polyakov_correlator"][:][indices]
    polyakov_correlator(axes, records.mean(0), np.apply_along_axis(standard_error, 0, records))


def lattice_of(file: h5py.File) -> str:
    size = str(attribute(file, "parameters/size")).replace(",", "x")
    boundary = attribute(file, "parameters/boundary", "periodic")
    twist = attribute(file, "parameters/twist", "none")
    return f"{attribute(file, 'parameters/group')} on {size}{boundaries(boundary, twist)}"


def boundaries(boundary: str, twist: str) -> str:
    ends = f", {boundary} in time" if boundary != "periodic" else ""
    return ends + (f", twist {twist}" if twist != "none" else "")


def action_derivative(axes: Axes, series: Array, discard: int) -> None:
    history(axes, np.arange(1, len(series) + 1), series, discard)
    axes.set(xlabel="update", ylabel=r"$\partial S / \partial \eta$, whose mean is $k / \bar g^2$")


def sea_quarks(kappa: float, strange: float) -> str:
    return f", κ = {kappa:g}" * int(kappa > 0) + f", strange κ = {strange:g}" * int(strange > 0)


def averaged_indices(file: h5py.File, name: str, discard: int) -> Array:
    numbers = file[f"{name}_number"][:]
    averaged = file.get(f"{name}_averaged", numbers[numbers > discard])[:]
    return np.asarray(np.searchsorted(numbers, averaged))


def gauge(figure: Figure, file: h5py.File) -> str:
    is_run = attribute(file, "application") == "gauge"
    measured = [name for name in ("flow", "loops") if name in file]
    if is_run and "plaquette" not in file and "links" in file and "digest" not in file.attrs:
        raise PlotError("a kept configuration has nothing to plot; give its run's file")
    if not is_run and not measured:
        raise PlotError("holds no measurements")
    counts = {"dS_deta": 1, "potential": 2, "polyakov_correlator": 1}
    grid = panels(
        figure, is_run + len(measured) + sum(counts[name] for name in counts if name in file)
    )
    if is_run:
        lattice = f"{lattice_of(file)}, β = {attribute(file, 'parameters/beta'):g}"
        lattice += sea_quarks(
            *(attribute(file, f"parameters/{name}", 0) for name in ("kappa", "kappa-strange"))
        )
        discard = int(attribute(file, "discarded", attribute(file, "parameters/discard")))
        plaquette = file["plaquette"][:]
        history(grid[0], np.arange(1, len(plaquette) + 1), plaquette, discard)
        grid.pop(0).set(xlabel="update", ylabel="plaquette")
        if "dS_deta" in file:
            action_derivative(grid.pop(0), file["dS_deta"][:], discard)
    else:
        lattice, discard = attribute(file, "lattice"), 0
    for name in measured:
        axes = grid.pop(0)
        indices = averaged_indices(file, name, discard)
        if len(indices) == 0:
            say(axes, f"no {name} after the discarded updates yet")
        elif name == "flow":
            flow(axes, file, indices, "parameters/flow-" if is_run else "parameters/", lattice)
        else:
            loops(axes, file, indices)
    if "potential" in file:
        plateaus(grid.pop(0), Potential.of_file(file))
        cornell(grid.pop(0), Potential.of_file(file))
    if "polyakov_correlator" in file:
        correlator(grid.pop(0), file, averaged_indices(file, "loops", discard))
    return lattice
