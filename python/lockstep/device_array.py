"""An array in a GPU's memory."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._ranks import one_at_a_time


class DeviceArray:
    """A view of Lockstep's own GPU memory, which stays allocated while any view of it lives.

    `torch.from_dlpack`, `cupy.from_dlpack` and `jax.numpy.from_dlpack` take it without a copy.
    `numpy.asarray` copies it to the host, as pickling does.
    """

    def __init__(self, tensor: _core.GpuTensor) -> None:
        self._tensor = tensor
        self.shape = tensor.shape
        self.dtype = np.dtype(tensor.dtype)

    def __dlpack__(self, *, stream: Any = None, **options: Any) -> Any:
        # The library's work on the array is done, so no stream has anything to wait for.
        return self._tensor.export().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        place: tuple[int, int] = self._tensor.export().__dlpack_device__()
        return place

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("an array on a GPU reaches the host only as a copy")
        with one_at_a_time:
            return np.asarray(self._tensor.download(), dtype)

    def __len__(self) -> int:
        return self.shape[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return np.asarray, (np.asarray(self),)

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype})"


def wrapped(array: NDArray[Any] | _core.GpuTensor) -> NDArray[Any] | DeviceArray:
    return DeviceArray(array) if isinstance(array, _core.GpuTensor) else array
