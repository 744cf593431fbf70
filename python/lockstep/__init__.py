"""Lockstep: simulations that give the same bits on any number of GPUs.

Each command is a function, whose keywords are the command's options:

    result = lockstep.gauge.run(size=(8, 8, 8, 8), beta=5.7, updates=100)
    print(result.plaquette, result.plaquette_error)

The applications are the modules gauge, sparse, potts, md and inflation. The module optimize
minimises your own functions, and `lockstep.open` reads any run file.
"""

import importlib
from typing import TYPE_CHECKING

from .errors import ContactLost, DamagedFile, Error, InputError, ResultWarning, Stopped, UsageError

__all__ = [
    "ContactLost",
    "DamagedFile",
    "Error",
    "InputError",
    "ResultWarning",
    "Stopped",
    "UsageError",
]

if TYPE_CHECKING:
    from . import gauge as gauge
    from . import inflation as inflation
    from . import md as md
    from . import optimize as optimize
    from . import potts as potts
    from . import sparse as sparse
    from ._ranks import rank as rank
    from ._ranks import ranks as ranks
    from .device_array import DeviceArray as DeviceArray
    from .result import Record as Record
    from .result import Result as Result
    from .run_file import RunFile as RunFile
    from .run_file import open as open
    from .tools import *  # noqa: F403

    __version__: str
else:
    # All else is loaded on first use, so that drawing a file needs neither MPI nor the extension.
    _MODULES = ("gauge", "inflation", "md", "optimize", "plot", "potts", "sparse", "tools")
    _HOMES = {
        "DeviceArray": "device_array",
        "Record": "result",
        "Result": "result",
        "RunFile": "run_file",
        "open": "run_file",
        "rank": "_ranks",
        "ranks": "_ranks",
        "__version__": "_core",
    }

    def __getattr__(name: str) -> object:
        if name in _MODULES:
            return importlib.import_module(f".{name}", __name__)
        if name in _HOMES or not name.startswith("_"):
            home = importlib.import_module(f".{_HOMES.get(name, 'tools')}", __name__)
            if name in _HOMES or name in home.__all__:
                return globals().setdefault(name, getattr(home, name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, *_MODULES, *_HOMES, *__getattr__("tools").__all__]
