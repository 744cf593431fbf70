"""Alignments as strings, and models as arrays."""

from pathlib import Path

import numpy as np
import pytest
from support import ROOT, command

import lockstep


@pytest.fixture
def planted():
    return lockstep.potts.generate("a.aln", sequences=150, columns=14, pairs=3, contacts="a.pairs")


def test_strings_are_read_as_their_file_is(planted):
    rows = planted.alignment
    assert rows == Path("a.aln").read_text().split()
    expected = command("potts fit a.aln a.mat -n 4 --contacts a.pairs")
    named = {f"s{n}": row for n, row in enumerate(rows)}
    inserted = [rows[0], *(f"{row[:3]}{'k' * (n % 3)}{row[3:]}" for n, row in enumerate(rows[1:]))]
    letters = np.array([list(row) for row in rows])
    for given in (
        rows,
        iter(rows),
        named,
        named.items(),
        inserted,
        letters,
        "\r\n".join(rows),
        planted,
    ):
        result = lockstep.potts.fit(given, iterations=4, contacts=planted.contacts)
        assert result.digest == expected["digest"]
        assert result.json["precision"] == expected["precision"]
    np.testing.assert_allclose(result.scores, np.loadtxt("a.mat"), rtol=1e-6)
    best = result.ranked
    assert best.score[0] == result.scores[best.i[0] - 1, best.j[0] - 1] == best.score.max()


def test_a_data_frame_is_a_table_and_takes_a_ranking(planted):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"name": range(150), "sequence": planted.alignment})
    result = lockstep.potts.fit(frame, iterations=2, separation=1)
    assert result.digest == command("potts fit a.aln a.mat -n 2")["digest"]
    assert pandas.DataFrame(result.ranked).shape == (14 * 13 // 2, 3)
    with pytest.raises(ValueError, match="from_pandas_edgelist"):
        lockstep.sparse.triangles(frame)


def test_the_arrays_give_the_mutations_and_the_objective(planted):
    result = lockstep.potts.fit(planted.alignment, iterations=3)
    assert (result.fields.shape, result.couplings.shape) == ((14, 21), (14, 14, 21, 21))
    focus = np.array([result.states.index(letter) for letter in planted.alignment[0]])
    columns = np.arange(14)
    logits = result.fields + result.couplings[:, columns, :, focus].sum(0, dtype=float)
    np.testing.assert_allclose(result.mutations, logits - logits[columns, focus, None], atol=1e-9)
    assert result.history.objective[-1] == result.objective


def test_a_fit_starts_from_arrays_as_from_their_file(planted):
    first = lockstep.potts.fit("a.aln", iterations=3, model="model.h5")
    expected = command("potts fit a.aln b.mat -n 2 --start model.h5")["digest"]
    stored = lockstep.open("model.h5")
    for start in (
        first,
        (first.fields, first.couplings),
        (stored.fields, stored.couplings),
        stored,
    ):
        assert lockstep.potts.fit(planted, iterations=2, start=start).digest == expected
    lopsided = first.couplings.copy()
    lopsided[3, 1, 0, 0] += 1
    for start, cause in (
        ((first.fields, lopsided), "not symmetric"),
        ((first.fields[1:], first.couplings), "14 columns"),
        ((first.fields * np.nan, first.couplings), "NaN"),
        (first.fields, "a pair of arrays"),
    ):
        with pytest.raises(ValueError, match=cause):
            lockstep.potts.fit(planted, start=start)


def test_a_fit_scores_and_samples_as_its_files_do(planted):
    fit = lockstep.potts.fit(planted, focus=1, ignore_gaps=True, model="m.h5", plmc_model="m.model")
    singles = lockstep.potts.score(fit)
    columns = np.searchsorted(fit.residues, singles.singles[:, 0])
    expected = fit.mutations[columns, singles.singles[:, 1]]
    np.testing.assert_allclose(singles.energy_changes, expected, atol=1e-12)
    mutants = [singles.names[0], (singles.names[0], singles.names[-1]), ""]
    scored = lockstep.potts.score(fit, mutants=mutants)
    assert scored.energy_changes[[0, 2]].tolist() == [singles.energy_changes[0], 0]
    Path("scan").write_text("\n".join(scored.names))
    assert scored.digest == command("potts score m.model --mutants scan")["digest"]

    drawn = lockstep.potts.sample(lockstep.open("m.h5"), sequences=9, sweeps=4)
    assert drawn.digest == command("potts sample m.model --sequences 9 --sweeps 4")["digest"]
    assert "-" not in "".join(drawn.alignment)
    same = lockstep.potts.sample((fit.fields, fit.couplings), sequences=9, sweeps=4)
    assert same.alignment == drawn.alignment
    states = np.array([[fit.states.index(letter) for letter in row] for row in drawn.alignment])
    i, j = np.triu_indices(states.shape[1], 1)
    energies = fit.fields[np.arange(states.shape[1]), states].sum(1, dtype=float)
    energies += fit.couplings[i, j, states[:, i], states[:, j]].sum(1, dtype=float)
    from_arrays = lockstep.potts.score((fit.fields, fit.couplings), sequences=drawn)
    np.testing.assert_allclose([drawn.energies, from_arrays.energies], [energies] * 2, atol=1e-9)
    with pytest.raises(ValueError, match="<mutants>: line 3"):
        lockstep.potts.score(fit, mutants=[singles.names[0], "nonsense"])

    assert singles.plot().axes[0].images[0].get_array().count() == len(singles.names)
    assert sum(bar.get_height() for bar in drawn.plot().axes[0].patches) == 9


def test_the_picture_shows_a_structure_and_the_precision():
    folder = ROOT / "inputs/potts"
    structure = (folder / "planted.pdb").read_text()
    fit = lockstep.potts.fit(folder / "planted.aln", contacts=structure, model="m.h5")
    planted = np.loadtxt(folder / "planted.contacts", int).tolist()
    assert all(pair in fit.known_contacts.tolist() for pair in planted if 39 not in pair)
    top = fit.precision[2]
    for figure in (fit.plot(), lockstep.open("m.h5").plot()):
        assert figure.axes[0].get_title().endswith(f"({top.contacts}/{top.pairs})")
        assert len(figure.axes[0].lines[0].get_xdata()) == len(fit.known_contacts)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["ARND", "ARN", "ARND"], "<alignment>: line 2"),
        (["ARND", ""], "sequence 2 is not one line"),
        (["ARND", "AR\nND"], "sequence 2 is not one line"),
        (["ARND", 7], "sequence 2 is a int"),
        ([("a", "b", "ARND")], "sequence 1 is neither"),
        ([], "<alignment>"),
        (7, "cannot be a int"),
    ],
)
def test_bad_alignments_are_refused_by_cause(rows, cause):
    with pytest.raises(ValueError, match=cause):
        lockstep.potts.fit(rows)
