#!/usr/bin/env python3
"""Draw the results in a Lockstep HDF5 file."""

import argparse
import io
import os
import sys
import textwrap
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

try:
    import h5py
    import matplotlib.style
    import numpy as np
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator
    from numpy.typing import NDArray
except ImportError as missing:
    # Debian's packages are for the system's Python, which pyenv or conda may hide.
    SYSTEM_PYTHON = "/usr/bin/python3"
    if __name__ == "__main__" and sys.executable != SYSTEM_PYTHON and Path(SYSTEM_PYTHON).exists():
        os.execv(SYSTEM_PYTHON, [SYSTEM_PYTHON, *sys.argv])
    print(
        f"lockstep-plot: {sys.executable} can't import {missing.name}; install Debian's "
        "python3-h5py and python3-matplotlib, or h5py and matplotlib with pip",
        file=sys.stderr,
    )
    sys.exit(2)

Array = NDArray[Any]

FORMAT_VERSION = 1
PICTURE_FORMATS = (".png", ".pdf", ".svg")
CHUNK_SIZE = 1 << 22  # Numbers read at a time.
MAX_POINTS = 1 << 13  # The most points that a time series is drawn with.
MAX_CELLS = 512  # The most cells along a contact map, so that each cell has a pixel.
MAX_HISTORIES = 10  # The most replicas whose time series are drawn, one in each colour.
MAX_MAPS = 5  # The most contact maps that are drawn of a list of alignments.
MIN_SEPARATION = 6  # Residues that are nearer in sequence touch in any structure.
CLOVER_ENERGY = 1  # The clover energy's index on the last axis of /flow.
SU3_REFERENCE = 0.3  # t^2 E at t0: Luscher, arXiv:1006.4518.
WINDOW_FACTOR = 1.5  # Wolff's S, as in src/stats/estimate.cpp.
LARGEST_VALUE = 1e100  # Axes overflow well before doubles do.
# A run's counter, and the parameter that it is to reach.
GOALS = (
    ("updates_done", "updates"),
    ("steps_done", "steps"),
    ("samples", "histories"),
    ("samples", "runs"),
)
STYLE: dict[Any, Any] = {
    "axes.formatter.useoffset": False,
    "figure.constrained_layout.use": True,
    "legend.fontsize": "small",
    "lines.markersize": 4,
    "savefig.dpi": 150,
}


class PlotError(Exception):
    """Why there is no picture, in words for the user."""


def attribute(file: h5py.File, name: str, default: object = None) -> Any:
    group, _, key = name.rpartition("/")
    value = file[group or "/"].attrs.get(key, default)
    if value is None:
        raise KeyError(f"attribute {name} is missing")
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def chunks(dataset: h5py.Dataset) -> Iterator[Array]:
    rows = max(1, CHUNK_SIZE // max(1, int(np.prod(dataset.shape[1:]))))
    for start in range(0, len(dataset), rows):
        yield dataset[start : start + rows]


def standard_error(series: Array) -> float:
    """Return the error of the mean by the program's Gamma method, or NaN if it has none."""
    if block := len(series) // CHUNK_SIZE:  # Blocking keeps the error, and bounds the FFT's size.
        series = series[: len(series) // (block + 1) * (block + 1)].reshape(-1, block + 1).mean(1)
    n = len(series)
    if n < 2 or not np.ptp(series) > 0:
        return np.nan
    if n < 4:
        return float(series.std(ddof=1) / np.sqrt(n))
    power = np.abs(np.fft.rfft(series - series.mean(), 2 * n)) ** 2
    lags = np.arange(n // 2 + 1)
    gamma = np.fft.irfft(power)[lags] / (n - lags)
    summed = 2 * np.cumsum(gamma) - gamma[0]
    tau = WINDOW_FACTOR / np.log((summed + gamma[0]) / (summed - gamma[0]))
    enough = (summed <= gamma[0]) | (np.exp(-lags / tau) < tau / np.sqrt(lags * n))
    enough[0], enough[-1] = False, True
    window = np.argmax(enough)
    return float(np.sqrt(max(summed[window], gamma[0]) * (1 + (2 * window + 1) / n) / n))


def panels(figure: Figure, count: int) -> list[Axes]:
    figure.set_size_inches(max(6.4, 4.8 * count), 4.2)
    return [figure.add_subplot(1, count, i + 1) for i in range(count)]


def say(axes: Axes, text: str) -> None:
    axes.text(0.5, 0.5, text, ha="center", color="0.4", transform=axes.transAxes)
    axes.set(xticks=[], yticks=[])


def legend(axes: Axes) -> None:
    if axes.get_legend_handles_labels()[0]:
        axes.legend()


def history(axes: Axes, x: Array, y: Array, discarded: int | None = None) -> None:
    """Draw a time series. Shade the first `discarded` values, and mark the mean of the rest."""
    if len(x) != len(y):
        raise ValueError("a series has the wrong length")
    if len(y) == 0:
        say(axes, "nothing recorded yet")
        return
    shown = np.arange(min(len(y), MAX_POINTS))
    if len(y) > MAX_POINTS:  # Draw each interval's extremes, so that no spike is lost.
        step = 2 * len(y) // MAX_POINTS + 1
        starts = range(0, len(y), step)
        ends = [i + pick(y[i : i + step]) for i in starts for pick in (np.argmin, np.argmax)]
        shown = np.unique([0, *ends, len(y) - 1])
    axes.plot(x[shown], y[shown], ".-" if len(y) <= 100 else "-", linewidth=0.9)
    if x.dtype.kind == "i":
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    if discarded is None:
        return
    if discarded > 0 and (end := x[min(discarded, len(x)) - 1]) > x[0]:
        axes.axvspan(x[0], end, color="0.9", label="discarded")
    if len(kept := y[discarded:]) > 0 and np.isfinite(mean := kept.mean()):
        label = f"mean {mean:.7g}"
        if len(kept) >= 4 and (error := standard_error(kept)) > 0:
            digits = max(0, 1 - int(np.floor(np.log10(error))))
            label = f"mean {mean:.{digits}f} ± {error:.{digits}f}"
        axes.plot([x[discarded], x[-1]], [mean, mean], "C1", label=label)
    legend(axes)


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
        margin = (slices + 1) // 4 if "open" in lattice else 0
    bulk = slice(int(margin), slices - int(margin))
    energies = [part[:, :, bulk, CLOVER_ENERGY].mean(2) for part in chunks(file["flow"])]
    curves = t**2 * np.concatenate(energies)[indices]
    common = np.isfinite(curves).all(0)  # Each flow may have an end of its own.
    return t[common], curves[:, common]


def flow(axes: Axes, file: h5py.File, indices: Array, prefix: str, lattice: str) -> None:
    t, curves = flow_curves(file, indices, prefix, lattice)
    mean, error = curves.mean(0), np.apply_along_axis(standard_error, 0, curves)
    error[t == 0] = 0
    label = f"mean of {len(curves)}, ± standard error" if len(curves) > 1 else "one configuration"
    axes.plot(t, mean, ".-" if len(t) <= 50 else "-", linewidth=0.9, label=label)
    axes.fill_between(t, mean - error, mean + error, alpha=0.3, linewidth=0)
    reference = attribute(file, f"{prefix}reference")
    if lattice.startswith("su3") or reference != SU3_REFERENCE:
        axes.axhline(reference, color="0.4", linestyle="--", linewidth=0.9)
        if np.isfinite(t0 := crossing(t, mean, reference)):
            axes.plot([t0], [reference], "oC3", label=f"$t_0/a^2$ = {t0:.4f}")
    axes.set(xlabel="flow time $t/a^2$", ylabel=r"$t^2 \langle E \rangle$, clover")
    axes.legend(loc="lower right")


def loops(axes: Axes, file: h5py.File, indices: Array) -> None:
    records = file["loops"]
    sides = np.arange(1, records.shape[2] + 1)
    colours = matplotlib.colormaps["viridis"](np.linspace(0, 0.9, records.shape[1]))
    for r, colour in enumerate(colours):
        values = records[:, r][indices]
        mean, error = values.mean(0), np.apply_along_axis(standard_error, 0, values)
        mean[mean <= 0] = np.nan
        label = f"R = {r + 1}" if r % (1 + len(colours) // 10) == 0 else None
        axes.errorbar(sides, mean, error, fmt="o-", color=colour, linewidth=0.9, label=label)
    axes.set(xlabel="T / a", ylabel="Wilson loop W(R, T), where positive", yscale="log")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend(axes)


def lattice_of(file: h5py.File) -> str:
    size = str(attribute(file, "parameters/size")).replace(",", "x")
    is_open = attribute(file, "parameters/boundary", "periodic") == "open"
    return f"{attribute(file, 'parameters/group')} on {size}{', open in time' * is_open}"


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
    grid = panels(figure, is_run + len(measured))
    if is_run:
        lattice = f"{lattice_of(file)}, β = {attribute(file, 'parameters/beta'):g}"
        discard = int(attribute(file, "discarded", attribute(file, "parameters/discard")))
        plaquette = file["plaquette"][:]
        history(grid[0], np.arange(1, len(plaquette) + 1), plaquette, discard)
        grid.pop(0).set(xlabel="update", ylabel="plaquette")
    else:
        lattice, discard = attribute(file, "lattice"), 0
    for axes, name in zip(grid, measured, strict=True):
        indices = averaged_indices(file, name, discard)
        if len(indices) == 0:
            say(axes, f"no {name} after the discarded updates yet")
        elif name == "flow":
            flow(axes, file, indices, "parameters/flow-" if is_run else "parameters/", lattice)
        else:
            loops(axes, file, indices)
    return lattice


def degrees(axes: Axes, lists: list[h5py.Dataset], style: str, label: str | None = None) -> None:
    """Draw a degree distribution. Ids reach 2^63, so they are sorted, not used as indices."""
    ids, counts = np.zeros(0, np.int64), np.zeros(0)
    for chunk in (chunk for dataset in lists for chunk in chunks(dataset)):
        new, repeats = np.unique(chunk, return_counts=True)
        ids, inverse = np.unique(np.concatenate([ids, new]), return_inverse=True)
        counts = np.bincount(inverse, np.concatenate([counts, repeats])).astype(float)
    axes.loglog(*np.unique(counts, return_counts=True), style, alpha=0.7, label=label)


def distribution(axes: Axes, values: h5py.Dataset) -> None:
    low, min_positive, high = np.inf, np.inf, -np.inf
    for chunk in chunks(values):
        sane = chunk[np.abs(chunk) < LARGEST_VALUE].astype(float)
        low, high = sane.min(initial=low), sane.max(initial=high)
        min_positive = sane[sane > 1 / LARGEST_VALUE].min(initial=min_positive)
    if low > high:
        say(axes, "no values within range")
        return
    edges: Array
    if low >= 0 and high > 1000 * min_positive:
        edges = 2 ** np.arange(np.floor(np.log2(min_positive)), np.floor(np.log2(high)) + 2)
        axes.set_xscale("log")
    elif values.dtype.kind == "i" and max(-low, high) < 1e12:
        width = (high - low) // 100 + 1  # Equally many whole numbers in each bin.
        edges = np.arange(low - 0.5, high + width, width)
    else:
        room = max(-low, high) * 1e-9 if high > low else max(abs(high) / 2, 0.5)
        edges = np.linspace(low - room, high + room, 51)
    counts = np.sum([np.histogram(chunk, edges)[0] for chunk in chunks(values)], axis=0)
    axes.stairs(counts, edges, fill=True, alpha=0.7)
    axes.set(yscale="log", ylim=(0.5, 2 * counts.max()))
    if left_out := len(values) - counts.sum():
        axes.set_title(f"not shown: {left_out:,} zero, NaN or out of range", fontsize="small")


def sparse(figure: Figure, file: h5py.File) -> str:
    content = attribute(file, "content")
    # For each content: its index datasets, the name of its items, and the axis labels for integer
    # and for real values. The values' type tells which command wrote the file.
    lists, item, whole, real = {
        "matrix": (["row", "column"], "entries", "value", "value"),
        "edges": (["u", "v"], "edges", "", ""),
        "edge values": (["u", "v"], "edges", "triangles at an edge", "Jaccard similarity"),
        "vertex values": (["vertex"], "vertices", "triangles at a vertex", "clustering"),
    }[content]
    ids = [file[name] for name in lists]
    has_degrees, has_values = len(ids) == 2 and len(ids[0]) > 0, bool(whole) and len(ids[0]) > 0
    count = has_degrees + has_values + ("profile_k" in file)
    grid = panels(figure, max(1, count))
    if count == 0:
        say(grid[0], f"no {item}")
    if has_degrees and content == "matrix":
        degrees(grid[0], ids[:1], "o", "rows")
        degrees(grid[0], ids[1:], "+", "columns")
        legend(grid[0])
        grid.pop(0).set(xlabel="entries in a row or column", ylabel="rows or columns")
    elif has_degrees:
        degrees(grid[0], ids, "o")
        grid.pop(0).set(xlabel="degree, among the stored edges", ylabel="vertices")
    if has_values:
        distribution(grid[0], file["value"])
        grid.pop(0).set(xlabel=whole if file["value"].dtype.kind == "i" else real, ylabel=item)
    if "profile_k" in file:
        grid[0].semilogy(file["profile_k"][:], file["profile_edges"][:], "o-", linewidth=0.9)
        grid[0].xaxis.set_major_locator(MaxNLocator(integer=True))
        grid[0].set(xlabel="k", ylabel="edges of the k-truss")
    return f"{len(ids[0]):,} {item}"


def contact_map(figure: Figure, axes: Axes, file: h5py.File) -> None:
    scores = file["scores"]
    residues = file["residues"][:] if "residues" in file else np.arange(1, len(scores) + 1)
    # A column without a residue has -1, and the numbers fall along a reverse strand.
    order = np.argsort(residues)[np.count_nonzero(residues < 0) :]
    if len(order) == 0:
        say(axes, "no column has a residue")
        return
    numbers, residues = residues, residues[order]
    span = int(residues[-1] - residues[0])
    separation = MIN_SEPARATION if span >= MIN_SEPARATION else 1
    step = span // MAX_CELLS + 1
    cell = (residues - residues[0]) // step
    cells, starts = np.unique(cell, return_index=True)
    image = np.full((span // step + 1,) * 2, np.nan)
    rows = (row[order] for chunk in chunks(scores) for row in chunk)
    for row, residue in zip(rows, numbers, strict=True):
        if residue < 0:
            continue
        i = (residue - residues[0]) // step
        row[np.abs(residues - residue) < separation] = np.nan
        image[i, cells] = np.fmax(image[i, cells], np.fmax.reduceat(row, starts))
    # Most pairs are noise, and a few outliers shouldn't pale the other contacts.
    ranked = np.sort(image[np.isfinite(image)])
    low, high = (np.median(ranked), ranked[-1 - len(cells) // 10]) if len(ranked) else (0, 0)
    ends = (residues[0] - 0.5, residues[0] - 0.5 + step * len(image))
    drawn = axes.imshow(image, "Blues", interpolation="none", origin="lower", extent=ends * 2)
    drawn.set_clim(low, high if high > low else low + 1)
    figure.colorbar(drawn, label=f"score of pairs {separation} or more apart", extend="both")
    label = attribute(file, "numbering") if "numbering" in file.attrs else "residue"
    axes.set(xlabel=label, ylabel=label, facecolor="0.85")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))


def potts(figure: Figure, file: h5py.File) -> str:
    grid = panels(figure, 1 + ("scores" in file))
    if "scores" in file:
        contact_map(figure, grid[0], file)
    objective = file["objective"][:]
    history(grid[-1], np.arange(len(objective)), objective)
    grid[-1].set(xlabel="iteration", ylabel="objective")
    source = Path(attribute(file, "source")).name
    text = f"{source}, {attribute(file, 'neff'):,.0f} effective sequences"
    return text if "scores" in file else f"{text}; no scores yet"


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
    figure.set_size_inches(8, 7)
    for axes, (name, values) in zip(figure.subplots(4, sharex=True), series.items(), strict=True):
        history(axes, time, values, discarded)
        axes.set(xlabel="time (ps)", ylabel=name)
        axes.label_outer()
    figure.align_ylabels()
    integrator = attribute(file, "parameters/integrator")
    bath = f" at {attribute(file, 'parameters/temperature'):g} K" * (integrator == "langevin")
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


def estimates(axes: Axes, x: Array, y: Array, error: Array, reliable: Array) -> None:
    if (shown := reliable & np.isfinite(y)).any():
        axes.errorbar(x[shown], y[shown], error[shown], fmt="oC3", elinewidth=0.8, label="estimate")


def mark_missing(axes: Axes, x: Array, label: str) -> None:
    if len(x) > 0:
        axes.plot(x, 0 * x + 0.02, "^k", ms=4, transform=axes.get_xaxis_transform(), label=label)


def inflation_run(figure: Figure, file: h5py.File) -> str:
    t, plain, weighted = (file[name][:] for name in ("t", "mean", "weighted_mean"))
    reliable = file["reliable"][:] != 0
    weighted = np.where(reliable, weighted, np.nan)
    paths, shift = panels(figure, 2)
    for mean, variance, colour, label in (
        (plain, "variance", "C0", "plain"),
        (weighted, "weighted_variance", "C3", "weighted by volume"),
    ):
        spread = np.sqrt(file[variance][:])
        paths.plot(t, mean, "o-" if len(t) <= 20 else ".-", color=colour, ms=3, lw=0.9, label=label)
        paths.fill_between(t, mean - spread, mean + spread, color=colour, alpha=0.25, linewidth=0)
    if "at_cutoff" in file and (cut := reliable & (file["at_cutoff"][:] != 0)).any():
        paths.plot(t[cut], weighted[cut], "sk", mfc="none", label="the weight sits on r-min")
    error = np.hypot(file["mean_error"][:], file["weighted_mean_error"][:])
    shift.axhline(0, color="C0", linewidth=0.9)
    estimates(shift, t, weighted - plain, error, reliable)
    for axes in (paths, shift):
        mark_missing(axes, t[np.isnan(weighted)], "no reliable weighted mean")
        legend(axes)
    paths.set(xlabel="t", ylabel="Hubble radius r: mean ± standard deviation")
    shift.set(xlabel="t", ylabel="weighted − plain mean of r")
    coupling, r_min, r_end = (
        attribute(file, f"parameters/{n}") for n in ("lambda", "r-min", "r-end")
    )
    text = f"{attribute(file, 'samples'):,} histories, λ = {coupling:g}, r-min = {r_min:.3g}"
    return text if r_end == "auto" else f"{text}, ending at r = {r_end:g}"


def inflation_passage(figure: Figure, file: h5py.File) -> str:
    efolds, density, error = (file[name][:] for name in ("efolds", "density", "density_error"))
    (axes,) = panels(figure, 1)
    reliable = (file["reliable"][:] != 0) & (density > 0)
    estimates(axes, efolds, density, error, reliable)
    if reliable.any():
        axes.set_yscale("log")
        mark_missing(axes, efolds[~reliable], "no reliable density")
    else:
        say(axes, "no bin has a reliable density")
    # A file without the attribute "steered" has a mean that is biased low if any run was capped.
    mean = attribute(file, "mean")
    if np.isfinite(mean) and ("steered" in file.attrs or attribute(file, "capped") == 0):
        axes.axvline(mean, color="0.4", linestyle="--", linewidth=0.9, label=f"mean {mean:.5g}")
    axes.set(xlabel="e-folds N", ylabel="probability density P(N)")
    legend(axes)
    return f"{attribute(file, 'parameters/model')}, {attribute(file, 'samples'):,} runs"


def replicas_of(file: h5py.File, path: Path) -> Iterator[tuple[str, h5py.File]]:
    """Open the run file of each replica of a set that has begun, one at a time."""
    path = Path(os.path.realpath(path))
    for name in attribute(file, "replicas").split("\n"):
        own = path.with_name(f"{path.stem}.{name}{path.suffix}")
        if own.exists():
            try:
                with own.open("rb") as stream, h5py.File(stream, "r") as replica:
                    yield name, replica
            except OSError as error:
                raise PlotError(f"{own.name} can't be read: {error.strerror or error}") from error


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
    for axes, means, name in ((grid[0], plaquettes, "plaquette"), (grid[1], moduli, "|Polyakov|")):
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


# The drawing function for each application and command. Each function fills the figure, and returns
# the description of the run for the title.
PAINTERS: dict[str, Callable[[Figure, h5py.File], str]] = {
    "gauge": gauge,
    "gauge flow": gauge,
    "gauge loops": gauge,
    "gauge flow loops": gauge,
    "sparse": sparse,
    "potts": potts,
    "md run": md_run,
    "md minimize": md_minimize,
    "inflation run": inflation_run,
    "inflation passage": inflation_passage,
}

SET_PAINTERS: dict[str, Callable[[Figure, h5py.File, Path], str]] = {
    "gauge replicas": gauge_set,
    "md replicas": md_set,
    "potts replicas": potts_set,
}


def describe_set(file: h5py.File) -> str:
    noun = "alignments" if attribute(file, "application") == "potts replicas" else "replicas"
    return f"{len(file['replica_steps']):,} {noun}{'; unfinished' * ('digest' not in file.attrs)}"


def progress(file: h5py.File) -> str:
    for counter, goal in GOALS:
        if counter in file.attrs and goal in file["parameters"].attrs:
            done, total = file.attrs[counter], file["parameters"].attrs[goal]
            if done < total:
                return f"; unfinished, at {done:,} of {total:,} {goal}"
    return ""


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def draw(path: Path) -> Figure:
    """Draw a run file. It is opened once and not locked, so a running job may replace it."""
    if not path.is_file():
        raise PlotError("not a regular file" if path.exists() else "no such file")
    with path.open("rb") as stream:
        if stream.read(8) != b"\x89HDF\r\n\x1a\n":
            raise PlotError("not an HDF5 file")
        with h5py.File(stream, "r") as file, np.errstate(all="ignore"):
            if str(attribute(file, "format", "")) != "lockstep run":
                raise PlotError("an HDF5 file, but not one of Lockstep's")
            if (version := attribute(file, "format_version")) > FORMAT_VERSION:
                raise PlotError(
                    f"has format version {version}, and this lockstep-plot reads up to version "
                    f"{FORMAT_VERSION}; upgrade it"
                )
            kind = f"{attribute(file, 'application')} {attribute(file, 'command', '')}".strip()
            painter = PAINTERS.get(kind, PAINTERS.get(attribute(file, "application")))
            figure = Figure()
            if kind in SET_PAINTERS:
                text = f"{SET_PAINTERS[kind](figure, file, path)}, {describe_set(file)}"
            elif painter is not None:
                text = f"{painter(figure, file)}{progress(file)}"
            else:
                raise PlotError(f"unknown application '{kind}'")
            title = printable(f"{path.name}: {text}")
    room = int(11 * figure.get_figwidth())  # Letters that fit on a line.
    figure.suptitle(textwrap.fill(title, room, max_lines=3), parse_math=False)
    return figure


def render(path: Path, ending: str) -> bytes:
    picture = io.BytesIO()
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The picture shows its empty axes and missing glyphs.
        try:
            draw(path).savefig(picture, format=ending[1:])
        except PlotError:
            raise
        except Exception as error:  # Damage surfaces in h5py and numpy as almost any type.
            if isinstance(error, OSError) and error.strerror:
                raise PlotError(error.strerror) from error
            what = "too large, or damaged" if isinstance(error, MemoryError) else "damaged"
            raise PlotError(f"{what}: {error}") from error
    return picture.getvalue()


def check_output(output: Path, source: Path, overwrite: bool) -> None:
    if output.suffix.lower() not in PICTURE_FORMATS:
        raise PlotError("unknown picture format; end the name in .png, .pdf or .svg")
    if output.exists():
        if source.exists() and output.samefile(source):
            raise PlotError("is the input; name another picture with -o")
        if not output.is_file():
            raise PlotError("exists, and is not a regular file")
        if not overwrite:
            raise PlotError("exists; give --overwrite to replace it")


def save(picture: bytes, output: Path) -> None:
    target = Path(os.path.realpath(output))
    partial = target.with_name(f"lockstep-plot-{os.urandom(6).hex()}.partial")
    try:
        with partial.open("xb") as stream:
            stream.write(picture)
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="lockstep-plot", description=__doc__)
    parser.add_argument("run", metavar="RUN.h5", type=Path, help="from --output or --model")
    parser.add_argument(
        "-o", "--output", metavar="PICTURE", type=Path, help=".png, .pdf or .svg; default RUN.png"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace an existing picture")
    options = parser.parse_args(arguments)
    output = options.output or options.run.parent / f"{options.run.stem}.png"
    culprit = output
    try:
        check_output(output, options.run, options.overwrite)
        culprit = options.run
        picture = render(options.run, output.suffix.lower())
        culprit = output
        check_output(output, options.run, options.overwrite)  # A large file takes a while to draw.
        save(picture, output)
    except (PlotError, OSError) as error:
        reason = f"can't be written: {error.strerror}" if isinstance(error, OSError) else error
        print(printable(f"lockstep-plot: {culprit}: {reason}"), file=sys.stderr)
        return 2
    sys.stdout.buffer.write(os.fsencode(output) + b"\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
