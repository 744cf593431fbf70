"""Mean paths, the distribution of the e-folds, and the curvature power spectrum."""

import math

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


def model_of(file: h5py.File) -> str:
    """Return the model's name, with any formula or table that the user gave."""
    text = str(attribute(file, "parameters/model"))
    if potential := attribute(file, "parameters/potential", ""):
        return f"{text}, V from {potential}"
    drift = attribute(file, "parameters/drift", "none")
    return text if drift == "none" else f"drift {drift}"


def mean_paths(axes: Axes, file: h5py.File, prefix: str, label: str) -> None:
    t, reliable = file["t"][:], file["reliable"][:] != 0
    weighted = np.where(reliable, file[f"weighted_{prefix}mean"][:], np.nan)
    for mean, variance, colour, kind in (
        (file[f"{prefix}mean"][:], f"{prefix}variance", "C0", "plain"),
        (weighted, f"weighted_{prefix}variance", "C3", "weighted by volume"),
    ):
        spread = np.sqrt(file[variance][:])
        axes.plot(t, mean, "o-" if len(t) <= 20 else ".-", color=colour, ms=3, lw=0.9, label=kind)
        axes.fill_between(t, mean - spread, mean + spread, color=colour, alpha=0.25, linewidth=0)
    if "at_cutoff" in file and (cut := reliable & (file["at_cutoff"][:] != 0)).any():
        axes.plot(t[cut], weighted[cut], "sk", mfc="none", label="the weight sits on the cut-off")
    mark_missing(axes, t[np.isnan(weighted)], "no reliable weighted mean")
    legend(axes)
    axes.set_xlabel("t")
    axes.set_ylabel(f"{label}: mean ± standard deviation", parse_math=False)


def inflation_run(figure: Figure, file: h5py.File) -> str:
    names = str(attribute(file, "variables", "")).split(",")
    is_typed = names != [""]
    *paths, shift = panels(figure, len(names) + 1)
    for k, (axes, name) in enumerate(zip(paths, names, strict=True)):
        mean_paths(axes, file, f"x{k}_" if k else "", name or "Hubble radius r")
    t, reliable = file["t"][:], file["reliable"][:] != 0
    difference = np.where(reliable, file["weighted_mean"][:], np.nan) - file["mean"][:]
    error = np.hypot(file["mean_error"][:], file["weighted_mean_error"][:])
    shift.axhline(0, color="C0", linewidth=0.9)
    estimates(shift, t, difference, error, reliable)
    mark_missing(shift, t[np.isnan(difference)], "no reliable weighted mean")
    legend(shift)
    shift.set_xlabel("t")
    shift.set_ylabel(f"weighted − plain mean of {names[0] or 'r'}", parse_math=False)
    coupling, r_min, r_end = (
        attribute(file, f"parameters/{n}") for n in ("lambda", "r-min", "r-end")
    )
    model = model_of(file) if is_typed else f"λ = {coupling:g}, r-min = {r_min:.3g}"
    text = f"{attribute(file, 'samples'):,} histories, {model}"
    return text if r_end == "auto" else f"{text}, ending at {names[0] or 'r'} = {r_end:g}"


def gaussian(axes: Axes, zeta: Array, values: Array) -> None:
    """Draw what a Gaussian of the same variance would give, without widening the axes."""
    limits = axes.get_ylim()
    axes.plot(zeta, values, color="C0", linewidth=0.9, label="Gaussian")
    axes.set_ylim(limits)


def exceedance(axes: Axes, file: h5py.File) -> None:
    zeta, above, error = (file[name][:] for name in ("zeta", "exceedance", "exceedance_error"))
    shown = (above > 0) & (zeta > 0)
    axes.set(xlabel="threshold of the curvature perturbation ζ", ylabel="probability above it")
    if not shown.any():
        say(axes, "no threshold has a reliable probability")
        return
    estimates(axes, zeta, above, error, shown)
    axes.set_yscale("log")
    scale = np.sqrt(2 * attribute(file, "variance"))
    gaussian(axes, zeta[shown], np.array([math.erfc(z / scale) / 2 for z in zeta[shown]]))
    threshold = attribute(file, "parameters/threshold")
    if np.isfinite(probability := attribute(file, "threshold_probability")):
        label = f"P(ζ > {threshold:g}) = {probability:.3g}"
        axes.plot(threshold, probability, "sk", ms=8, mfc="none", label=label)
    legend(axes)


def inflation_passage(figure: Figure, file: h5py.File) -> str:
    efolds, density, error = (file[name][:] for name in ("efolds", "density", "density_error"))
    axes, *tail = panels(figure, 2 if "exceedance" in file else 1)
    reliable = (file["reliable"][:] != 0) & (density > 0)
    estimates(axes, efolds, density, error, reliable)
    if reliable.any():
        axes.set_yscale("log")
        mark_missing(axes, efolds[~reliable], "no reliable density")
    else:
        say(axes, "no bin has a reliable density")
    # A file without the attribute "steered" has a mean that is biased low if any run was capped.
    mean, variance = attribute(file, "mean"), attribute(file, "variance")
    if np.isfinite(mean) and ("steered" in file.attrs or attribute(file, "capped") == 0):
        axes.axvline(mean, color="0.4", linestyle="--", linewidth=0.9, label=f"mean {mean:.5g}")
        top = axes.secondary_xaxis("top", functions=(lambda n: n - mean, lambda z: z + mean))
        top.set_xlabel("curvature perturbation ζ")
        if reliable.any() and variance > 0:
            normal = np.exp(-((efolds - mean) ** 2) / (2 * variance))
            gaussian(axes, efolds, normal / np.sqrt(2 * np.pi * variance))
    axes.set(xlabel="e-folds N", ylabel="probability density")
    legend(axes)
    for panel in tail:
        exceedance(panel, file)
    return f"{model_of(file)}, {attribute(file, 'samples'):,} runs"


def inflation_spectrum(figure: Figure, file: h5py.File) -> str:
    efolds, power, error = (file[name][:] for name in ("efolds", "power", "power_error"))
    (axes,) = panels(figure, 1)
    is_known = power > error
    estimates(axes, efolds, power, error, is_known)
    if is_known.any():
        axes.set_yscale("log")
        mark_missing(axes, efolds[~is_known], "within its error of zero")
        legend(axes)
    else:
        say(axes, "no band has a reliable power")
    axes.invert_xaxis()  # The wavenumber rises to the right.
    axes.set(xlabel="e-folds before the end, ln(k_end / k)", ylabel="power spectrum of ζ")
    return f"{model_of(file)}, {attribute(file, 'samples'):,} runs"
