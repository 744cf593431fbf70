"""The minimisers on Python's functions, against SciPy's L-BFGS-B and closed forms."""

import numpy as np
import pytest
import scipy.optimize
from scipy.optimize import Bounds, rosen, rosen_der
from support import script

from lockstep import optimize

METHODS = [optimize.lbfgs, optimize.fletcher_reeves, optimize.polak_ribiere, optimize.hager_zhang]


def lbfgsb(fun, x0, bounds):
    options = {"ftol": 0, "gtol": 1e-12, "maxiter": 10**5}
    return scipy.optimize.minimize(
        fun, x0, jac=True, bounds=bounds, method="L-BFGS-B", options=options
    )


def least_squares(seed):
    random = np.random.default_rng(seed)
    a, b = random.normal(size=(60, 25)), random.normal(size=60)
    return lambda x: (0.5 * np.sum((a @ x - b) ** 2), a.T @ (a @ x - b))


@pytest.mark.parametrize("method", METHODS)
def test_scipy_takes_each_method(method):
    points = []
    found = scipy.optimize.minimize(
        rosen, [-1.2, 1, 0.5], jac=rosen_der, method=method, tol=1e-9, callback=points.append
    )
    assert found.success
    np.testing.assert_allclose(found.x, 1, atol=1e-7)
    assert len(points) == found.nit
    assert rosen(points[0]) > rosen(points[-1]) == found.fun


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("method", METHODS)
def test_bounds_give_the_minimum_of_lbfgsb(method, seed):
    fun = least_squares(seed)
    bounds = [(0, None), (-0.05, 0.05), (None, None), (0.1, 0.1), (None, 0)] * 5
    expected = lbfgsb(fun, np.ones(25), bounds)
    found = scipy.optimize.minimize(
        fun, np.ones(25), jac=True, bounds=bounds, method=method, tol=1e-8
    )
    assert found.success
    assert found.fun == pytest.approx(expected.fun, rel=1e-12)
    np.testing.assert_allclose(found.x, expected.x, atol=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_an_l1_term_gives_the_minimum_of_lbfgsb_on_split_variables(seed):
    fun, weight = least_squares(seed), 4.0

    def split(parts):
        value, gradient = fun(parts[:25] - parts[25:])
        return value + weight * parts.sum(), np.concatenate([gradient, -gradient]) + weight

    expected = lbfgsb(split, np.zeros(50), Bounds(0, np.inf))
    found = optimize.minimize(fun, np.ones(25), jac=True, l1=weight, gtol=1e-8)
    assert found.fun == pytest.approx(expected.fun, rel=1e-12)
    np.testing.assert_array_equal(found.x == 0, expected.x[:25] == expected.x[25:])
    assert 0 < np.count_nonzero(found.x) < 25


def test_differences_stand_in_for_a_gradient_and_stay_within_bounds():
    def fun(x, shift):
        assert x.shape == (2, 2)
        assert np.all((x >= 0) & (x <= 2))
        return np.sum((x - shift) ** 2)

    shift = np.array([[-1, 0.5], [1e-7, 3]])
    found = optimize.minimize(fun, np.ones((2, 2), int), (shift,), bounds=Bounds(0, 2))
    np.testing.assert_allclose(found.x, shift.clip(0, 2), atol=1e-5)
    assert found.nfev > found.njev


def test_limits_callbacks_and_exceptions_end_a_run():
    def stop(intermediate_result):
        if intermediate_result.fun < 3:
            raise StopIteration

    start = [-1.2, 1]
    assert optimize.minimize(rosen, start, jac=rosen_der, callback=stop).stop == "callback"
    limited = scipy.optimize.minimize(rosen, start, method=optimize.lbfgs, options={"maxiter": 3})
    assert (limited.nit, limited.status, limited.success) == (3, 1, False)
    assert (
        optimize.minimize(rosen, start, (), "L-BFGS-B", "3-point", options={"maxiter": 3}).fun
        == limited.fun
    )
    assert optimize.minimize(lambda x: (np.nan, x), start, jac=True).stop == "not_finite"
    with pytest.raises(ZeroDivisionError):
        optimize.minimize(lambda x: 1 / 0, start)
    with pytest.raises(KeyError):
        optimize.minimize(rosen, start, callback=lambda x: {}[0])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"bounds": [(1, 0), (0, 1)]}, "bound"),
        ({"bounds": [(0, 1)] * 3}, "a pair"),
        ({"options": {"l1": -1}}, "weight"),
        ({"options": {"l1": [1, 2, 3]}}, "l1 has 3 values"),
        ({"options": {"histry": 3}}, "nearest known one is history"),
        ({"jac": lambda x: x[:1]}, "the gradient has 1 values"),
        ({"constraints": {"type": "eq", "fun": sum}}, "constraints is not supported"),
    ],
)
def test_bad_problems_are_refused_by_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        scipy.optimize.minimize(rosen, [0.5, 0.5], method=optimize.lbfgs, **options)


def test_a_vector_that_ranks_share_has_the_bits_of_a_whole_one():
    pytest.importorskip("mpi4py")
    source = """
        import math
        import numpy as np
        from mpi4py import MPI
        from lockstep.optimize import minimize, own_part

        def bowl(x, part, comm):
            curvature = 1.0 + np.arange(1500)[part] % 50
            terms = curvature * (x - 1) ** 2
            return math.fsum(np.concatenate(comm.allgather(terms))), 2 * curvature * (x - 1)

        own, start = own_part(1500), np.zeros(1500)
        whole = minimize(bowl, start, (slice(None), MPI.COMM_SELF), jac=True, l1=9)
        part = minimize(bowl, start[own], (own, MPI.COMM_WORLD), jac=True, l1=9, length=1500)
        try:
            minimize(lambda x: (float(x.size), x), start[own], jac=True, length=1500)
        except ValueError as error:
            answer = [part.x.size, np.array_equal(part.x, whole.x[own]), str(error)]
    """
    answers = script(source, 2)
    assert sorted(size for size, _, _ in answers) in ([476, 1024], [512, 988])
    assert all(is_equal and "same on all ranks" in error for _, is_equal, error in answers)
