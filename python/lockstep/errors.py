"""The package's exceptions. Each has the message that the command would print."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .result import Result


class Error(Exception):
    """A call failed. Unless the class says more, the input doesn't explain why."""

    result: "Result | None" = None
    """What the command reported all the same, such as the good alignments of a list."""


class InputError(Error, ValueError):
    """An option or an input is bad, or the problem is too big for memory."""


class DamagedFile(InputError):  # noqa: N818
    """A file is truncated, or doesn't match its checksum."""


class UsageError(InputError, TypeError):
    """A keyword is unknown, or a value has a type that its option can't take."""


class Stopped(Error):  # noqa: N818
    """A run stopped early, at its `max_time` or on a signal. `resume=True` goes on."""


class ContactLost(Error):  # noqa: N818
    """A rank or the network stopped answering."""


class ResultWarning(UserWarning):
    """A reason to doubt a result. The result's `warnings` list it too."""
