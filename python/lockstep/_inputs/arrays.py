"""Arrays from any library, on the host or on a GPU."""

import sys
from typing import Any

import numpy as np

from .._data import Data, text_data
from ..errors import InputError, UsageError

GPU_PLACES = (2, 13)  # DLPack's numbers for CUDA's device memory and managed memory.


def is_on_gpu(array: Any) -> bool:
    return hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] in GPU_PLACES


def plain(array: Any) -> Any:
    """Return PyTorch's tensor as DLPack takes it, without gradients or a pending conjugation."""
    return array.detach().resolve_conj().resolve_neg() if hasattr(array, "resolve_conj") else array


def as_array(value: Any, expected: str) -> Any:
    """Return a GPU's array as it is, and anything else as a NumPy array of numbers."""
    value = plain(value)
    if is_on_gpu(value):
        return value
    array = np.asarray(value)
    if array.dtype.kind not in "biufc":
        raise UsageError(f"cannot be a {type(value).__name__}: expected {expected}")
    return array


def on_host(array: Any) -> Any:
    return np.from_dlpack(array, device="cpu") if is_on_gpu(array) else array


def type_name(array: Any) -> str:
    """Return NumPy's name for the type of any library's array, such as float32."""
    return str(getattr(array.dtype, "name", array.dtype)).removeprefix("torch.")


def cast(array: Any, dtype: str) -> Any:
    """Return a contiguous array of this type, on the same device, and copy it only if need be."""
    if isinstance(array, np.ndarray):
        return np.require(array, dtype, ["C", "A"])
    if type_name(array) == dtype:
        return array
    if hasattr(array, "astype"):
        return array.astype(dtype)
    return array.to(getattr(sys.modules["torch"], dtype))


def floating(value: Any, expected: str) -> Any:
    """Return real or complex numbers, in single precision if they are so, and else in double."""
    array = as_array(value, expected)
    name = type_name(array)
    if name not in ("float32", "complex64"):
        name = "complex128" if "complex" in name else "float64"
    return cast(array, name)


def links(value: Any) -> Data:
    return Data("configuration", {"links": floating(value, "a file's name or an array of links")})


def table(value: Any) -> Data:
    """Return rows of numbers as the text of their file, with every digit."""
    if not isinstance(value, str):
        rows = sorted(value) if isinstance(value, set | frozenset) else value
        cells = np.asarray(on_host(as_array(rows, "a file's name or rows of numbers")))
        if cells.dtype == bool:
            raise InputError(
                "is a map of booleans; give rows of numbers, as numpy.argwhere + 1 does"
            )
        if cells.ndim != 2:
            raise InputError(f"has the shape {cells.shape}, and a table has two axes")
        value = "".join(" ".join(map(repr, row)) + "\n" for row in cells.tolist())
    return text_data("table", value)


def vectors(value: Any) -> Data:
    """Return a row for each atom. A quantity of OpenMM's comes in nm, or in nm/ps."""
    if hasattr(value, "value_in_unit"):
        value = in_md_units(value)
    return Data("array", {"values": floating(value, "an array with a row for each atom")})


def in_md_units(quantity: Any) -> Any:
    from openmm import unit  # It is installed, since the value is its quantity.

    for wanted in (unit.nanometer, unit.nanometer / unit.picosecond):
        if wanted.is_compatible(quantity.unit):
            return quantity.value_in_unit(wanted)
    raise UsageError(f"cannot be in {quantity.unit}")
