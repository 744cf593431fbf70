"""Every command is a function, with its options, its defaults, its digest and its messages."""

import inspect
import os
import pickle
import re
import subprocess
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, command, script

import lockstep

MODULES = ("gauge", "sparse", "potts", "md", "inflation", "tools")
FUNCTIONS = {
    f"{module} {name}".removeprefix("tools ").replace("_", "-"): member
    for module in MODULES
    for name, member in vars(getattr(lockstep, module)).items()
    if name in getattr(lockstep, module).__all__ and inspect.isfunction(member)
}
SMALL = {"group": "u1", "size": (4, 4), "updates": 8}
# The keys whose values belong to one invocation.
VARYING = {"seconds", "ns_per_day", "peak_bytes"}


def program(*words):
    line = [os.environ["LOCKSTEP_TEST_PROGRAM"], *words]
    return subprocess.run(line, capture_output=True, text=True, check=False)


def enter(folder):
    Path(folder).mkdir()
    os.chdir(folder)
    for link in ("inputs", "tests"):
        Path(link).symlink_to(ROOT / link)


@pytest.mark.parametrize("name", MODULES)
def test_each_function_has_its_commands_digest_on_one_and_two_ranks(name, tmp_path):
    pinned = (ROOT / f"tests/digests/{name}.txt").read_text().splitlines()
    lines = [line.split(maxsplit=1)[1] for line in pinned]
    enter(tmp_path / "commands")
    reports = [command(line) for line in lines]
    replay = f"""
        import sys
        sys.path.append({str(Path(__file__).parent)!r})
        from replay import call
        answer = [call(line).json for line in {lines!r}]
    """
    for ranks in (1, 2):
        enter(tmp_path / str(ranks))
        expected = reports
        if name == "tools":  # What `check` and `traffic` do depends on the rank count.
            expected = [command(line, ranks=ranks) for line in lines]
        for found in script(replay, ranks):
            assert [one["digest"] for one in found] == [one["digest"] for one in expected]
        if ranks == 1 and name != "tools":
            for own, report in zip(found, reports, strict=True):
                # A minimisation in Python writes no state that it wasn't asked for.
                for key in report.keys() - VARYING - {"state"}:
                    assert own[key] == report[key], key


def test_the_functions_are_the_programs_commands():
    def listed(*path):
        names = re.findall(
            r"^  (\S+)", program(*path, "--help").stdout.partition("Subcommands:")[2], re.M
        )
        return [leaf for name in names for leaf in listed(*path, name)] or [" ".join(path)]

    assert sorted(FUNCTIONS) == sorted(listed())
    assert lockstep.info().ranks == 1


@pytest.mark.parametrize("name", FUNCTIONS)
def test_keywords_defaults_and_docstrings_are_those_of_the_help(name):
    text = program(*name.split(), "--help").stdout
    entries = re.findall(r"^  (?:-\w,)?--([\w-]+)(.*?)(?=^  -|\Z)", text, re.M | re.S)
    flags = {re.sub("^lambda$", "lambda_", flag.replace("-", "_")): rest for flag, rest in entries}
    parameters = inspect.signature(FUNCTIONS[name]).parameters
    keywords = {key for key, one in parameters.items() if one.kind is one.KEYWORD_ONLY}
    assert flags.keys() - parameters.keys() == {"help", "json"}
    assert keywords - flags.keys() == {"comm", "progress", "quiet"}
    for keyword in keywords & flags.keys():
        assert f"\n{keyword}\n" in FUNCTIONS[name].__doc__
        default = parameters[keyword].default
        if stated := re.search(r"Default: (\S+)", flags[keyword]):
            words = {"on": True, "off": False, "true": True, "false": False}
            if isinstance(default, tuple):
                assert ",".join(map(str, default)) == stated[1]
            elif isinstance(default, str | bool):
                assert default in (stated[1], words.get(stated[1]))
            else:
                assert default == float(stated[1])


def test_values_may_have_any_natural_type():
    Path("in.toml").write_text("group = 'u1'\nbeta = 3\nupdates = 8\n")
    expected = command("gauge run --group u1 --size 4,4 --beta 2 --updates 8")["digest"]
    for options in (
        {"size": np.array([4, 4]), "beta": np.float32(2), "updates": np.int8(8), "seed": None},
        {"size": "4x4", "beta": "4/2", "updates": 8.0, "max_time": timedelta(hours=1)},
        {"size": [4, 4], "beta": np.array(2.0), "input": Path("in.toml"), "output": Path("é.h5")},
    ):
        options.setdefault("output", "timed.h5" if "max_time" in options else None)
        assert lockstep.gauge.run(group="u1", **options).digest == expected
    one, other = (lockstep.inflation.run(histories=64, **{k: 1e-11}) for k in ("lambda", "lambda_"))
    assert one.digest == other.digest
    assert one.parameters.lambda_ == 1e-11


@pytest.mark.parametrize(
    ("words", "call"),
    [
        ("gauge run --beta -1", lambda: lockstep.gauge.run(beta=-1)),
        ("gauge run --updates true", lambda: lockstep.gauge.run(updates=True)),
        ("gauge run --save-format ildg", lambda: lockstep.gauge.run(save_format="ildg")),
        ("gauge run --size 9999,9999,9999,9999", lambda: lockstep.gauge.run(size=[9999] * 4)),
        ("gauge measure nothing", lambda: lockstep.gauge.measure("nothing")),
        ("potts fit a b -n 1.5", lambda: lockstep.potts.fit("a", "b", iterations=1.5)),
        ("sparse multiply a b", lambda: lockstep.sparse.multiply("a", "b")),
    ],
)
def test_bad_input_is_a_value_error_with_the_commands_message(words, call):
    with pytest.raises(ValueError, match=r"\w") as raised:
        call()
    assert program(*words.split()).stderr.endswith(f"lockstep: error: {raised.value}\n")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: lockstep.gauge.run(betta=6), "nearest known one is beta"),
        (lambda: lockstep.gauge.run(6), "takes 0 values"),
        (lambda: lockstep.gauge.run(beta=object()), "beta cannot be a object"),
        (lambda: lockstep.gauge.run(output=3), "expected a file's name"),
        (lambda: lockstep.gauge.run(output=""), "expected a file's name"),
        (lambda: lockstep.gauge.run(progress="yes"), "progress must be"),
        (lambda: lockstep.gauge.run(comm=1), "mpi4py"),
        (lambda: lockstep.gauge.measure("a", file="b"), "given twice"),
        (lambda: lockstep.gauge.measure(), "FILE is required"),
        (lambda: lockstep.gauge.flow([]), "FILE is required"),
    ],
)
def test_bad_usage_is_refused_by_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_a_result_has_the_json_as_attributes_and_its_series_as_arrays():
    with pytest.warns(lockstep.ResultWarning) as caught:
        result = lockstep.gauge.run(**SMALL, discard=2, loops_every=4)
    assert [str(one.message) for one in caught] == result.warnings
    assert caught[0].filename == __file__
    assert result.history.plaquette[2:].mean() == pytest.approx(result.plaquette, rel=1e-14)
    assert result.loops.wilson_loops.shape == (2, 2)
    assert result.parameters.loops_every == result["parameters"]["loops-every"] == 4
    assert result.exp_minus_dH is None
    assert ["digest", result.digest] in [line.split() for line in repr(result).splitlines()]
    with pytest.raises(AttributeError, match="plaquette"):
        _ = result.plaqette
    copy = pickle.loads(pickle.dumps(result))
    np.testing.assert_array_equal(copy.links, result.links)

    paths = lockstep.inflation.run(histories=5000, steps=32, guided=False)
    assert paths.json["weighted_mean"][-1] is None
    assert np.isnan(paths.weighted_mean[-1])
    assert paths.reliable.dtype == bool


def test_nothing_is_written_unless_it_is_asked_for():
    lockstep.sparse.generate(scale=4)
    lockstep.potts.fit(lockstep.potts.generate(sequences=20, columns=5).alignment, iterations=2)
    lockstep.md.minimize(ROOT / "inputs/md/glycol.xml", ROOT / "inputs/md/glycol.pdb", steps=2)
    assert list(Path().iterdir()) == []


def test_a_list_with_a_bad_alignment_raises_and_keeps_the_good_fits():
    Path("list").write_text(f"{ROOT}/inputs/potts/planted.aln\nmissing.aln\n")
    with pytest.raises(ValueError, match=r"missing\.aln") as raised:
        lockstep.potts.fit(list="list", iterations=2)
    assert raised.value.result.fitted == 1
