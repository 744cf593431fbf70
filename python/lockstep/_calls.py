"""Makes the one kind of function that every command, start and method is."""

import inspect
import json
import signal
from collections.abc import Callable
from typing import Any, NoReturn

from . import _core
from ._data import Data
from ._listener import Listener, decode
from ._ranks import one_at_a_time
from ._request import Binder, input_file
from ._table import Command
from .device_array import wrapped
from .errors import Error, InputError, Stopped
from .result import Result

BAD_INPUT_STATUS = 2
STOPPED_STATUS = 3


def data_in(reply: "_core.Reply") -> dict[str, Data | None]:
    return {
        key: parts and Data(parts[0], {n: wrapped(a) for n, a in parts[1].items()}, parts[2])
        for key, parts in reply["data"].items()
    }


def _raise_for(reply: "_core.Reply", result: Result, listener: Listener) -> NoReturn:
    message = result.json.get("stopped", result._table.rstrip())
    if listener.exception is not None:
        if reply["status"] == STOPPED_STATUS:
            listener.exception.add_note(f"lockstep: {message}")
        raise listener.exception
    if reply["was_interrupted"]:
        raise KeyboardInterrupt(message)
    error = {BAD_INPUT_STATUS: InputError, STOPPED_STATUS: Stopped}.get(reply["status"], Error)(
        message
    )
    if listener.signal:
        name = signal.Signals(listener.signal).name
        late = f"{name} came as the run was ending, and its run file is complete"
        error = Stopped(message.replace("the caller", name, 1) if reply["status"] else late)
    error.result = result
    raise error


def call(
    binder: Binder,
    session: _core.Session,
    positional: tuple[Any, ...],
    named: dict[str, Any],
    simulation: int | None = None,
) -> tuple[Result, int]:
    """Run a command, or a simulation's method. A `simulation` of 0 starts one, whose number is
    returned beside the result."""
    own = {key.keyword: named.pop(key.keyword, key.python_default) for key in binder.command.own}
    with one_at_a_time:
        try:
            listener = Listener(own["progress"], own["quiet"])
            request, inputs = binder.bind(positional, named)
            request.input = input_file(own.get("input"))
        except Exception:
            session.abstain()
            raise
        request.starts_simulation, request.simulation = simulation == 0, simulation or 0
        listener.may_save = binder.has_checkpoints and bool(named.get("output") or request.input)
        with listener.hearing_signals():
            try:
                reply = session.run(request, listener)
            except Error:
                if listener.exception is None:
                    raise
                raise listener.exception from None
    table = decode(reply["table"])
    report = json.loads(reply["json"])
    result = Result(request.name, report, table, data_in(reply), inputs.nodes, session.rank == 0)
    if reply["status"] or listener.exception is not None or listener.signal:
        if reply["simulation"]:
            session.drop(reply["simulation"])
        _raise_for(reply, result, listener)
    return result, reply["simulation"]


def describe(function: Callable[..., Any], command: Command, module: str, *first: str) -> None:
    """Give a function the name, the signature and the docstring that its command's table holds."""
    make = inspect.Parameter
    parameters = [make(name, make.POSITIONAL_OR_KEYWORD) for name in first]
    for argument in command.arguments:
        kind = make.VAR_POSITIONAL if argument.is_list else make.POSITIONAL_OR_KEYWORD
        default = make.empty if argument.is_required or argument.is_list else None
        parameters.append(make(argument.keyword, kind, default=default))
    for i, parameter in enumerate(command.parameters):
        place = (
            make.POSITIONAL_OR_KEYWORD if i < command.positional_parameters else make.KEYWORD_ONLY
        )
        parameters.append(make(parameter.keyword, place, default=parameter.python_default))
    parameters += [
        make(k.keyword, make.KEYWORD_ONLY, default=k.python_default) for k in command.own
    ]
    function.__name__ = function.__qualname__ = command.python_name
    function.__module__ = module
    function.__doc__ = command.doc
    function.__dict__["__signature__"] = inspect.Signature(parameters)
