"""Makes a class for each kind of simulation that stays on the device between calls."""

import json
import weakref
from collections.abc import Callable
from typing import Any, ClassVar, NoReturn

from . import _core
from ._calls import call, data_in, describe
from ._data import Data
from ._ranks import one_at_a_time, session_of
from ._request import Binder
from ._table import Command, Property, Steered
from .errors import UsageError
from .result import Result, value_of


class Simulation:
    """The base of those classes. Every rank calls every method."""

    _table: ClassVar[Steered]
    _session: _core.Session
    _number: int

    def _get(self, shown: Property) -> "_core.Reply":
        with one_at_a_time:
            return self._session.get(self._number, shown.name)

    def _data_of_kind(self, kind: str) -> Data:
        """Return what stands in for a file when this simulation is passed to a function."""
        for shown in self._table.properties:
            if shown.type == kind and kind != "array":
                data = data_in(self._get(shown))["value"]
                return data or value_of(None, shown.name)
        raise UsageError(f"a {type(self).__name__} holds no {kind}")

    def __repr__(self) -> str:
        numbers = [one.name for one in self._table.properties if one.type in ("INTEGER", "NUMBER")]
        values = ", ".join(f"{name}={getattr(self, name):.8g}" for name in numbers)
        return f"<{type(self).__module__}.{type(self).__name__}: {values}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            f"a {type(self).__name__} can't be copied; start another from it, or save it"
        )

    def __setattr__(self, name: str, value: Any) -> None:
        # An assignment such as `field.beta = 6` must not seem to work.
        if not name.startswith("_") and not isinstance(getattr(type(self), name, None), property):
            raise AttributeError(f"a {type(self).__name__} has no {name} that can be set")
        super().__setattr__(name, value)


def _constructor(start: Command, module: str) -> Callable[..., None]:
    binder = Binder(start)

    def construct(self: Simulation, *positional: Any, **named: Any) -> None:
        self._session = session_of(named.get("comm"))
        _, self._number = call(binder, self._session, positional, named, simulation=0)
        weakref.finalize(self, self._session.drop, self._number)

    describe(construct, start, module, "self")
    return construct


def _method(method: Command, module: str) -> Callable[..., Result | None]:
    binder = Binder(method)

    def run(self: Simulation, *positional: Any, **named: Any) -> Result | None:
        result, _ = call(binder, self._session, positional, named, self._number)
        result.command = f"{self._table.start.name.partition(' ')[0]} {method.name}"
        return result if method.has_result else None

    describe(run, method, module, "self")
    return run


def _property(shown: Property, setter: Callable[..., Any] | None) -> property:
    def get(self: Simulation) -> Any:
        reply = self._get(shown)
        if reply["data"]:
            return value_of(data_in(reply)["value"], shown.name)
        value = json.loads(reply["json"])["value"]
        if shown.type == "COMPLEX":
            return None if None in value else complex(*value)
        return value

    return property(get, setter, doc=shown.doc)


def class_of(steered: Steered, module: str) -> type[Simulation]:
    members: dict[str, Any] = {m.python_name: _method(m, module) for m in steered.methods}
    for shown in steered.properties:
        members[shown.name] = _property(shown, members.get(f"set_{shown.name}"))
    members |= {"__init__": _constructor(steered.start, module), "_table": steered}
    members |= {"__doc__": steered.start.doc, "__module__": module}
    return type(steered.start.python_name, (Simulation,), members)
