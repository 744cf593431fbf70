"""Turns a call's Python values into what the command line would have: texts, and names of files."""

import difflib
import numbers
import os
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

import numpy as np

from ._inputs import Inputs, is_path
from ._table import Command, Parameter
from .errors import UsageError

# The units that options' help texts name, as products of powers of OpenMM's.
UNITS = {
    "ps": {"picosecond": 1},
    "1/ps": {"picosecond": -1},
    "K": {"kelvin": 1},
    "bar": {"bar": 1},
    "nm": {"nanometer": 1},
    "amu": {"dalton": 1},
    "mol/l": {"molar": 1},
    "kJ/mol/nm": {"kilojoule_per_mole": 1, "nanometer": -1},
    "kJ/mol/nm^2": {"kilojoule_per_mole": 1, "nanometer": -2},
}


@dataclass
class Request:
    """See python/src/session.hpp."""

    name: str
    starts_simulation: bool = False
    simulation: int = 0
    arguments: list[list[bytes]] = field(default_factory=list)
    flags: list[tuple[str, bytes]] = field(default_factory=list)
    input: bytes = b""
    inputs: dict[str, tuple[str, dict[str, Any], dict[str, bytes]]] = field(default_factory=dict)


def _without_unit(parameter: Parameter, quantity: Any) -> Any:
    """Return an OpenMM quantity's value in the unit that the option's help names."""
    units = sys.modules["openmm.unit"]
    named = re.search(r", in ([^\s;]+)", parameter.help)
    powers = UNITS.get(named[1] if named else "", {})
    unit = units.dimensionless
    for name, power in powers.items():
        unit *= getattr(units, name) ** power
    if not unit.is_compatible(quantity.unit):
        raise UsageError(f"{parameter.keyword} cannot be in {quantity.unit}: {parameter.help}")
    return quantity.value_in_unit(unit)


def _scalar_text(parameter: Parameter, value: Any) -> str:
    if hasattr(value, "value_in_unit"):
        value = _without_unit(parameter, value)
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, timedelta):
        return f"{value.total_seconds()}s"
    if getattr(value, "shape", None) == ():
        return _scalar_text(parameter, value.item())
    raise UsageError(
        f"{parameter.keyword} cannot be a {type(value).__name__}: expected {parameter.expected}"
    )


def _text(parameter: Parameter, value: Any) -> str:
    """Return a value as it would be typed after the option's flag."""
    if isinstance(value, Mapping):
        return ",".join(f"{name}={_scalar_text(parameter, item)}" for name, item in value.items())
    is_one = isinstance(value, str | bytes) or getattr(value, "shape", None) == ()
    if hasattr(value, "value_in_unit"):
        is_one = np.ndim(value.value_in_unit(value.unit)) == 0
    if is_one or not isinstance(value, Iterable):
        return _scalar_text(parameter, value)
    items = sorted(value) if isinstance(value, set | frozenset) else value
    return ",".join(_scalar_text(parameter, item) for item in items)


def _file_name(keyword: str, value: Any) -> bytes:
    if not isinstance(value, str | bytes | os.PathLike):
        raise UsageError(f"{keyword} cannot be a {type(value).__name__}: expected a file's name")
    name = os.path.expanduser(os.fsencode(value))  # noqa: PTH111
    if not name or b"\0" in name:
        raise UsageError(f"{keyword} cannot be {value!r}: expected a file's name")
    return name


class Binder:
    """Matches a call's values to one command's arguments and parameters."""

    def __init__(self, command: Command) -> None:
        self.command = command
        self._parameters = {parameter.keyword: parameter for parameter in command.parameters}
        leading = command.parameters[: command.positional_parameters]
        self._positional = [one.keyword for one in command.arguments]
        self._positional += [one.keyword for one in leading]
        self.has_checkpoints = "resume" in self._parameters
        self._has_list = any(argument.is_list for argument in command.arguments)

    def _by_keyword(self, positional: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
        count = len(self._positional)
        if self._has_list and len(positional) >= count:
            positional = (*positional[: count - 1], list(positional[count - 1 :]))
        if len(positional) > count:
            raise UsageError(
                f"{self.command.python_name}() takes {count} values without keywords, and was "
                f"given {len(positional)}"
            )
        values = dict(zip(self._positional, positional, strict=False))
        known = [*self._positional, *self._parameters]
        for name, value in named.items():
            keyword = f"{name}_" if f"{name}_" in known else name
            if keyword not in known:
                known += [own.keyword for own in self.command.own]
                hint = f"the known ones are {', '.join(known)}"
                for nearest in difflib.get_close_matches(name, known, 1, 0.7):
                    hint = f"the nearest known one is {nearest}"
                raise UsageError(f"unknown keyword {name}; {hint}")
            if keyword in values:
                raise UsageError(f"{keyword} is given twice")
            values[keyword] = value
        return {keyword: value for keyword, value in values.items() if value is not None}

    def bind(self, positional: tuple[Any, ...], named: dict[str, Any]) -> tuple[Request, Inputs]:
        """Return the request. None stands for an option that is left out."""
        values = self._by_keyword(positional, named)
        inputs = Inputs(writes_output="output" in values)
        request = Request(self.command.name)

        def name_of(keyword: str, holds: str, value: Any) -> bytes:
            if holds and not is_path(value, holds):
                return inputs.add(keyword, holds, value).encode()
            inputs.has_matrix_file |= holds == "matrix"
            return _file_name(keyword, value)

        for argument in self.command.arguments:
            keyword, holds = argument.keyword, argument.holds
            if (value := values.pop(keyword, None)) is None:
                request.arguments.append([])
            elif argument.is_list:
                items = enumerate(_flattened(value))
                request.arguments.append([name_of(f"{keyword}[{i}]", holds, v) for i, v in items])
            else:
                request.arguments.append([name_of(keyword, holds, value)])
        for keyword, value in values.items():
            parameter = self._parameters[keyword]
            if parameter.holds or parameter.type == "FILE":
                text = name_of(keyword, parameter.holds, value)
            elif parameter.type == "VERTEX":  # A node goes by its text, even if it is a tuple.
                text = os.fsencode(str(value))
            else:
                text = os.fsencode(_text(parameter, value))
            request.flags.append((parameter.name, text))
        request.inputs = inputs.converted()
        return request, inputs


def _flattened(value: Any) -> list[Any]:
    """Return the items of a list argument, which may come one by one or as one iterable."""

    def items_of(one: Any) -> list[Any]:
        is_many = isinstance(one, list | tuple) or hasattr(one, "__next__")
        return list(one) if is_many else [one]

    return [item for part in items_of(value) for item in items_of(part)]


def input_file(value: Any) -> bytes:
    return b"" if value is None else _file_name("input", value)
