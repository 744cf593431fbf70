"""Alignments and mutants as strings, and Potts models as arrays."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .._data import Data, text_data
from ..errors import InputError, UsageError
from .arrays import cast, floating, on_host


def _letters(sequence: Any, number: int) -> str:
    if isinstance(sequence, np.ndarray | list | tuple):
        cells = np.asarray(sequence).astype(str).tolist()
        if any(len(cell) != 1 or cell.isdigit() for cell in cells):
            raise UsageError(f"sequence {number} is neither a string nor a row of single letters")
        sequence = "".join(cells)
    elif hasattr(sequence, "__bytes__") or isinstance(sequence, bytes):  # Biopython's Seq too.
        sequence = bytes(sequence).decode()
    if not isinstance(sequence, str):
        raise UsageError(f"sequence {number} is a {type(sequence).__name__}: expected a string")
    letters = sequence.strip()
    if not letters or "\n" in letters or "\r" in letters or letters[0] in ">#":
        raise InputError(f"sequence {number} is not one line of letters and gaps")
    return letters


def _record(item: Any) -> tuple[Any, Any]:
    """Return the name, if any, and the sequence of a pair, of Biopython's record or of a string."""
    if isinstance(item, tuple | list) and len(item) == 2 and len(str(item[1])) > 1:
        return item[0], item[1]
    return getattr(item, "id", None), getattr(item, "seq", item)


def alignment(value: Any) -> Data:
    """Return the text of a file: FASTA if the sequences have names, and else one on each line."""
    if hasattr(value, "columns") and hasattr(value, "to_csv"):  # A DataFrame is a table.
        value = value.to_csv(index=False)
    elif hasattr(value, "coordinates") and hasattr(value, "format"):  # Biopython's Alignment.
        value = value.format("fasta")
    if isinstance(value, str):
        return text_data("alignment", value)
    if not isinstance(value, Iterable) or isinstance(value, set | frozenset):
        raise UsageError(
            f"cannot be a {type(value).__name__}: expected a file's name or a list of sequences"
        )
    records: list[tuple[Any, Any]]
    if isinstance(value, Mapping):
        records = [(name, getattr(item, "seq", item)) for name, item in value.items()]
    else:
        records = [_record(item) for item in value]
    rows = [_letters(sequence, number) for number, (_, sequence) in enumerate(records, 1)]
    is_a3m = len(set(map(len, rows))) > 1 and any(row != row.upper() for row in rows)
    if all(name is None for name, _ in records) and not is_a3m:  # A3M needs headers.
        return text_data("alignment", "".join(f"{row}\n" for row in rows))
    names = (" ".join(str(name or n).split()) for n, (name, _) in enumerate(records, 1))
    return text_data("alignment", "".join(f">{n}\n{r}\n" for n, r in zip(names, rows, strict=True)))


def mutants(value: Any) -> Data:
    """Return the text of a table, in which a list's mutant k, from 1, is on line k + 1."""
    if hasattr(value, "columns") and hasattr(value, "to_csv"):
        value = value.to_csv(index=False, na_rep="" if len(value.columns) > 1 else "WT")
    if isinstance(value, str):
        return text_data("mutants", value.replace("\r\n", "\n"))
    if not isinstance(value, Iterable) or isinstance(value, set | frozenset):
        raise UsageError(
            f"cannot be a {type(value).__name__}: expected a file's name or a list of mutants"
        )
    rows = ["mutant"]
    for number, item in enumerate(value, 1):
        text = ":".join(item) if isinstance(item, tuple | list) else item
        if not isinstance(text, str) or "\n" in text or text.lstrip().startswith("#"):
            raise UsageError(f"mutant {number} is not a string such as A24G or A24G:L25P")
        rows.append(text.strip(' \t,;"') or "WT")
    return text_data("mutants", "".join(f"{row}\n" for row in rows))


def _upper_triangle(couplings: Any) -> Any:
    i, j = np.triu_indices(len(couplings), 1)
    upper, lower = couplings[i, j], couplings[j, i].swapaxes(1, 2)
    if lower.any() and not np.allclose(upper, lower, rtol=1e-5, atol=1e-7, equal_nan=True):
        raise InputError("the couplings are not symmetric: J[i, j, a, b] must be J[j, i, b, a]")
    return upper


def model(value: Any) -> Data:
    """Return a run file's arrays, which have no field for the gap, and only the pairs i < j."""
    expected = "a file's name, or a pair of arrays (fields, couplings)"
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise UsageError(f"cannot be a {type(value).__name__}: expected {expected}")
    fields, couplings = (on_host(floating(part, expected)) for part in value)
    if couplings.ndim == 4 and couplings.shape[0] == couplings.shape[1]:
        couplings = _upper_triangle(couplings)
    if fields.ndim == 2 and fields.shape[1:] == couplings.shape[-1:]:
        fields = fields[:, :-1] - fields[:, -1:]  # A shift of a column's fields changes nothing.
    parts = {"fields": fields, "couplings": couplings}
    return Data("potts model", {name: cast(a, a.dtype.name) for name, a in parts.items()})
