"""Arrays and texts as they cross to and from the library: see include/lockstep/io/data.hpp."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Data:
    kind: str
    arrays: dict[str, Any] = field(default_factory=dict)
    texts: dict[str, bytes] = field(default_factory=dict)


def text_data(kind: str, text: str) -> Data:
    """Return a file's text as data, without the byte order mark that Python's `open` keeps."""
    return Data(kind, texts={"text": text.removeprefix("\ufeff").encode()})
