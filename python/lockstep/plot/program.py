"""Draw the results in a Lockstep HDF5 file."""

import argparse
import os
import sys
from pathlib import Path

import matplotlib.style

from .._hdf5 import damage_as_error
from ..errors import InputError
from . import check_output, render, save, style
from .axes import printable
from .files import draw


def draw_to(run: Path, output: Path, overwrite: bool) -> None:
    with damage_as_error(output):
        if output.exists() and run.exists() and output.samefile(run):
            check_output(output, overwrite=True)
            raise InputError(f"{output}: is the input; name another picture with -o")
        check_output(output, overwrite)
    with matplotlib.style.context("default"), style(), damage_as_error(run):
        picture = render(draw(run), output)
    save(picture, output, overwrite)


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="lockstep-plot", description=__doc__)
    parser.add_argument("run", metavar="RUN.h5", type=Path, help="from --output or --model")
    parser.add_argument(
        "-o", "--output", metavar="PICTURE", type=Path, help=".png, .pdf or .svg; default RUN.png"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace an existing picture")
    options = parser.parse_args(arguments)
    output = options.output or options.run.parent / f"{options.run.stem}.png"
    try:
        draw_to(options.run, output, options.overwrite)
    except InputError as error:
        print(printable(f"lockstep-plot: {error}"), file=sys.stderr)
        return 2
    sys.stdout.buffer.write(os.fsencode(output) + b"\n")
    return 0
