"""Fills a module with the functions and classes of its commands' tables."""

from collections.abc import Callable
from typing import Any

from ._calls import call, describe
from ._ranks import session_of
from ._request import Binder
from ._steered import class_of
from ._table import Command, groups
from .result import Result


def _function(command: Command, module: str) -> Callable[..., Result]:
    binder = Binder(command)

    def run(*positional: Any, **named: Any) -> Result:
        return call(binder, session_of(named.get("comm")), positional, named)[0]

    describe(run, command, module)
    return run


def fill(namespace: dict[str, Any]) -> None:
    module = namespace["__name__"]
    group = groups()[module.rpartition(".")[2]]
    members: dict[str, Any] = {c.python_name: _function(c, module) for c in group.commands}
    members |= {steered.start.python_name: class_of(steered, module) for steered in group.steered}
    namespace.update(members, __all__=list(members))
