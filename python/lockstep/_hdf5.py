"""Opens a run file with h5py. lockstep-plot uses this module without the extension."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py

from .errors import DamagedFile, Error, InputError

FORMAT_VERSION = 1


def attribute(file: h5py.HLObject, name: str, default: object = None) -> Any:
    """Return an attribute, whose name may begin with its group, as in parameters/beta."""
    group, _, key = name.rpartition("/")
    value = (file if group in ("", ".") else file[group]).attrs.get(key, default)
    if value is None:
        raise KeyError(f"attribute {name} is missing")
    return value.decode(errors="replace") if isinstance(value, bytes) else value


@contextlib.contextmanager
def damage_as_error(path: Path) -> Iterator[None]:
    """Name the file in any failure. Damage surfaces in h5py and NumPy as almost any type."""
    try:
        yield
    except Error:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{path}: {error.strerror}") from error
        what = "too large, or damaged" if isinstance(error, MemoryError) else "damaged"
        raise DamagedFile(f"{path}: {what}: {error}") from error


@contextlib.contextmanager
def open_run_file(path: Path) -> Iterator[h5py.File]:
    """Open a run file once and without a lock, so that a running job may replace it."""
    if not path.is_file():
        raise InputError(f"{path}: {'not a regular file' if path.exists() else 'no such file'}")
    with path.open("rb") as stream:
        if stream.read(8) != b"\x89HDF\r\n\x1a\n":
            raise InputError(f"{path}: not an HDF5 file")
        with h5py.File(stream, "r") as file:
            if str(attribute(file, "format", "")) != "lockstep run":
                raise InputError(f"{path}: an HDF5 file, but not one of Lockstep's")
            if (version := attribute(file, "format_version")) > FORMAT_VERSION:
                raise InputError(
                    f"{path}: has format version {version}, and this Lockstep reads up to version "
                    f"{FORMAT_VERSION}; upgrade it"
                )
            yield file


def replica_path(path: Path, name: str) -> Path:
    """Return the run file of one replica of a set."""
    path = Path(os.path.realpath(path))
    return path.with_name(f"{path.stem}.{name}{path.suffix}")
