"""Converts the library's data into each field's own types."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._data import Data

MAX_COMPRESSED_ORDER = 2**31  # A larger matrix's row pointers alone would take 16 GB.


class Entries:
    """A sparse result on the host, with the node or the id that each index stands for."""

    def __init__(self, data: Data, nodes: list[Any] | None) -> None:
        self.shape = tuple(data.arrays["shape"].tolist())
        self.rows, self.columns, self.values = (
            np.asarray(data.arrays[name]) for name in ("row", "column", "value")
        )
        self._first_id = int(data.texts.get("first_id", -1))
        if nodes is None and "names" in data.texts:
            nodes = data.texts["names"].decode(errors="surrogateescape").split("\0")[:-1]
        self._nodes = nodes
        self._missing = float(data.texts.get("missing", 0))
        self.has_labels = nodes is not None or self._first_id >= 0

    def labels(self, indices: NDArray[Any]) -> list[Any]:
        if self._nodes is None:
            return [index + self._first_id for index in indices.tolist()]
        return [self._nodes[index] for index in indices.tolist()]

    def as_network(self, is_directed: bool, has_values: bool) -> Any:
        import networkx

        network = networkx.DiGraph() if is_directed else networkx.Graph()
        ends = self.labels(self.rows), self.labels(self.columns)
        if has_values:
            network.add_weighted_edges_from(zip(*ends, self.values.tolist(), strict=True))
        else:
            network.add_edges_from(zip(*ends, strict=True))
        return network

    def as_scipy(self, is_triangle: bool) -> Any:
        from scipy.sparse import coo_array

        rows, columns, values = self.rows, self.columns, self.values
        if is_triangle:
            rows, columns = np.concatenate([rows, columns]), np.concatenate([columns, rows])
            values = np.concatenate([values, values])
        entries = coo_array((values, (rows, columns)), self.shape)
        return entries.tocsr() if max(self.shape) <= MAX_COMPRESSED_ORDER else entries

    def by_vertex(self) -> Any:
        """Return a value for each vertex. One without an entry gets 0, or else infinity or NaN in
        an array, and is left out of a dictionary."""
        if self.has_labels:
            zero = self.values.dtype.type(0).item()
            found = zip(self.labels(self.columns), self.values.tolist(), strict=True)
            others = self._nodes if self._nodes and self._missing == 0 else ()
            return {**dict.fromkeys(others, zero), **dict(found)}
        if self.shape[1] > MAX_COMPRESSED_ORDER:
            return dict(zip(self.columns.tolist(), self.values.tolist(), strict=True))
        dtype = self.values.dtype
        if self._missing != 0 and dtype.kind != "f":
            dtype = np.dtype(float)
        dense = np.full(self.shape[1], self._missing, dtype)
        dense[self.columns] = self.values
        return dense


def sparse(data: Data, nodes: list[Any] | None) -> Any:
    """Return SciPy's types for rows that go by position, and NetworkX's for nodes with names."""
    entries = Entries(data, nodes)
    if data.kind == "vertex values":
        return entries.by_vertex()
    if entries.has_labels:
        return entries.as_network(data.kind == "matrix", data.kind != "edges")
    return entries.as_scipy(data.kind != "matrix")


def fields(model: Data) -> NDArray[Any]:
    """Return the fields with the shape (L, q). The gap is the last state, and its field is 0."""
    return np.pad(model.arrays["fields"], ((0, 0), (0, 1)))


def couplings(model: Data) -> NDArray[Any]:
    """Return the couplings with the shape (L, L, q, q), from those of the pairs i < j."""
    pairs = model.arrays["couplings"]
    length = (1 + math.isqrt(1 + 8 * len(pairs))) // 2
    full = np.zeros((length, length, *pairs.shape[1:]), pairs.dtype)
    i, j = np.triu_indices(length, 1)
    full[i, j] = pairs
    full[j, i] = pairs.swapaxes(1, 2)
    return full


def with_nodes(json: dict[str, Any], nodes: list[Any] | None) -> dict[str, Any]:
    """Return a report in which NetworkX's nodes stand for the names of vertices."""
    if nodes is None or not json.keys() & {"source", "top"}:
        return json
    node_of = {str(node): node for node in nodes}
    found: dict[str, Any] = {
        key: node_of[str(json[key])] for key in ("source", "target") if key in json
    }
    if json.get("path"):
        found["path"] = [node_of[str(name)] for name in json["path"]]
    if "top" in json:
        found["top"] = [{**one, "vertex": node_of[str(one["vertex"])]} for one in json["top"]]
    return json | found


SPARSE_KINDS = ("matrix", "edges", "edge values", "vertex values")
SINGLE_VALUES: dict[str, Callable[[Data], Any]] = {
    "array": lambda data: data.arrays["values"],
    "configuration": lambda data: data.arrays["links"],
    "alignment": lambda data: data.texts["text"].decode().splitlines(),
    "lines": lambda data: data.texts["text"].decode(errors="surrogateescape").split("\n"),
}
# The members of data that are a record. A result has them as attributes of its own, too.
MEMBERS: dict[str, dict[str, Callable[[Data], Any]]] = {
    "potts model": {"fields": fields, "couplings": couplings},
    "coordinates": {
        "positions": lambda data: data.arrays["positions"],
        "velocities": lambda data: data.arrays.get("velocities"),
    },
}
