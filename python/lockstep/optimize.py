"""L-BFGS and conjugate gradients for your own functions, with bounds and an L1 term.

Call `minimize`, or give SciPy one of the methods here:

    scipy.optimize.minimize(f, x0, jac=True, method=lockstep.optimize.lbfgs)
"""

import inspect
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import OptimizeResult

from . import _core
from ._inputs.arrays import as_array, cast, floating, is_on_gpu, type_name
from ._listener import Listener
from ._ranks import alone, one_at_a_time, session_of
from ._request import Binder
from ._table import minimizer
from .device_array import wrapped
from .errors import Error, InputError, UsageError

__all__ = ["fletcher_reeves", "hager_zhang", "lbfgs", "minimize", "own_part", "polak_ribiere"]

# The names that SciPy's own methods give to the settings.
SCIPY_NAMES = {
    "gtol": "gradient_tolerance",
    "ftol": "decrease_tolerance",
    "maxiter": "iterations",
    "maxfun": "evaluations",
    "maxcor": "history",
}
# For each reason to stop: SciPy's status, where 0 is success, and the message.
STOPS = {
    "gradient": (0, "the gradient's norm is within its tolerance"),
    "decrease": (0, "the value has stopped falling, within its tolerance"),
    "iterations": (1, "the limit on the iterations is reached"),
    "evaluations": (1, "the limit on the evaluations is reached"),
    "line_search": (2, "no lower point was found; the gradient may be wrong, or lost in rounding"),
    "stalled": (2, "rounding keeps the value and the gradient from falling any further"),
    "not_finite": (3, "the value or the gradient at the start is NaN or infinite"),
    "callback": (99, "the callback raised StopIteration"),
}


def own_part(length: int, comm: Any = None) -> slice:
    """Return the part that this rank holds of a vector that `minimize` spreads over the ranks."""
    return slice(*_core.own_part(session_of(comm), length))


def _limits(bounds: Any, size: int) -> tuple[Any, Any]:
    """Return the lower and the upper bounds, of a `scipy.optimize.Bounds` or of pairs."""
    if hasattr(bounds, "lb"):
        return bounds.lb, bounds.ub
    pairs = np.array(list(bounds), object)
    if pairs.shape not in ((size, 2), (1, 2)):
        raise InputError(f"bounds needs a pair (lower, upper) for each of the {size} variables")
    lower, upper = pairs.T
    return [-np.inf if v is None else v for v in lower], [np.inf if v is None else v for v in upper]


def _differences(
    value_at: Callable[[Any], float], x: NDArray[Any], lower: Any, upper: Any
) -> NDArray[Any]:
    """Return a gradient by differences of second order, from points within the bounds."""
    gradient = np.zeros(x.size)
    for k, (centre, low, high) in enumerate(np.broadcast(x.ravel(), lower, upper)):

        def moved(offset: float, k: int = k, at: tuple[Any, ...] = (centre, low, high)) -> float:
            point = x.copy()
            point.flat[k] = np.clip(at[0] + offset, at[1], at[2])
            return value_at(point)

        step = np.finfo(float).eps ** (1 / 3) * max(1, abs(centre))
        if low <= centre - step and centre + step <= high:
            gradient[k] = (moved(step) - moved(-step)) / (2 * step)
        elif low < high:
            room = high - centre if high - centre >= centre - low else low - centre
            step = np.copysign(min(step, abs(room) / 2), room)
            gradient[k] = (4 * moved(step) - 3 * moved(0) - moved(2 * step)) / (2 * step)
    return gradient


class _Problem:
    """The user's function and vectors, between their own types and the minimiser's."""

    def __init__(self, fun: Any, x0: Any, args: Any, jac: Any, bounds: Any, l1: Any) -> None:
        start = floating(x0, "an array")
        self.on_device = is_on_gpu(start)
        self.shape = tuple(start.shape) or (1,)
        self.size = int(np.prod(self.shape))
        name = type_name(start)
        if "complex" in name:
            raise UsageError("x0 is complex, and the variables must be real")
        self._dtype = "float32" if self.on_device and name.endswith("32") else "float64"
        self._library = sys.modules[type(x0).__module__.partition(".")[0]]
        self._fun, self._jac = fun, jac
        self._args = args if isinstance(args, tuple) else (args,)
        self.calls = 0
        self.vectors = {"x": cast(start, self._dtype)}
        if bounds is not None:
            lower, upper = _limits(bounds, self.size)
            self.vectors |= {"lower": self._full(lower), "upper": self._full(upper)}
        if l1 is not None:
            self.vectors["l1"] = self._full(l1)
        if not (jac is None or isinstance(jac, bool) or callable(jac)):
            raise UsageError(
                "jac must be a function, True if fun returns the gradient too, or None"
            )

    def _full(self, values: Any) -> Any:
        """Return a vector, or a single number for each variable."""
        array = as_array(values, "a number or an array")
        if not is_on_gpu(array) and array.size == 1:
            array = np.full(self.size, array.item())
        return cast(array, self._dtype)

    def shown(self, vector: Any) -> Any:
        """Return one of the minimiser's vectors in the type and the shape of x0."""
        if not self.on_device:
            return vector.reshape(self.shape)
        is_jax = self._library.__name__.startswith("jax")
        library = sys.modules["jax.numpy"] if is_jax else self._library
        if not hasattr(library, "from_dlpack"):
            return wrapped(vector)
        return library.from_dlpack(wrapped(vector)).reshape(self.shape)

    def _call(self, x: Any) -> Any:
        self.calls += 1
        return self._fun(x, *self._args)

    def evaluate(self, vector: Any) -> tuple[float, Any]:
        x = self.shown(vector)
        if self._jac is True:
            answer = self._call(x)
            if not isinstance(answer, tuple | list) or len(answer) != 2:
                raise InputError("with jac=True, fun must return the value and the gradient")
            value, gradient = answer
        elif self._jac:
            value = self._call(x if self.on_device else x.copy())
            gradient = self._jac(x, *self._args)
        else:
            value = self._call(x.copy())
            lower, upper = self.vectors.get("lower", -np.inf), self.vectors.get("upper", np.inf)
            limits = np.ravel(lower), np.ravel(upper)
            gradient = _differences(lambda point: _number(self._call(point)), x, *limits)
        return _number(value), cast(as_array(gradient, "a gradient"), self._dtype)


def _number(value: Any) -> float:
    if np.prod(getattr(value, "shape", ())) != 1 or isinstance(value, tuple | list):
        raise InputError("fun must return one number, or with jac=True a number and the gradient")
    return float(value.item() if hasattr(value, "item") else value)


def _reporter(callback: Any, problem: _Problem) -> Callable[[Any, float], bool]:
    try:
        takes_result = set(inspect.signature(callback).parameters) == {"intermediate_result"}
    except ValueError:  # A built-in function may have no signature.
        takes_result = False

    def report(vector: Any, value: float) -> bool:
        x = problem.shown(vector)
        try:
            if takes_result:
                callback(intermediate_result=OptimizeResult(x=x, fun=value))
            else:
                callback(x)
        except StopIteration:
            return False
        return True

    return report


def _own_settings(settings: dict[str, Any]) -> dict[str, Any]:
    for name in ("hess", "hessp", "constraints", "disp"):
        if settings.pop(name, None):
            raise UsageError(f"{name} is not supported")
    if str(settings["method"]).upper() == "L-BFGS-B":
        settings["method"] = "lbfgs"
    tolerance = settings.pop("tol", None)
    own = {SCIPY_NAMES.get(name, name): value for name, value in settings.items()}
    if len(own) < len(settings):
        raise UsageError("a setting is given under both SciPy's name and Lockstep's")
    if own.get("gradient_tolerance") is None:
        own["gradient_tolerance"] = tolerance
    if own.get("decrease_tolerance"):
        own.setdefault("window", 1)
    return own


def minimize(
    fun: Callable[..., Any],
    x0: Any,
    args: Any = (),
    method: str | None = None,
    jac: Callable[..., Any] | bool | str | None = None,
    *,
    bounds: Any = None,
    l1: Any = None,
    callback: Callable[..., Any] | None = None,
    options: dict[str, Any] | None = None,
    length: int | None = None,
    comm: Any = None,
    **settings: Any,
) -> Any:
    """Minimise fun(x, *args) + sum(l1 * abs(x)) within bounds, and return an `OptimizeResult`.

    The result has SciPy's attributes, and also `stop` and `gradient_norm`. Its `fun` includes the
    L1 term, and its `jac` doesn't.

    Parameters
    ----------
    x0
        The start. If it is on a GPU, fun gets x there too, in x0's type and without a copy. It must
        then neither change x nor keep it.
    jac
        The gradient's function, or True if fun returns the value and the gradient. Without it the
        gradient comes from finite differences, which take two evaluations for each variable.
    bounds
        A `scipy.optimize.Bounds`, or a pair (lower, upper) for each variable, with None for none.
    l1
        The weight of the L1 term: one number, or one for each variable.
    callback
        Called after each iteration, as SciPy calls it. It may raise StopIteration.
    options
        More of the settings below, which may also have SciPy's names, such as maxiter.
    length, comm
        With a length, the ranks share one vector of that length. Then every vector here is this
        rank's `own_part` of it, and fun returns the whole value. Otherwise each rank works alone.
    """
    settings = {**(options or {}), **settings, "method": method}
    jac = None if jac in ("2-point", "3-point") else jac
    if comm is not None and length is None:
        raise UsageError("comm has no effect without length, since each rank then works alone")
    with one_at_a_time:
        session = alone() if length is None else session_of(comm)
        try:
            problem = _Problem(fun, x0, args, jac, bounds, l1)
            if not jac and (problem.on_device or length is not None):
                raise UsageError("jac is needed for a vector on a GPU, or on several ranks")
            request, _ = Binder(minimizer()).bind((), _own_settings(settings))
        except Exception:
            session.abstain()
            raise
        listener = Listener(quiet=True)
        try:
            found = _core.minimize(
                session,
                request,
                listener,
                problem.vectors,
                problem.size if length is None else length,
                problem.on_device,
                problem.evaluate,
                None if callback is None else _reporter(callback, problem),
            )
        except Error:
            if listener.exception is None:
                raise
    if listener.exception is not None:
        raise listener.exception
    status, message = STOPS[found["stop"]]
    return OptimizeResult(
        x=problem.shown(found["x"]),
        fun=found["value"],
        jac=problem.shown(found["gradient"]),
        nit=found["iterations"],
        nfev=problem.calls,
        njev=found["evaluations"],
        status=status,
        success=status == 0,
        message=message,
        stop=found["stop"],
        gradient_norm=found["gradient_norm"],
    )


minimize.__doc__ = "\n".join(
    [inspect.cleandoc(minimize.__doc__ or ""), *(one.doc for one in minimizer().parameters)]
)


def _for_scipy(method: str) -> Callable[..., Any]:
    def run(fun: Callable[..., Any], x0: Any, args: Any = (), **options: Any) -> Any:
        return minimize(fun, x0, args, method=method, **options)

    run.__name__ = run.__qualname__ = method.replace("-", "_")
    run.__doc__ = "A `method` for `scipy.optimize.minimize`, whose `options` go to `minimize`."
    return run


lbfgs = _for_scipy("lbfgs")
fletcher_reeves = _for_scipy("fletcher-reeves")
polak_ribiere = _for_scipy("polak-ribiere")
hager_zhang = _for_scipy("hager-zhang")
