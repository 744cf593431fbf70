"""Arrays and texts as they cross to and from the library: see include/lockstep/io/data.hpp."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Data:
    kind: str
    arrays: dict[str, Any] = field(default_factory=dict)
    texts: dict[str, bytes] = field(default_factory=dict)
