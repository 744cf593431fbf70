"""The library's tables of commands and parameters, under their Python names.

The functions, their docstrings and their type stubs all come from here. The build writes the stubs
without NumPy, so this module needs only the standard library.
"""

import functools
import json
import keyword
import textwrap
from dataclasses import dataclass
from typing import Any

from . import _core

# What may stand in for each kind of input file, in the words of a docstring.
STAND_INS = {
    "configuration": "an array of links, a `Field`, or the result of a run",
    "matrix": "a sparse or dense matrix or vector, a NetworkX graph, or the result of a product",
    "graph": "a NetworkX graph, or its adjacency matrix as a sparse or dense array",
    "arcs": "a NetworkX graph, or its adjacency matrix as a sparse or dense array",
    "lengths": "a NetworkX graph, weighted or not, or its matrix as a sparse or dense array",
    "alignment": "a list of sequences, a dictionary of named ones, or a file's text",
    "mutants": "a list of mutants, a DataFrame, or a file's text",
    "table": "an array with a row for each line",
    "potts model": "a pair of arrays (fields, couplings), or the result of a fit",
    "system": "an `openmm.System`, or a file's text",
    "coordinates": "positions in nm, an `openmm.State`, a `Dynamics`, or the result of a run",
}

RETURNS = """
Returns
-------
Result
    The keys of the command's JSON, and its arrays, as attributes. Printing it names the arrays.
"""


def python_name(name: str) -> str:
    """Return the keyword for an option or an argument: `r_min` for r-min, `lambda_` for lambda."""
    name = name.lower().replace("-", "_")
    return f"{name}_" if keyword.iskeyword(name) else name


def _entry(name: str, text: str) -> str:
    return f"{name}\n" + textwrap.indent(textwrap.fill(text, 88), "    ")


def _or_in_memory(holds: str) -> str:
    return f" It may also be {STAND_INS[holds]}." if holds in STAND_INS else ""


@dataclass(frozen=True)
class Argument:
    name: str
    help: str
    holds: str
    is_required: bool
    is_list: bool

    @property
    def keyword(self) -> str:
        return python_name(self.name) + "s" * self.is_list

    @property
    def annotation(self) -> str:
        return "Input" if self.holds else "Path" + " | None" * (not self.is_required)

    @property
    def doc(self) -> str:
        return _entry("*" * self.is_list + self.keyword, f"{self.help}.{_or_in_memory(self.holds)}")


@dataclass(frozen=True)
class Parameter:
    name: str
    help: str
    type: str
    expected: str
    choices: list[str]
    holds: str
    default: int | float | str

    @property
    def keyword(self) -> str:
        return python_name(self.name)

    @property
    def is_boolean(self) -> bool:
        return self.type == "SWITCH" or not {"true", "on", "off"}.isdisjoint(self.choices)

    @property
    def python_default(self) -> object:
        """The default, in a form that may be passed back."""
        text = str(self.default)
        if self.is_boolean and text != "auto":
            return text in ("true", "on")
        if self.type == "X,Y,Z,T" and text != "auto":
            return tuple(int(extent) for extent in text.split(","))
        return self.default if text else None

    @property
    def annotation(self) -> str:
        takes_words = isinstance(self.default, str) or ", or " in self.expected
        plain = {
            "SWITCH": "bool",
            "INTEGER": "Whole" + " | str" * takes_words,
            "NUMBER": "Real" + " | str" * takes_words,
            "NUMBER,...": "Real | Iterable[Real] | str",
            "X,Y,Z,T": "Iterable[Whole] | str",
            "FILE": "Path",
            "VERTEX": "object",
            "CHOICE": "str"
            + " | bool" * self.is_boolean
            + " | int" * any(word.isdigit() for word in self.choices),
        }
        return "Input" if self.holds else f"{plain.get(self.type, 'Text')} | None"

    @property
    def doc(self) -> str:
        takes = "" if self.type == "SWITCH" else f" Takes {self.expected}."
        default = "" if self.python_default is None else f" Default: {self.python_default!r}."
        return _entry(self.keyword, f"{self.help}.{takes}{_or_in_memory(self.holds)}{default}")


@dataclass(frozen=True)
class OwnKeyword:
    """A keyword that the package itself takes, and no command."""

    keyword: str
    annotation: str
    python_default: object
    help: str

    @property
    def doc(self) -> str:
        return _entry(self.keyword, self.help)


INPUT = OwnKeyword("input", "Path | None", None, "A TOML file of options. Keywords override it.")
COMM = OwnKeyword("comm", "Any", None, "An mpi4py communicator. By default all ranks take part.")
PROGRESS = OwnKeyword(
    "progress",
    "bool | Callable[[Progress], object] | None",
    None,
    "Whether to show progress, or a function that every rank calls with each report of it.",
)
QUIET = OwnKeyword("quiet", "bool", False, "Show no notices, and no progress unless asked for.")


@dataclass(frozen=True)
class Command:
    """A command, the start of a simulation, or a simulation's method."""

    name: str
    help: str
    arguments: list[Argument]
    parameters: list[Parameter]
    own: list[OwnKeyword]
    has_result: bool = True
    positional_parameters: int = 0
    """The number of leading parameters that may be given without their keywords."""

    @property
    def python_name(self) -> str:
        word = self.name.rpartition(" ")[2]
        return word if word[0].isupper() else python_name(word)

    @property
    def doc(self) -> str:
        members: list[Argument | Parameter | OwnKeyword]
        members = [*self.arguments, *self.parameters, *self.own]
        entries = "\n".join(member.doc for member in members)
        returns = RETURNS * (self.has_result and self.python_name.islower())
        return f"{self.help}.\n\nParameters\n----------\n{entries}\n{returns}"


@dataclass(frozen=True)
class Property:
    name: str
    help: str
    type: str
    is_collective: bool

    @property
    def doc(self) -> str:
        return f"{self.help}." + " Every rank must ask for it." * self.is_collective


@dataclass(frozen=True)
class Steered:
    start: Command
    methods: list[Command]
    properties: list[Property]


@dataclass(frozen=True)
class Group:
    help: str
    commands: list[Command]
    steered: list[Steered]


def _command(table: dict[str, Any], shared: list[dict[str, Any]] | None) -> Command:
    """`shared` has the parameters that choose a context. A method has its simulation's."""
    is_method = shared is None
    rows = {row["name"]: row for row in [*table["parameters"], *(shared or [])]}
    for argument in table["arguments"]:  # An option with an argument's name sets the same thing.
        if twin := rows.pop(argument["name"].lower(), None):
            argument["help"] += f". {twin['help']}"
    parameters = [Parameter(**row) for row in rows.values()]
    return Command(
        table["name"],
        table["help"],
        [Argument(**row) for row in table["arguments"]],
        parameters,
        [PROGRESS, QUIET] if is_method else [INPUT, COMM, PROGRESS, QUIET],
        table["has_result"],
        positional_parameters=int(is_method and len(parameters) == 1 and not table["arguments"]),
    )


@functools.cache
def _tables() -> Any:
    return json.loads(_core.describe_commands())


@functools.cache
def groups() -> dict[str, Group]:
    """Return the commands of each module, by the module's name."""
    shared = _tables()["context"]
    return {
        name or "tools": Group(
            group["help"],
            [_command(command, shared) for command in group["commands"]],
            [
                Steered(
                    _command(steered["start"], shared),
                    [_command(method, None) for method in steered["methods"]],
                    [Property(**row) for row in steered["properties"]],
                )
                for steered in group["steered"]
            ],
        )
        for name, group in _tables()["groups"].items()
    }


@functools.cache
def minimizer() -> Command:
    """Return the minimiser's settings, as if they were a command's."""
    rows = [*json.loads(_core.describe_minimizer()), *_tables()["context"]]
    return Command("minimize", "", [], [Parameter(**row) for row in rows], [])
