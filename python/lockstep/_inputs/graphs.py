"""Sparse matrices from SciPy, CuPy and PyTorch, dense ones, and NetworkX graphs."""

import numbers
import sys
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any

import numpy as np

from .._data import Data
from ..errors import InputError, UsageError
from .arrays import as_array, cast, is_on_gpu, plain, type_name

EXPECTED = "a file's name, a sparse or dense matrix, or a NetworkX graph"
TRAVERSAL_KINDS = ("arcs", "lengths")


def _coordinates(value: Any) -> tuple[Any, Any, Any, tuple[int, ...]]:
    """Return the rows, columns and values of a matrix's entries, and its shape."""
    if hasattr(value, "tocoo"):
        value = value.reshape((-1, 1)) if len(value.shape) == 1 else value
        if len(value.shape) != 2:
            raise InputError(f"has the shape {value.shape}, and a matrix has two axes")
        entries = value.tocoo()
        return entries.row, entries.col, entries.data, entries.shape
    if hasattr(value, "to_sparse_coo") and value.ndim == 2:
        entries = plain(value).to_sparse_coo().coalesce()
        parts = (*entries.indices(), entries.values())
        rows, columns, values = (as_array(part, EXPECTED) for part in parts)
        return rows, columns, values, tuple(entries.shape)
    if isinstance(value, Sequence | Set | Iterator) or hasattr(value, "columns"):
        raise UsageError(
            f"a {type(value).__name__} may hold a list of edges or the rows of a matrix; make it a "
            "graph, as networkx.Graph and from_pandas_edgelist do, or else an array"
        )
    dense = as_array(value, EXPECTED)
    if len(dense.shape) == 1:  # A vector is a column, and its zeros are entries, but False isn't.
        is_entry = dense if type_name(dense) == "bool" else (dense == dense) | (dense != dense)
        (rows,) = is_entry.nonzero()
        return rows, 0 * rows, dense[rows], (dense.shape[0], 1)
    if len(dense.shape) != 2:
        raise InputError(f"has the shape {tuple(dense.shape)}, and a matrix has two axes")
    rows, columns = dense.nonzero()
    return rows, columns, dense[rows, columns], dense.shape


def _entries(kind: str, rows: Any, columns: Any, values: Any, shape: tuple[int, ...]) -> Data:
    arrays = {"shape": np.array(shape, np.int64)}
    for name, indices in (("row", rows), ("column", columns)):
        arrays[name] = cast(indices, "int32" if type_name(indices) == "int32" else "int64")
    if values is not None:
        name = type_name(values)
        if "complex" in name:
            raise InputError(
                "is complex, and products take real, integer and pattern matrices only"
            )
        if name == "uint64" and not is_on_gpu(values) and values.max(initial=0) >= 2**63:
            raise InputError("has a value past the limit of 2^63 - 1")
        arrays["value"] = cast(values, "float64" if "float" in name else "int64")
    return Data(kind, arrays)


def matrix(value: Any) -> Data:
    return _entries("matrix", *_coordinates(value))


def as_mask(value: Any) -> Any:
    """Return a dense vector as a matrix of one column, whose zeros select nothing."""
    return value.reshape((-1, 1)) if getattr(value, "ndim", None) == 1 else value


def graph(value: Any, with_lengths: bool = False) -> Data:
    rows, columns, values, shape = _coordinates(value)
    if shape[0] != shape[1]:
        raise InputError(
            f"is {shape[0]} x {shape[1]}, and a graph's matrix must be square; networkx.Graph "
            "makes a graph from a list of edges"
        )
    if (values != values).any():
        raise InputError("has NaN, which may or may not stand for an edge; replace it by 0 or 1")
    if with_lengths:
        return _entries("matrix", rows, columns, values, shape)
    return _entries("graph", rows, columns, None, shape)


def lengths(value: Any) -> Data:
    return graph(value, with_lengths=True)


def is_networkx(value: Any) -> bool:
    return "networkx" in sys.modules and isinstance(value, sys.modules["networkx"].Graph)


def ordered_nodes(networks: list[Any]) -> list[Any]:
    """Return the graphs' nodes in the order of a file's names: whole numbers, and then texts."""

    def place(node: Any) -> tuple[bool, int, str, str]:
        text = str(node)
        is_number = text.isascii() and text.isdigit()
        return not is_number, int(text) if is_number else 0, text, type(node).__name__

    return sorted({node: None for network in networks for node in network}, key=place)


def _are_positions(nodes: list[Any]) -> bool:
    return all(isinstance(node, numbers.Integral) and node == i for i, node in enumerate(nodes))


def require_positions(networks: list[Any]) -> None:
    """NetworkX gives a graph's matrix the order of its nodes, and Lockstep that of their values."""
    if not all(_are_positions(list(network)) for network in networks):
        raise InputError(
            "a graph's nodes can't be matched to the rows of a matrix or a file, unless they are "
            "0 to n - 1, in that order; give every operand as a graph, or none"
        )


def _require_numbers(values: Any, subject: str) -> None:
    if values.dtype.kind not in "biufc" or values.ndim != 1:
        raise UsageError(f"{subject} is not a number")


def _add_names(data: Data, nodes: list[Any]) -> None:
    if not _are_positions(nodes):
        names = [str(node) for node in nodes]
        if len(set(names)) < len(names):
            raise InputError("two nodes would have the same name")
        data.texts["names"] = "".join(f"{name}\0" for name in names).encode()


def vector_on_nodes(value: Mapping[Any, Any], nodes: list[Any], with_names: bool) -> Data:
    """Return a dictionary of the nodes' values as a column."""
    if strangers := value.keys() - set(nodes):
        raise InputError(f"has the key {min(map(repr, strangers))}, which is no node of a graph")
    rows = np.array([i for i, node in enumerate(nodes) if node in value], np.int64)
    values = np.array([value[nodes[i]] for i in rows])
    _require_numbers(values, "a node's value")
    data = _entries("matrix", rows, 0 * rows, values, (len(nodes), 1))
    if with_names:
        _add_names(data, nodes)
    return data


def network(value: Any, holds: str, nodes: list[Any], with_names: bool) -> Data:
    """Return a graph's edges. Only the counts of triangles take one direction of each."""
    index = {node: i for i, node in enumerate(nodes)}
    edges = list(value.edges(data="weight", default=1))
    if holds != "graph" and not value.is_directed():
        edges += [(v, u, weight) for u, v, weight in edges if u != v]
    rows = np.fromiter((index[u] for u, _, _ in edges), np.int64, len(edges))
    columns = np.fromiter((index[v] for _, v, _ in edges), np.int64, len(edges))
    if holds == "graph" and not value.is_directed():
        rows, columns = np.maximum(rows, columns), np.minimum(rows, columns)
    order = np.lexsort((rows, columns))  # Each rank's graph may hold its edges in another order.
    weights = None
    if holds in ("matrix", "lengths"):
        weights = np.array([weight for _, _, weight in edges] or np.zeros(0, np.int64))[order]
        _require_numbers(weights, "an edge's weight")
        if holds == "lengths" and weights.dtype.kind != "c":
            weights = weights.astype(float)
    data = _entries("graph", rows[order], columns[order], weights, (len(nodes), len(nodes)))
    if value.is_directed():
        data.texts["directed"] = b"true"
    if with_names or holds in TRAVERSAL_KINDS:
        _add_names(data, nodes)
    return data
