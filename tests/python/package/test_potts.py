"""Alignments as strings, and models as arrays."""

from pathlib import Path

import numpy as np
import pytest
from support import command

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
