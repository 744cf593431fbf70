"""A potential as an array."""

import numpy as np
import pytest
from support import ROOT, command

import lockstep

TABLE = ROOT / "inputs/inflation/plateau.txt"
MODEL = {"model": "slow-roll", "phi0": 2, "phi_end": 0.94, "runs": 50}


def test_an_array_is_read_as_its_table_is():
    words = f"--model slow-roll --potential {TABLE} --phi0 2 --phi-end 0.94 --runs 50"
    rows = np.loadtxt(TABLE, skiprows=2)
    found = lockstep.inflation.passage(potential=rows, **MODEL)
    assert found.digest == command(f"inflation passage {words}")["digest"]
    for bad, cause in ((rows[:, 0], "two axes"), (rows * np.nan, ":1: expected a finite")):
        with pytest.raises(ValueError, match=f"<potential>.*{cause}"):
            lockstep.inflation.passage(potential=bad, **MODEL)
