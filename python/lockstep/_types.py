"""The types that the stubs give to options."""

import os
from collections.abc import Iterable
from datetime import timedelta
from typing import Any, SupportsFloat, SupportsIndex, TypeAlias

Whole: TypeAlias = SupportsIndex
Real: TypeAlias = SupportsFloat
Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Text: TypeAlias = str | int | timedelta | Iterable[Any]
"""A text, or something that is written as one, such as a list of atoms."""
Input: TypeAlias = object
"""A file's name, or the data themselves, in a type of a library that needn't be installed."""
