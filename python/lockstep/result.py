"""What a call returns: the command's JSON as attributes, and its arrays."""

import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core, _outputs
from ._data import Data
from ._table import python_name
from ._types import Path
from .errors import Error, UsageError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass
class Later:
    """A value that is worked out when it is first asked for."""

    make: Callable[[], Any]


def _from_json(value: Any) -> Any:
    """Return an object as a record, and a list of numbers as an array with NaN for null."""
    if isinstance(value, dict):
        return Record({key: Later(functools.partial(_from_json, v)) for key, v in value.items()})
    if not isinstance(value, list) or not value:
        return value
    cells = np.array(value, object)
    kinds = set(map(type, cells.flat))
    if kinds <= {int, float, type(None)} and kinds != {int}:
        return np.array(value, float)
    return np.array(value) if kinds in ({int}, {bool}) else [_from_json(item) for item in value]


class Record(Mapping[str, Any]):
    """Named values, as attributes or by key: `record.r_min` is `record["r-min"]`."""

    def __init__(self, values: dict[str, Any], data: list[Data] | None = None) -> None:
        self._values = values
        self._data = data or []

    def __getitem__(self, key: str) -> Any:
        if isinstance(value := self._values[key], Later):
            value = self._values[key] = value.make()
        return value

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self._values:
            return self[name]
        for key in self._values:
            if python_name(key) == name:
                return self[key]
        raise AttributeError(f"there is no {name} here, but only {', '.join(self._values)}")

    def __contains__(self, key: object) -> bool:
        return key in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    # Comparing the values would read every array.
    __eq__, __hash__ = object.__eq__, object.__hash__

    def __dir__(self) -> list[str]:
        names = (key if key.isidentifier() else python_name(key) for key in self._values)
        return [*super().__dir__(), *names]

    def __repr__(self) -> str:
        def short(value: Any) -> str:
            shape = getattr(value, "shape", ())
            return f"<array of shape {shape}>" if shape else repr(value)

        return f"Record({', '.join(f'{key}={short(self[key])}' for key in self)})"

    def _data_of_kind(self, kind: str) -> Data:
        """Return what stands in for a file when this record is passed to a function."""
        for data in self._data:
            if data.kind == kind != "array":  # A bare array says nothing of what it holds.
                return data
        raise UsageError(f"this result holds no {kind}")


class Series(dict[str, Any]):
    """Arrays of one length, as attributes or by key. `pandas.DataFrame` takes them as columns."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"there is no {name} here, but only {', '.join(self)}")
        return self[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


def _member(data: Data, name: str) -> Any:
    return _outputs.MEMBERS[data.kind][name](data)


def _members(data: Data) -> dict[str, Any]:
    names = _outputs.MEMBERS.get(data.kind, {})
    return {name: Later(functools.partial(_member, data, name)) for name in names}


def value_of(data: Data | None, key: str, nodes: list[Any] | None = None) -> Any:
    """Return data in their field's own type."""
    if data is None:
        raise Error(
            f"{key}: several ranks gather at most {_core.max_gathered_bytes >> 30} GiB of an "
            "array, and this one is larger; have it written to a file"
        )
    if data.kind in _outputs.SPARSE_KINDS:
        return _outputs.sparse(data, nodes)
    if data.kind in _outputs.SINGLE_VALUES:
        return _outputs.SINGLE_VALUES[data.kind](data)
    if data.kind == "series":
        return Series(data.arrays)
    return Record(_members(data) or dict(data.arrays), [data])


class Result(Record):
    """A command's result. Each key of its JSON is an attribute, as each of its arrays is.

    Every rank has the whole result, and none of its attributes needs the other ranks.
    """

    def __init__(
        self,
        command: str,
        json: dict[str, Any],
        table: str,
        data: dict[str, Data | None],
        nodes: list[Any] | None = None,
        is_root: bool = True,
    ) -> None:
        report = _outputs.with_nodes(json, nodes)
        values = _from_json(report)._values
        if "path" in report:  # Nodes that are tuples must not become an array's rows.
            values["path"] = report["path"]
        super().__init__(values, [one for one in data.values() if one])
        if stored := json.get("parameters"):
            switches = {"true": True, "false": False}
            self._values["parameters"] = Record({k: switches.get(v, v) for k, v in stored.items()})
        self.command = command
        """The command's name, such as "gauge run"."""
        self.json = json
        """The object that the command prints with --json."""
        self._table = table
        self._named_data = data
        self._is_root = is_root
        for path, one in data.items():
            *steps, key = path.split("/")
            owner: Any = self
            for step in steps:
                owner = owner[int(step) if step.isdigit() else step]
            owner._values[key] = Later(functools.partial(value_of, one, key, nodes))
            if one is not None:
                owner._values.update(_members(one))

    @property
    def on_device(self) -> Record:
        """The sparse results where they were computed, each with `row`, `column` and `value`."""
        return Record(
            {
                key: Record(dict(data.arrays))
                for key, data in self._named_data.items()
                if data is not None and data.kind in _outputs.SPARSE_KINDS
            }
        )

    def plot(self, path: Path | None = None, *, overwrite: bool = False) -> "Figure":
        """Draw the result. With a path, rank 0 saves the picture, as .png, .pdf or .svg."""
        from .plot import show
        from .plot.results import draw_result

        return show(functools.partial(draw_result, self), path, overwrite, self._is_root)

    def __repr__(self) -> str:
        arrays = [key for key in self if key not in self.json]
        lines = [f"lockstep {self.command}", self._table.rstrip()]
        lines += [f"warning: {warning}" for warning in self.json.get("warnings", ())]
        lines += [f"in memory: {', '.join(arrays)}"] * bool(arrays)
        return "\n".join(filter(None, lines))

    def _matrix_or_graph(self) -> Any:
        for key in ("matrix", "graph", "vector"):
            if key in self:
                return self[key]
        raise UsageError("this result holds no matrix or graph")
