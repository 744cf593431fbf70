"""Pictures of results and of run files: the `plot` methods, and the program lockstep-plot."""

import base64
import contextlib
import io
import os
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure

from .. import _types
from ..errors import InputError

PICTURE_FORMATS = (".png", ".pdf", ".svg")
STYLE: dict[Any, Any] = {
    "axes.formatter.useoffset": False,
    "legend.fontsize": "small",
    "lines.markersize": 4,
    "savefig.dpi": 150,
}


@contextlib.contextmanager
def style() -> Iterator[None]:
    with matplotlib.style.context(STYLE), warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")  # The picture shows its empty axes and missing glyphs.
        yield


def check_output(output: Path, overwrite: bool) -> None:
    if output.suffix.lower() not in PICTURE_FORMATS:
        raise InputError(f"{output}: unknown picture format; end the name in .png, .pdf or .svg")
    if output.exists() and not output.is_file():
        raise InputError(f"{output}: exists, and is not a regular file")
    if output.exists() and not overwrite:
        raise InputError(f"{output}: exists; give --overwrite to replace it")


def render(figure: Figure, output: Path) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format=output.suffix.lower()[1:])
    return picture.getvalue()


def save(picture: bytes, output: Path, overwrite: bool) -> None:
    """Write a picture whole or not at all."""
    check_output(output, overwrite)
    target = Path(os.path.realpath(output))
    partial = target.with_name(f"lockstep-plot-{os.urandom(6).hex()}.partial")
    try:
        with partial.open("xb") as stream:
            stream.write(picture)
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)
    except OSError as error:
        raise InputError(f"{output}: can't be written: {error.strerror}") from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


class CellFigure(Figure):
    """A notebook shows a cell's value, and then pyplot's open figures. This one is shown once."""

    def _ipython_display_(self) -> None:
        from IPython.display import publish_display_data
        from matplotlib import pyplot

        picture = base64.b64encode(render(self, Path("cell.png"))).decode()
        publish_display_data({"image/png": picture, "text/plain": repr(self)})
        if "inline" in matplotlib.get_backend():
            pyplot.close(self)


def show(
    draw: Callable[[Figure], None], path: _types.Path | None, overwrite: bool, is_root: bool
) -> Figure:
    """Return a figure, which is one of pyplot's unless it goes to a file."""
    if path is None:
        from matplotlib import pyplot

        # A first figure sets up pyplot's back end, which leaving the style would undo.
        figure = pyplot.figure(FigureClass=CellFigure, layout="constrained")
    else:
        figure = Figure(layout="constrained")
    with style():
        draw(figure)
        if path is not None and is_root:
            output = Path(os.fsdecode(path)).expanduser()
            check_output(output, overwrite)
            save(render(figure, output), output, overwrite)
    return figure
