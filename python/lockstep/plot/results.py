"""Draws a result that is in memory, as its run file would be drawn."""

import functools
import io
from collections.abc import Callable
from typing import Any

import h5py
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .._outputs import SPARSE_KINDS, Entries
from ..result import Record, Result
from .axes import history, panels, printable, say
from .correlators import draw_correlators
from .exchange import Rung, draw_exchange
from .files import PAINTERS, add_title
from .gauge import (
    action_derivative,
    boundaries,
    flow_coupling,
    flow_means,
    flow_scale,
    loop_means,
    sea_quarks,
)
from .potential import Potential, cornell, plateaus, polyakov_correlator
from .potts import energy_histogram, mutation_map
from .sets import compare, couplings, overlay
from .sparse import component_sizes, degree_counts, distribution

CONTACT_ARRAYS = ("known_contacts", "true_contacts", "false_contacts")


def _number(value: float | None) -> float:
    return np.nan if value is None else value


def _with_error(record: Record, key: str) -> tuple[float, float]:
    return _number(record[key]), _number(record[f"{key}_error"])


def _as_run_file(figure: Figure, result: Result) -> str:
    """Draw with the painter of the command's run file, whose names the result has too."""
    with h5py.File(io.BytesIO(), "w") as file:
        for key, value in result.json.items():
            if key == "variables":
                file.attrs[key] = ",".join(value)
            elif isinstance(result[key], np.ndarray):
                file[key] = result[key]
            elif not isinstance(value, dict | list):
                file.attrs[key] = _number(value)
        file.create_group("parameters").attrs.update(result.json["parameters"])
        for key in ("histories", "runs"):
            if key in result:
                file.attrs["samples"] = result[key]
        for key in {"scores", "residues", *CONTACT_ARRAYS}.intersection(result):
            file[key] = result[key]
        for key in result.history if "history" in result else ():
            file[key] = result.history[key]
        kind = result.command if result.command in PAINTERS else result.command.split()[0]
        return PAINTERS[kind](figure, file)


def _flow(axes: Axes, flow: Record) -> None:
    if flow.configurations == 0:
        say(axes, "no flow after the discarded updates")
        return
    error = flow.bulk_energy_error if "bulk_energy_error" in flow else np.nan
    flow_means(axes, flow.t, flow.t**2 * flow.bulk_energy, flow.t**2 * error, flow.configurations)
    if flow.t0 is not None:
        flow_scale(axes, flow.parameters.reference, flow.t0)
    if flow.coupling is not None:
        flow_coupling(axes, flow.coupling_t, flow.coupling_norm, flow.coupling)


def _loops(axes: Axes, loops: Record) -> None:
    if loops.configurations == 0:
        say(axes, "no loops after the discarded updates")
        return
    means = loops.wilson_loops
    loop_means(axes, means, loops.wilson_loops_error if loops.configurations > 1 else 0 * means)


def _painters(key: str, part: Record) -> list[Callable[[Axes], None]]:
    """Return a painter for each panel of a flow or of loops."""
    painters: list[Callable[[Axes], None]] = [lambda axes: MEASUREMENTS[key](axes, part)]
    if key == "loops" and part.configurations > 0 and part.potential is not None:
        potential = Potential.of_result(part)
        painters += [functools.partial(draw, potential=potential) for draw in (plateaus, cornell)]
    if part.configurations > 0 and "polyakov_correlator" in part:
        means = part.polyakov_correlator
        errors = part.get("polyakov_correlator_error", 0 * means)
        painters.append(functools.partial(polyakov_correlator, means=means, errors=errors))
    return painters


def _theory(result: Result) -> str:
    theory = result.parameters
    beta = ", ".join(f"{float(one):g}" for one in str(theory.beta).split(","))
    quarks = sea_quarks(theory.kappa, result.json["parameters"]["kappa-strange"])
    lattice = theory.size.replace(",", "x") + boundaries(theory.boundary, theory.twist)
    return f"{theory.group} on {lattice}, β = {beta}{quarks}"


def _gauge_run(figure: Figure, result: Result) -> str:
    if "replicas" in result:
        return _gauge_set(figure, result)
    measured = [
        draw for key in MEASUREMENTS if key in result for draw in _painters(key, result[key])
    ]
    if "dS_deta" in result.history and len(slopes := result.history.dS_deta):
        measured.insert(0, lambda axes: action_derivative(axes, slopes, result.discarded))
    first, *others = panels(figure, 1 + len(measured))
    series = result.history.plaquette
    history(first, np.arange(1, len(series) + 1), series, result.discarded)
    first.set(xlabel="update", ylabel="plaquette")
    for axes, draw in zip(others, measured, strict=True):
        draw(axes)
    return _theory(result)


def _gauge_set(figure: Figure, result: Result) -> str:
    left, right = panels(figure, 2)
    if len(result.ensembles) == 1:
        for replica in result.replicas:
            overlay(left, np.arange(1, result.updates + 1), replica.history.plaquette)
        left.set(xlabel="update", ylabel="plaquette")
        means = [_with_error(replica, "plaquette") for replica in result.replicas]
        compare(right, means, _with_error(result, "plaquette"))
        right.set(xlabel="replica", ylabel="mean plaquette")
        return _theory(result)
    ensembles = sorted(result.ensembles, key=lambda ensemble: ensemble.beta)
    betas = np.array([ensemble.beta for ensemble in ensembles])
    shown = [(left, "plaquette", "plaquette")]
    if "dS_deta" in ensembles[0]:
        couplings(
            right,
            "sf_coupling",
            betas,
            *np.transpose([_with_error(one, "sf_coupling") for one in ensembles]),
        )
    elif "flow" in ensembles[0] and ensembles[0].flow.coupling_norm is not None:
        found = [
            (_number(one.flow.coupling), _number(one.flow.get("coupling_error")))
            for one in ensembles
        ]
        couplings(right, "flow_coupling", betas, *np.transpose(found))
    else:
        shown.append((right, "polyakov_modulus", "|Polyakov|"))
    for axes, key, name in shown:
        values, errors = np.transpose([_with_error(ensemble, key) for ensemble in ensembles])
        axes.errorbar(betas, values, errors, fmt="o-", lw=0.9)
        axes.set(xlabel="β", ylabel=name)
    return _theory(result)


def _measurement(key: str, figure: Figure, result: Result) -> str:
    painters = _painters(key, result)
    for axes, draw in zip(panels(figure, len(painters)), painters, strict=True):
        draw(axes)
    return _configurations(result)


def _correlators(figure: Figure, result: Result) -> str:
    def lookup(key: str) -> Any:
        return _number(result.get(key))

    names = ("pion", "rho") if result.configurations else ()
    series = {name: (result[name], lookup(f"{name}_error")) for name in names}
    draw_correlators(figure, series, lookup)
    return f"κ = {result.parameters.kappa:g}, {_configurations(result)}"


def _configurations(result: Result) -> str:
    return f"{result.configurations:,} configuration{'s' * (result.configurations != 1)}"


def _sparse(figure: Figure, result: Result) -> str:
    found = {
        key: Entries(data, None)
        for key, data in result._named_data.items()
        if data is not None and data.kind in SPARSE_KINDS and data.kind != "edges"
    }
    if "matrix" in found:
        found.pop("vector", None)
    grid = panels(figure, max(1, len(found) + ("profile" in result)))
    labels = {
        "matrix": "value",
        "vector": "value",
        "distances": "distance",
        "pagerank": "PageRank",
        "graph": "triangles at an edge",
        "similarities": "Jaccard similarity",
    }
    for axes, (key, entries) in zip(grid, found.items(), strict=False):
        if len(entries.values) == 0:
            say(axes, f"no {key.replace('_', ' ')}")
        elif key == "labels":
            component_sizes(axes, [entries.values])
        elif key == "degrees":
            degree_counts(axes, entries.values, "o")
            axes.set(xlabel="degree, in the whole graph", ylabel="vertices")
        else:
            values = entries.values
            distribution(axes, values.astype(int) if values.dtype == bool else values)
            axes.set(xlabel=labels.get(key, key.replace("_", " ")), ylabel="count")
    if "profile" in result:
        sizes = [(truss.k, truss.edges) for truss in result.profile]
        grid[-1].semilogy(*np.reshape(sizes, (-1, 2)).T, "o-", linewidth=0.9)
        grid[-1].xaxis.set_major_locator(MaxNLocator(integer=True))
        grid[-1].set(xlabel="k", ylabel="edges of the k-truss")
    return f"{result.edges:,} edges" if "edges" in result else f"{result.entries:,} entries"


def _md_exchange(figure: Figure, result: Result) -> str:
    rungs = [
        Rung.of(temperature, own.history, own.discarded)
        for temperature, own in zip(result.temperatures, result.replicas, strict=True)
    ]
    acceptance = np.array([_number(value) for value in result.json["acceptance"]])
    return draw_exchange(figure, rungs, acceptance, result.round_trips)


def _md_run(figure: Figure, result: Result) -> str:
    if "round_trips" in result:
        return _md_exchange(figure, result)
    if "replicas" not in result:
        return _as_run_file(figure, result)
    names = {"potential": "potential energy (kJ/mol)", "temperature": "temperature (K)"}
    if "density_error" in result:
        names["density"] = "density (g/ml)"
    figure.set_size_inches(10, 3.5 * len(names))
    grid = figure.subplots(len(names), 2, width_ratios=(3, 2))
    for (series, comparison), (key, label) in zip(grid, names.items(), strict=True):
        for replica in result.replicas:
            overlay(series, replica.history.time, replica.history[key])
        series.set(xlabel="time (ps)", ylabel=label)
        means = [_with_error(replica, key) for replica in result.replicas]
        compare(comparison, means, _with_error(result, key))
        comparison.set(xlabel="replica", ylabel=f"mean {label}")
    return f"{len(result.replicas):,} replicas"


def _md_minimize(figure: Figure, result: Result) -> str:
    (axes,) = panels(figure, 1)
    energies = result.history.potential
    history(axes, np.arange(result.iterations + 1 - len(energies), result.iterations + 1), energies)
    axes.set(xlabel="iteration", ylabel="potential energy (kJ/mol)")
    return f"{result.iterations:,} iterations"


def _md_energy(figure: Figure, result: Result) -> str:
    (axes,) = panels(figure, 1)
    terms = result.json["terms"]
    axes.barh(list(terms), list(terms.values()))
    axes.set(xlabel="energy (kJ/mol)")
    axes.invert_yaxis()
    return f"{result.total:.3f} kJ/mol"


def _potts_fit(figure: Figure, result: Result) -> str:
    return _table(figure, result) if "fits" in result else _as_run_file(figure, result)


def _potts_energies(figure: Figure, result: Result) -> str:
    if "mutants" not in result:
        energy_histogram(panels(figure, 1)[0], result.energies, "energy", result.focus_energy)
        return f"{result.sequences:,} sequences"
    single, changes = result.singles[:, 1] >= 0, result.energy_changes
    grid = panels(figure, 1 + bool(single.any()))
    if single.any():
        mutation_map(figure, grid[0], result.singles[single], changes[single], result.states)
    energy_histogram(grid[-1], changes, "energy change", 0)
    return f"{result.mutants:,} mutants"


def _table(figure: Figure, result: Result) -> str:
    """Draw a result that has no series as its table."""
    lines = [printable(line) for line in result._table.splitlines()]
    width = max(map(len, lines), default=0)
    figure.set_size_inches(max(4, 0.5 + 0.08 * width), 0.8 + 0.16 * len(lines))
    axes = figure.add_subplot()
    axes.set_axis_off()
    axes.text(0, 1, "\n".join(lines), family="monospace", size=9, va="top", parse_math=False)
    return ""


MEASUREMENTS: dict[str, Callable[[Axes, Any], None]] = {"flow": _flow, "loops": _loops}
RESULT_PAINTERS: dict[str, Callable[[Figure, Result], str]] = {
    "gauge run": _gauge_run,
    "gauge averages": _gauge_run,
    "gauge flow": functools.partial(_measurement, "flow"),
    "gauge loops": functools.partial(_measurement, "loops"),
    "gauge correlators": _correlators,
    "sparse": _sparse,
    "potts fit": _potts_fit,
    "potts score": _potts_energies,
    "potts sample": _potts_energies,
    "md run": _md_run,
    "md minimize": _md_minimize,
    "md energy": _md_energy,
    "inflation": _as_run_file,
}


def draw_result(result: Result, figure: Figure) -> None:
    application = result.command.split()[0]
    painter = RESULT_PAINTERS.get(result.command, RESULT_PAINTERS.get(application, _table))
    text = (_table if "stopped" in result else painter)(figure, result)
    add_title(figure, f"{result.command}: {text}" if text else result.command)
