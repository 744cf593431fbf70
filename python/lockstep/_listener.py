"""Shows a call's notices, warnings and progress, and hears the signals that ask it to stop."""

import contextlib
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from .errors import ResultWarning, UsageError

PACKAGE = str(Path(__file__).parent)


class Progress(NamedTuple):
    """How far a call has come."""

    done: int
    total: int
    unit: str
    """What is counted, such as "updates"."""
    detail: str
    """The latest values, such as "plaquette 0.593". It may be empty."""


def decode(text: bytes) -> str:
    return text.decode(errors="backslashreplace")


def _can_redraw() -> bool:
    """Whether standard error is a terminal or a notebook's cell."""
    with contextlib.suppress(AttributeError, ValueError):
        return type(sys.stderr).__module__.startswith("ipykernel") or sys.stderr.isatty()
    return False


class Listener:
    """What the extension calls back: see python/src/listener.hpp."""

    def __init__(
        self, progress: bool | Callable[[Progress], object] | None = None, quiet: bool = False
    ) -> None:
        if not (progress is None or isinstance(progress, bool) or callable(progress)):
            raise UsageError("progress must be True, False or a function")
        self._follow = progress if callable(progress) else None
        self.is_quiet = bool(quiet)
        self.draws_progress = progress is True or (progress is None and not quiet)
        self.takes_progress = self._follow is not None
        self.redraws = self.draws_progress and _can_redraw()
        self.may_save = False
        """Whether the call has a run file, in which a stop leaves a checkpoint."""
        self.signal = 0
        """The number of a signal that has asked the run to stop."""
        self.exception: BaseException | None = None
        """The first exception of a callback or of a signal's handler."""

    def write(self, text: bytes) -> None:
        with contextlib.suppress(AttributeError, OSError, ValueError):  # A closed log ends no run.
            sys.stderr.write(decode(text))
            sys.stderr.flush()

    def warn(self, text: bytes) -> None:
        level, frame = 1, sys._getframe()
        while frame.f_back is not None and frame.f_code.co_filename.startswith(PACKAGE):
            level, frame = level + 1, frame.f_back
        warnings.warn(decode(text), ResultWarning, stacklevel=level)

    def show(self, done: int, total: int, unit: bytes, detail: bytes) -> None:
        if self._follow is not None:
            self._follow(Progress(done, total, decode(unit), decode(detail)))

    @contextlib.contextmanager
    def hearing_signals(self) -> Iterator[None]:
        """Let a scheduler's signals stop a run at a checkpoint, unless the script handles them."""

        def note(number: int, _frame: object) -> None:
            self.signal = number

        hears = self.may_save and threading.current_thread() is threading.main_thread()
        numbers = (signal.SIGUSR1, signal.SIGTERM, signal.SIGHUP) if hears else ()
        taken = [number for number in numbers if signal.getsignal(number) is signal.SIG_DFL]
        for number in taken:
            signal.signal(number, note)
        try:
            yield
        finally:
            for number in taken:
                signal.signal(number, signal.SIG_DFL)
