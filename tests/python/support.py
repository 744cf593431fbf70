"""What the Python tests share."""

import importlib.machinery
import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def load(path):
    """A script of the checkout, as a module."""
    loader = importlib.machinery.SourceFileLoader(Path(path).stem, str(ROOT / path))
    module = importlib.util.module_from_spec(importlib.util.spec_from_loader(loader.name, loader))
    sys.modules[loader.name] = module
    loader.exec_module(module)
    return module


def lockstep(words, folder=".", ranks=0):
    """The command's JSON. It may also have stopped at a checkpoint."""
    launcher = [*os.environ["LOCKSTEP_TEST_LAUNCHER"].split(), str(ranks)] if ranks else []
    arguments = [word.format(inputs=ROOT / "inputs") for word in words.split()]
    command = [*launcher, os.environ["LOCKSTEP_TEST_PROGRAM"], *arguments, "--json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 3), done.stderr
    return json.loads(done.stdout)
