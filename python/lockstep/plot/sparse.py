"""A graph's or a matrix's degrees and values."""

from collections.abc import Iterable

import h5py
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter, MaxNLocator

from .._hdf5 import attribute
from .axes import Array, chunks, legend, panels, say

LARGEST_VALUE = 1e100  # Axes overflow well before doubles do.


def degree_counts(axes: Axes, degrees: Array, style: str, label: str | None = None) -> None:
    axes.loglog(*np.unique(degrees, return_counts=True), style, alpha=0.7, label=label)
    axes.xaxis.set_minor_formatter(LogFormatter())  # Labels such as 3 x 10^0 would overlap.


def degrees(axes: Axes, lists: list[h5py.Dataset], style: str, label: str | None = None) -> None:
    """Draw a degree distribution. Ids reach 2^63, so they are sorted, not used as indices."""
    ids, counts = np.zeros(0, np.int64), np.zeros(0)
    for chunk in (chunk for dataset in lists for chunk in chunks(dataset)):
        new, repeats = np.unique(chunk, return_counts=True)
        ids, inverse = np.unique(np.concatenate([ids, new]), return_inverse=True)
        counts = np.bincount(inverse, np.concatenate([counts, repeats])).astype(float)
    degree_counts(axes, counts, style, label)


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


def component_sizes(axes: Axes, labels: Iterable[Array]) -> None:
    """Draw how many components have each size, from the vertices' labels."""
    sizes = np.zeros(0, np.int64)
    for chunk in labels:
        more = np.bincount(chunk, minlength=len(sizes))
        sizes = more + np.pad(sizes, (0, len(more) - len(sizes)))
    degree_counts(axes, sizes, "o")
    axes.set(xlabel="vertices in a component", ylabel="components")


def sparse(figure: Figure, file: h5py.File) -> str:
    content = attribute(file, "content")
    # For each content: its index datasets, the name of its items, and the axis labels for integer
    # and for real values. Without a stored quantity, the type tells which command wrote the file.
    lists, item, whole, real = {
        "matrix": (["row", "column"], "entries", "value", "value"),
        "edges": (["u", "v"], "edges", "", ""),
        "edge values": (["u", "v"], "edges", "triangles at an edge", "Jaccard similarity"),
        "vertex values": (["vertex"], "vertices", "triangles at a vertex", "clustering"),
    }[content]
    if "quantity" in file.attrs:
        whole = real = attribute(file, "quantity")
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
    if has_values and whole == "component":
        component_sizes(grid.pop(0), chunks(file["value"]))
    elif has_values:
        distribution(grid[0], file["value"])
        grid.pop(0).set(xlabel=whole if file["value"].dtype.kind == "i" else real, ylabel=item)
    if "profile_k" in file:
        grid[0].semilogy(file["profile_k"][:], file["profile_edges"][:], "o-", linewidth=0.9)
        grid[0].xaxis.set_major_locator(MaxNLocator(integer=True))
        grid[0].set(xlabel="k", ylabel="edges of the k-truss")
    return f"{len(ids[0]):,} {item}"
