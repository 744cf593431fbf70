"""Which ranks a call runs on. MPI starts at the first call that needs it, and not on import."""

import atexit
import functools
import os
import sys
import threading
from typing import Any

from . import _core
from .errors import UsageError

# HDF5 and a communicator each serve one call at a time. A callback may call the library again.
one_at_a_time = threading.RLock()


@atexit.register
def _note_uncaught_exception() -> None:
    if hasattr(sys, "last_value") and not hasattr(sys, "ps1"):
        _core.note_failure()


world = functools.cache(_core.Session.world)
alone = functools.cache(_core.Session.alone)


@functools.cache
def _session_key() -> int:
    """The MPI attribute under which a communicator holds its session. Handles get reused."""
    return int(sys.modules["mpi4py.MPI"].Comm.Create_keyval())


def session_of(comm: Any) -> _core.Session:
    """Return the session of an mpi4py communicator, or that of all ranks for None."""
    with one_at_a_time:
        if comm is None:
            return world()
        mpi = sys.modules.get("mpi4py.MPI")
        if mpi is None or not isinstance(comm, mpi.Intracomm) or not comm:
            raise UsageError("comm must be an intracommunicator of mpi4py, and not COMM_NULL")
        session: _core.Session | None = comm.Get_attr(_session_key())
        if session is None:
            session = _core.Session.adopt(comm.py2f())
            comm.Set_attr(_session_key(), session)
        return session


def is_root() -> bool:
    """Whether this process writes what all ranks would. The question doesn't start MPI."""
    marks = ("OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK")
    return all(os.environ.get(name, "0") == "0" for name in marks)


def rank() -> int:
    """Return this process's number among the job's ranks, which is 0 without a launcher."""
    return session_of(None).rank


def ranks() -> int:
    """Return the number of the job's ranks, which is 1 without a launcher."""
    return session_of(None).size
