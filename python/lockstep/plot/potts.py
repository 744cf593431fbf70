"""The contact map, a fit's descent, and the energies of sequences and mutants."""

from pathlib import Path

import h5py
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from .._hdf5 import attribute
from .axes import chunks, history, panels, say

MAX_CELLS = 512  # The most cells along a contact map, so that each cell has a pixel.
MIN_SEPARATION = 6  # Residues that are nearer in sequence touch in any structure.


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
    if "known_contacts" in file:
        image[np.triu_indices(len(image))] = np.nan
    drawn = axes.imshow(image, "Blues", interpolation="none", origin="lower", extent=ends * 2)
    drawn.set_clim(low, high if high > low else low + 1)
    figure.colorbar(drawn, label=f"score of pairs {separation} or more apart", extend="both")
    label = attribute(file, "numbering") if "numbering" in file.attrs else "residue"
    axes.set(xlabel=label, ylabel=label, facecolor="0.85")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    if "known_contacts" in file:
        _known_contacts(axes, file, ends)


def _known_contacts(axes: Axes, file: h5py.File, ends: tuple[float, float]) -> None:
    """Draw the known contacts below the diagonal, and the best L predictions over them."""
    known, true, false = (file[f"{name}_contacts"][:] for name in ("known", "true", "false"))
    side = float(np.clip(200 / (ends[1] - ends[0]), 1.2, 12))  # A residue's width, in points.
    axes.fill([ends[0], ends[1], ends[1]], [ends[0], ends[0], ends[1]], color="white", zorder=1)
    for pairs, label, marker, color, size in (
        (known, "known", "s", "0.72", side),
        (false, "false", "o", "tab:orange", max(0.6 * side, 1.8)),
        (true, "true", "o", "navy", max(0.6 * side, 1.8)),
    ):
        i, j = pairs[pairs.min(axis=1) >= 0].T
        axes.plot(j, i, marker, color=color, ms=size, mew=0, label=label, rasterized=True)
    axes.set(xlim=ends, ylim=ends)
    axes.legend(
        loc="upper center",
        bbox_to_anchor=(0.5, -0.14),
        ncols=3,
        frameon=False,
        markerscale=max(1, 6 / side),
    )
    if total := len(true) + len(false):
        axes.set_title(f"precision of the top L: {len(true) / total:.2f} ({len(true)}/{total})")


def mutation_map(
    figure: Figure,
    axes: Axes,
    singles: NDArray[np.int64],
    changes: NDArray[np.float64],
    states: str,
) -> None:
    """Draw the effect of each single substitution, by its position and its new state."""
    positions, rows = singles.T
    first = int(positions.min())
    step = int(positions.max() - first) // MAX_CELLS + 1
    columns = (positions - first) // step
    shape = (max(len(states) - 1, rows.max() + 1), columns.max() + 1)
    sums, counts = np.zeros(shape), np.zeros(shape)
    np.add.at(sums, (rows, columns), changes)
    np.add.at(counts, (rows, columns), 1)
    extent = (first - 0.5, first - 0.5 + step * shape[1], shape[0] - 0.5, -0.5)
    image = sums / np.where(counts > 0, counts, np.nan)
    drawn = axes.imshow(image, "RdBu", aspect="auto", interpolation="none", extent=extent)
    limit = float(np.abs(changes).max()) or 1
    drawn.set_clim(-limit, limit)
    figure.colorbar(drawn, label="energy change")
    axes.set_yticks(range(shape[0]), list(states[: shape[0]]), parse_math=False, size=8)
    axes.set(xlabel="residue", ylabel="substitution", facecolor="0.85")
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))


def energy_histogram(
    axes: Axes, values: NDArray[np.float64], label: str, focus: float | None
) -> None:
    values = values[np.isfinite(values)]
    if len(values) == 0:
        say(axes, "nothing has a score")
        return
    axes.hist(values, min(60, 1 + int(np.sqrt(len(values)))))
    axes.set(xlabel=label, ylabel="count")
    if focus is not None:
        axes.axvline(focus, color="black", lw=0.9, label="focus sequence")
        axes.legend()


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
