"""Chooses the picture for a run file."""

import textwrap
from collections.abc import Callable
from pathlib import Path

import h5py
import numpy as np
from matplotlib.figure import Figure

from .._hdf5 import attribute, damage_as_error, open_run_file
from ..errors import InputError
from .axes import PlotError, printable
from .correlators import correlator_file
from .exchange import md_exchange
from .gauge import gauge
from .inflation import inflation_passage, inflation_run, inflation_spectrum
from .md import md_minimize, md_run
from .potts import potts
from .sets import gauge_set, md_set, potts_set
from .sparse import sparse

# A run's counter, and the parameter that it is to reach.
GOALS = (
    ("updates_done", "updates"),
    ("steps_done", "steps"),
    ("samples", "histories"),
    ("samples", "runs"),
)

# The drawing function for each application and command. Each function fills the figure, and returns
# the description of the run for the title.
PAINTERS: dict[str, Callable[[Figure, h5py.File], str]] = {
    "gauge": gauge,
    "gauge flow": gauge,
    "gauge loops": gauge,
    "gauge flow loops": gauge,
    "gauge correlators": correlator_file,
    "sparse": sparse,
    "potts": potts,
    "md run": md_run,
    "md exchange": md_exchange,
    "md minimize": md_minimize,
    "inflation run": inflation_run,
    "inflation passage": inflation_passage,
    "inflation spectrum": inflation_spectrum,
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


def add_title(figure: Figure, title: str) -> None:
    room = int(11 * figure.get_figwidth())  # Letters that fit on a line.
    figure.suptitle(textwrap.fill(printable(title), room, max_lines=3), parse_math=False)


def draw_file(file: h5py.File, path: Path, figure: Figure) -> None:
    kind = f"{attribute(file, 'application')} {attribute(file, 'command', '')}".strip()
    painter = PAINTERS.get(kind, PAINTERS.get(attribute(file, "application")))
    try:
        if kind in SET_PAINTERS:
            text = f"{SET_PAINTERS[kind](figure, file, path)}, {describe_set(file)}"
        elif painter is not None:
            text = f"{painter(figure, file)}{progress(file)}"
        else:
            raise PlotError(f"unknown application '{kind}'")
    except PlotError as error:
        raise InputError(f"{path}: {error}") from None
    add_title(figure, f"{path.name}: {text}")


def draw(path: Path) -> Figure:
    figure = Figure(layout="constrained")
    with damage_as_error(path), open_run_file(path) as file, np.errstate(all="ignore"):
        draw_file(file, path, figure)
    return figure
