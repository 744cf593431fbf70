"""The start of lockstep-plot where CMake has built it as one file, and pip hasn't installed it."""

import os
import sys
from pathlib import Path

try:
    from lockstep.plot.program import main
except ImportError as missing:
    # Debian's packages are for the system's Python, which pyenv or conda may hide.
    SYSTEM_PYTHON = "/usr/bin/python3"
    if sys.executable != SYSTEM_PYTHON and Path(SYSTEM_PYTHON).exists():
        os.execv(SYSTEM_PYTHON, [SYSTEM_PYTHON, *sys.argv])
    print(
        f"lockstep-plot: {sys.executable} can't import {missing.name}; install Debian's "
        "python3-h5py and python3-matplotlib, or h5py and matplotlib with pip",
        file=sys.stderr,
    )
    sys.exit(2)

sys.exit(main())
