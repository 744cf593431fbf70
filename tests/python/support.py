"""What the Python tests share."""

import importlib.machinery
import importlib.util
import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def load(path):
    """A script of the checkout, as a module."""
    loader = importlib.machinery.SourceFileLoader(Path(path).stem, str(ROOT / path))
    module = importlib.util.module_from_spec(importlib.util.spec_from_loader(loader.name, loader))
    sys.modules[loader.name] = module
    loader.exec_module(module)
    return module


def launcher(ranks):
    return [*os.environ["LOCKSTEP_TEST_LAUNCHER"].split(), str(ranks)] if ranks else []


def command(words, folder=".", ranks=0):
    """The command's JSON. It may also have stopped at a checkpoint."""
    arguments = [word.format(inputs=ROOT / "inputs") for word in words.split()]
    line = [*launcher(ranks), os.environ["LOCKSTEP_TEST_PROGRAM"], *arguments, "--json"]
    done = subprocess.run(line, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 3), done.stderr
    return json.loads(done.stdout)


def start_script(source, ranks=0, **options):
    """Starts Python on a text, in which `lockstep` is imported."""
    text = f"import lockstep\n{textwrap.dedent(source)}"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(
        [*launcher(ranks), sys.executable, "-u", "-c", text], **pipes, **options
    )


def finish(process):
    """The process's status, output and errors. One that hangs fails the test."""
    try:
        output, errors = process.communicate(timeout=300)
    finally:
        process.terminate()
    return process.returncode, output, errors


def script(source, ranks=0):
    """What each rank leaves in `answer`, in a script that must end well."""
    save = "open(f'answer{lockstep.rank()}', 'w').write(__import__('json').dumps(answer))"
    status, _, errors = finish(start_script(f"{textwrap.dedent(source)}\n{save}", ranks))
    assert status == 0, errors
    return [json.loads(Path(f"answer{rank}").read_text()) for rank in range(ranks or 1)]
