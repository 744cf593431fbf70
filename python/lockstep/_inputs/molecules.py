"""OpenMM's systems and states, and positions as arrays."""

import sys
from typing import Any

from .._data import Data, text_data
from ..errors import UsageError
from .arrays import vectors


def _as_text(value: Any, kind: str, openmm_class: str) -> Data | None:
    """OpenMM's objects pass as their XML, so they are checked exactly as its files are."""
    openmm = sys.modules.get("openmm")
    if openmm is not None and isinstance(value, getattr(openmm, openmm_class)):
        value = openmm.XmlSerializer.serialize(value)
    if not isinstance(value, str):
        return None
    return text_data(kind, value.replace("\r\n", "\n").replace("\r", "\n"))


def system(value: Any) -> Data:
    if (data := _as_text(value, "system", "System")) is None:
        raise UsageError(
            f"cannot be a {type(value).__name__}: expected a file's name or an openmm.System"
        )
    return data


def coordinates(value: Any) -> Data:
    if (data := _as_text(value, "coordinates", "State")) is not None:
        return data
    given = {"positions": value}
    if hasattr(value, "getPositions"):  # A PDBFile, a Modeller, an AmberInpcrdFile and their like.
        given = {"positions": value.getPositions(), "box": getattr(value, "boxVectors", None)}
    arrays = {
        name: vectors(rows).arrays["values"] for name, rows in given.items() if rows is not None
    }
    return Data("coordinates", arrays)
