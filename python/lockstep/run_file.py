"""Reads run files. No other rank takes part, and MPI doesn't start."""

import contextlib
import functools
import os
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

import h5py
import numpy as np

from . import _core, _types
from ._hdf5 import attribute, damage_as_error, open_run_file, replica_path
from ._ranks import is_root
from .errors import DamagedFile, UsageError
from .result import Later, Record

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _attributes(group: h5py.Group) -> dict[str, Any]:
    values = {name: attribute(group, f"./{name}") for name in group.attrs}
    return {name: v.item() if isinstance(v, np.generic) else v for name, v in values.items()}


class RunFile(Record):
    """A run file, whose attributes, arrays and groups are attributes of this object.

    An array is read when it is first asked for, and checked against its checksum. The file stays
    open, so a running job's later checkpoints don't change what is read. A function that takes a
    file's name takes this object too.
    """

    def __init__(self, path: _types.Path) -> None:
        if not isinstance(path, str | bytes | os.PathLike):
            raise UsageError(f"path cannot be a {type(path).__name__}: expected a file's name")
        self.path = Path(os.fsdecode(path)).expanduser()
        self._absolute_path = self.path.absolute()
        with contextlib.ExitStack() as stack, damage_as_error(self.path):
            self.h5: h5py.File = stack.enter_context(open_run_file(self.path))
            """The file in h5py, for reading a part of a large array."""
            super().__init__(self._members(self.h5))
            self._stack = stack.pop_all()

    def _members(self, group: h5py.Group) -> dict[str, Any]:
        members = _attributes(group)
        for name, item in group.items():
            if isinstance(item, h5py.Group):
                members[name] = Record(self._members(item))
            else:
                members[name] = Later(functools.partial(self._read, item))
        if group.name == "/" and str(members["application"]).endswith(" replicas"):
            names = members["replicas"].split("\n")
            members["replicas"] = Later(lambda: self._replicas(names))
        return members

    def _read(self, dataset: h5py.Dataset) -> Any:
        if not dataset:
            raise UsageError(f"{self.path}: has been closed")
        name = dataset.name[1:]
        with damage_as_error(self.path):
            if h5py.check_string_dtype(dataset.dtype):
                return dataset.asstr(errors="surrogateescape")[()].tolist()
            values = np.require(dataset[()], dataset.dtype.newbyteorder("="), "C")
            stored = attribute(dataset, "./checksum")
        if stored != (found := _core.checksum(name, values)):
            raise DamagedFile(
                f"{self.path}: wrong checksum on {name}: the file says {stored}, and the data "
                f"give {found}"
            )
        return values.view(np.complex128)[..., 0] if name == "links" else values

    def _replicas(self, names: list[str]) -> dict[str, "RunFile"]:
        """Return the run files of a set's replicas that have begun."""
        paths = {name: replica_path(self._absolute_path, name) for name in names}
        return {name: RunFile(path) for name, path in paths.items() if path.exists()}

    def plot(self, path: _types.Path | None = None, *, overwrite: bool = False) -> "Figure":
        """Draw the file as lockstep-plot does. With a path, rank 0 saves the picture."""
        from .plot import show
        from .plot.files import draw_file

        def draw(figure: "Figure") -> None:
            with damage_as_error(self.path):
                draw_file(self.h5, self._absolute_path, figure)

        return show(draw, path, overwrite, is_root())

    def close(self) -> None:
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.close()

    def __fspath__(self) -> str:
        return str(self._absolute_path)

    def __repr__(self) -> str:
        title = f"{self.path}: {self.application} {self._values.get('command', '')}".rstrip()
        if not self.h5:
            return f"{title} (closed)"
        lines = [f"{name} = {value!r}" for name, value in _attributes(self.h5).items()]
        for name, item in self.h5.items():
            if isinstance(item, h5py.Group):
                lines.append(f"{name}: {', '.join(self[name])}")
            else:
                lines.append(
                    f"{name}: array of shape {item.shape[: -1 if name == 'links' else None]}"
                )
        return "\n  ".join([title, *lines])


def open(path: _types.Path) -> RunFile:
    """Open the run file of any command, of this or an earlier release, for reading."""
    return RunFile(path)
