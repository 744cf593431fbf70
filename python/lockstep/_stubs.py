"""Writes the type stubs of the modules whose functions come from the tables. The build runs it."""

import textwrap
from collections.abc import Iterator
from pathlib import Path

from ._table import Command, Group, Steered, groups

HEAD = """\
# The build writes this file from the library's tables of parameters.
from collections.abc import Callable, Iterable
from typing import Any

from numpy.typing import NDArray

from ._listener import Progress
from ._steered import Simulation
from ._types import Input, Path, Real, Text, Whole
from .result import Record, Result, Series
"""
PROPERTY_TYPES = {
    "INTEGER": "int",
    "NUMBER": "float",
    "COMPLEX": "complex",
    "TEXT": "str",
    "series": "Series",
    "array": "NDArray[Any]",
    "configuration": "NDArray[Any]",
}


def _parameters(command: Command) -> Iterator[str]:
    for argument in command.arguments:
        default = "" if argument.is_required or argument.is_list else " = None"
        yield f"{'*' * argument.is_list}{argument.keyword}: {argument.annotation}{default}"
    keywords = [
        *(f"{p.keyword}: {p.annotation} = {p.python_default!r}" for p in command.parameters),
        *(f"{k.keyword}: {k.annotation} = {k.python_default!r}" for k in command.own),
    ]
    yield from keywords[: command.positional_parameters]
    if not any(argument.is_list for argument in command.arguments):
        yield "*"
    yield from keywords[command.positional_parameters :]


def _docstring(text: str) -> str:
    return textwrap.indent(f'r"""{text}"""', "    ")


def _function(command: Command, name: str, returns: str, *first: str) -> str:
    parameters = "".join(f"    {parameter},\n" for parameter in (*first, *_parameters(command)))
    return f"def {name}(\n{parameters}) -> {returns}:\n{_docstring(command.doc)}\n"


def _class(steered: Steered) -> str:
    members = [_function(steered.start, "__init__", "None", "self")]
    for method in steered.methods:
        returns = "Result" if method.has_result else "None"
        members.append(_function(method, method.python_name, returns, "self"))
    for shown in steered.properties:
        returns = PROPERTY_TYPES.get(shown.type, "Record")
        members.append(
            f"@property\ndef {shown.name}(self) -> {returns}:\n{_docstring(shown.doc)}\n"
        )
        if any(method.name == f"set_{shown.name}" for method in steered.methods):
            members.append(
                f"@{shown.name}.setter\ndef {shown.name}(self, value: Input) -> None: ...\n"
            )
    body = textwrap.indent("\n".join(members), "    ")
    head = f"class {steered.start.python_name}(Simulation):"
    return f"{head}\n{_docstring(steered.start.help + '.')}\n\n{body}"


def stub_of(group: Group) -> str:
    starts = [steered.start for steered in group.steered]
    parts = [HEAD, f"__all__ = {[c.python_name for c in (*group.commands, *starts)]!r}\n"]
    parts += [_function(command, command.python_name, "Result") for command in group.commands]
    return "\n".join([*parts, *map(_class, group.steered)])


if __name__ == "__main__":
    for module, commands in groups().items():
        Path(__file__).with_name(f"{module}.pyi").write_text(stub_of(commands), encoding="utf-8")
