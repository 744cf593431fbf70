"""The static potential: its plateaus, its Cornell fit, and the Polyakov loop's correlator."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import h5py
import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from .axes import Array, legend, say

if TYPE_CHECKING:  # Results need the extension, which lockstep-plot does without.
    from ..result import Record

MOST_PLATEAUS = 8


@dataclass
class Potential:
    """Each array has a row for each separation. A pair is a mean and its error."""

    separations: Array
    values: Array  # Pairs.
    plateaus: Array  # The first and the last T.
    effective: Array  # A pair for each T from 1.
    fit: Array  # The offset, the string tension, the Coulomb coefficient, r0's pair, the range.

    @classmethod
    def of_file(cls, file: h5py.File) -> "Potential":
        table = file["potential"][:]
        effective, fit = file["effective_potential"][:], file["cornell_fit"][:]
        return cls(table[:, :3], table[:, 3:5], table[:, 5:], effective, fit)

    @classmethod
    def of_result(cls, loops: "Record") -> "Potential":
        def pairs(key: str) -> Array:
            means = np.array(loops[key], float)
            errors = loops[f"{key}_error"] if f"{key}_error" in loops else np.nan * means
            return np.stack([means, np.array(errors, float)], -1)

        terms = [
            pairs(key)[0] for key in ("potential_offset", "string_tension", "coulomb_coefficient")
        ]
        fit = np.array([*terms, *pairs("r0"), *loops.fit_range], float)
        return cls(
            loops.potential_separations,
            pairs("potential"),
            loops.potential_plateaus,
            pairs("effective_potential"),
            fit,
        )

    @property
    def r(self) -> Array:
        return np.asarray(np.linalg.norm(self.separations, axis=1))

    @property
    def is_on_axis(self) -> Array:
        return np.asarray(self.separations[:, 1] == 0)


def plateaus(axes: Axes, potential: Potential) -> None:
    """Draw the effective potentials on the axes, with the band of each plateau."""
    shown = np.flatnonzero(potential.is_on_axis)
    shown = shown[:: 1 + (len(shown) - 1) // MOST_PLATEAUS]
    colours = matplotlib.colormaps["viridis"](np.linspace(0, 0.9, len(shown)))
    for i, colour in zip(shown, colours, strict=True):
        means, errors = potential.effective[i].T
        means = np.where(errors > 0.1, np.nan, means)  # Those would hide the rest.
        times = np.arange(1, len(means) + 1)
        axes.errorbar(
            times, means, errors, fmt="o", ms=4, color=colour, label=f"r = {potential.r[i]:g}"
        )
        value, error = potential.values[i]
        window = potential.plateaus[i] + [-0.25, 0.25]
        axes.plot(window, [value, value], color=colour, linewidth=0.9)
        axes.fill_between(
            window, value - error, value + error, color=colour, alpha=0.3, linewidth=0
        )
    axes.set(xlabel="T / a", ylabel="ln [W(T) / W(T + 1)], and its plateau")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize="small", frameon=False)


def cornell(axes: Axes, potential: Potential) -> None:
    """Draw the potential against the distance, with its fit and r0."""
    if np.isnan(potential.values[:, 0]).all():
        say(axes, "no effective potential has a plateau")
        return
    for is_chosen, marker, label in (
        (potential.is_on_axis, "o", "on the axes"),
        (~potential.is_on_axis, "s", "off the axes"),
    ):
        if is_chosen.any():
            means, errors = potential.values[is_chosen].T
            axes.errorbar(
                potential.r[is_chosen],
                means,
                errors,
                fmt=marker,
                ms=4,
                label=label,
            )
    offset, tension, coulomb, r0, r0_error, first, last = potential.fit
    if np.isfinite(first):
        r = np.linspace(first, last, 100)
        axes.plot(
            r,
            offset + tension * r - coulomb / r,
            "k",
            linewidth=0.9,
            label=rf"Cornell fit, $a^2 \sigma$ = {tension:.4f}",
        )
    if r0 <= potential.r.max():
        error = f" ± {r0_error:.3f}" if np.isfinite(r0_error) else ""
        axes.axvline(
            r0, color="C3", linestyle="--", linewidth=0.9, label=f"$r_0/a$ = {r0:.3f}{error}"
        )
    axes.set(xlabel="r / a", ylabel="a V(r)")
    legend(axes)


def polyakov_correlator(axes: Axes, means: Array, errors: Array) -> None:
    axes.errorbar(
        np.arange(1, len(means) + 1),
        np.where(means > 0, means, np.nan),
        errors,
        fmt="o-",
        linewidth=0.9,
    )
    axes.set(xlabel="R / a", ylabel="Polyakov-loop correlator, where positive", yscale="log")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
