"""The contact map, and a fit's descent."""

from pathlib import Path

import h5py
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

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
