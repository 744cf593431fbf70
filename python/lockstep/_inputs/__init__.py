"""Converts each field's own types into the data that stand in for input files."""

import os
from collections.abc import Callable
from typing import Any

from .._data import Data
from ..errors import InputError
from . import arrays, graphs, molecules, sequences

CONVERTERS: dict[str, Callable[[Any], Data]] = {
    "array": arrays.vectors,
    "configuration": arrays.links,
    "alignment": sequences.alignment,
    "mutants": sequences.mutants,
    "table": arrays.table,
    "potts model": sequences.model,
    "system": molecules.system,
    "coordinates": molecules.coordinates,
    "matrix": graphs.matrix,
    "graph": graphs.graph,
    "arcs": graphs.graph,
    "lengths": graphs.lengths,
}
GRAPH_KINDS = ("matrix", "graph", *graphs.TRAVERSAL_KINDS)
TEXT_KINDS = ("alignment", "mutants", "table", "system", "coordinates")


def is_path(value: Any, holds: str) -> bool:
    """Whether a value names a file. A string of several lines is the file's text instead."""
    if isinstance(value, str):
        return holds not in TEXT_KINDS or "\n" not in value
    return isinstance(value, bytes | os.PathLike)


class Inputs:
    """One call's inputs in memory, each under a name such as <start>, which messages show."""

    def __init__(self, writes_output: bool) -> None:
        self._values: dict[str, tuple[str, Any]] = {}
        self._writes_output = writes_output
        self.has_matrix_file = False
        self.nodes: list[Any] | None = None
        """The node that each index stands for, if the call was given NetworkX graphs."""

    def add(self, keyword: str, holds: str, value: Any) -> str:
        """Return the value's name. A matrix that is given twice is read once."""
        if holds in GRAPH_KINDS and hasattr(type(value), "_matrix_or_graph"):
            value = value._matrix_or_graph()
        if keyword == "mask":
            value = graphs.as_mask(value)
        for name, (kind, earlier) in self._values.items():
            if earlier is value and kind == holds == "matrix":
                return name
        self._values[f"<{keyword}>"] = (holds, value)
        return f"<{keyword}>"

    def converted(self) -> dict[str, tuple[str, dict[str, Any], dict[str, bytes]]]:
        networks = [value for _, value in self._values.values() if graphs.is_networkx(value)]
        if networks:
            self.nodes = graphs.ordered_nodes(networks)
            by_node = len(networks) + sum(isinstance(v, dict) for _, v in self._values.values())
            if self.has_matrix_file or by_node < len(self._values):
                graphs.require_positions(networks)
        converted = {}
        for name, (holds, value) in self._values.items():
            try:
                data = self._convert(holds, value)
            except (TypeError, ValueError, OverflowError) as error:
                kind = type(error) if isinstance(error, InputError) else InputError
                raise kind(f"{name}: {error}") from None
            converted[name] = (data.kind, data.arrays, data.texts)
        return converted

    def _convert(self, holds: str, value: Any) -> Data:
        if hasattr(type(value), "_data_of_kind"):  # One of Lockstep's own results or simulations.
            own: Data = value._data_of_kind(holds)
            return own
        if self.nodes is not None and graphs.is_networkx(value) and holds in GRAPH_KINDS:
            return graphs.network(value, holds, self.nodes, self._writes_output)
        if self.nodes is not None and isinstance(value, dict) and holds == "matrix":
            return graphs.vector_on_nodes(value, self.nodes, self._writes_output)
        return CONVERTERS[holds](value)
