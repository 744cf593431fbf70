"""The examples and the guide's snippets run, and mypy holds them to the stubs."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, launcher

import lockstep

EXAMPLES = sorted((ROOT / "examples/python").glob("*.py"))
PAGES = [ROOT / "README.md", ROOT / "docs/guide/python.md"]


def mypy(*paths):
    pytest.importorskip("mypy")
    settings = ["--config-file", ROOT / "pyproject.toml", "--cache-dir", Path().resolve().parent]
    line = [sys.executable, "-m", "mypy", *settings, *paths]
    return subprocess.run(line, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_an_example_prints_the_same_on_one_and_two_ranks(path):
    for module in re.findall(r"^import (openmm)", path.read_text(), re.M):
        pytest.importorskip(module)
    runs = [
        subprocess.run(
            [*launcher(n), sys.executable, path], capture_output=True, text=True, check=False
        )
        for n in (0, 2)
    ]
    assert [run.returncode for run in runs] == [0, 0], runs
    assert runs[0].stdout == runs[1].stdout != ""
    assert len(list(Path().glob("*.png"))) == 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_snippets_run_in_their_order(page):
    pytest.importorskip("openmm")
    pytest.importorskip("mpi4py")
    snippets = re.findall(r"^```python\n(.*?)^```", page.read_text(), re.M | re.S)
    assert snippets
    Path("inputs").symlink_to(ROOT / "inputs")
    runnable = "".join(snippet for snippet in snippets if "import torch" not in snippet)
    done = subprocess.run(
        [sys.executable, "-c", runnable], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr


def test_mypy_accepts_the_examples_and_the_stubs_catch_mistakes():
    assert {path.stem.partition("_")[0] for path in EXAMPLES} >= {
        "gauge",
        "sparse",
        "potts",
        "md",
        "inflation",
    }
    mistakes = [
        "lockstep.gauge.run(betta=6)",
        "lockstep.gauge.run(updates=[1])",
        "lockstep.gauge.Field().plaquette.upper()",
        "lockstep.md.energy('system.xml')",
        "lockstep.info(3)",
        "lockstep.potts.fitt()",
    ]
    Path("mistakes.py").write_text("\n".join(["import lockstep", *mistakes]))
    stubs = Path(lockstep.__file__).parent.glob("*.pyi")
    assert len(list(stubs)) > 5
    report = mypy(*EXAMPLES, "mistakes.py").stdout
    faulty = sorted(set(re.findall(r"^(\S+):(\d+): error", report, re.M)))
    assert faulty == [("mistakes.py", str(n + 2)) for n in range(len(mistakes))], report
