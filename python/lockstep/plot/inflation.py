"""Mean paths, and the distribution of the e-folds."""

import h5py
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .._hdf5 import attribute
from .axes import Array, legend, panels, say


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
