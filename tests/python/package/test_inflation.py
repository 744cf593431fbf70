"""A potential as an array or as a formula."""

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


def test_a_typed_model_takes_pythons_values_and_is_drawn(tmp_path):
    model = {
        "potential": "m**2 * (phi**2 + 4 * chi**2) / 2",
        "constants": {"m": 0.01},
        "fields": ("phi", "chi"),
        "phi0": np.array([3.0, 2.0]),
    }
    words = "--potential m**2*(phi**2+4*chi**2)/2 --constants m=1e-2 --fields phi,chi --phi0 3,2"
    spectrum = lockstep.inflation.spectrum(bands=3, runs=40, **model)
    assert spectrum.digest == command(f"inflation spectrum {words} --bands 3 --runs 40")["digest"]
    (axes,) = spectrum.plot(tmp_path / "spectrum.png").axes
    assert axes.lines[0].get_ydata().tolist() == spectrum.power.tolist()

    paths = lockstep.inflation.run(histories=500, **model)
    assert list(paths.variables) == ["phi", "chi"]
    chi = paths.plot(tmp_path / "paths.png").axes[1]
    assert chi.lines[0].get_ydata().tolist() == paths.x1_mean.tolist()

    passage = lockstep.inflation.passage(runs=500, bins=10, plain=True, threshold=0.01, **model)
    tail = passage.plot(tmp_path / "passage.png").axes[1]
    assert tail.lines[-1].get_ydata()[0] == passage.threshold_probability

    with pytest.raises(ValueError, match=r"'m' has no value.*\n  2\*m\n    \^$"):
        lockstep.inflation.passage(potential="2*m", phi0=1)
