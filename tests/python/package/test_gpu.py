"""Arrays on the GPU, to and from PyTorch and CuPy."""

import gc

import numpy as np
import pytest
from support import ROOT

import lockstep

pytestmark = pytest.mark.skipif(lockstep.info().backend != "cuda", reason="there is no GPU")
GLYCOL = (ROOT / "inputs/md/glycol.xml", ROOT / "inputs/md/glycol.pdb")


@pytest.fixture(params=["torch", "cupy"])
def library(request):
    return pytest.importorskip(request.param)


def on_gpu(library, array):
    return library.asarray(array, **({"device": "cuda"} if library.__name__ == "torch" else {}))


def on_host(array):
    return array.cpu().numpy() if hasattr(array, "cpu") else array.get()


def address(array):
    return array.data_ptr() if hasattr(array, "data_ptr") else array.data.ptr


def test_links_and_positions_come_from_the_gpu(library):
    links = lockstep.gauge.run(size=(4, 4, 2, 6), updates=2).links
    given = on_gpu(library, links)
    assert lockstep.gauge.measure(given).digest == lockstep.gauge.measure(links).digest
    assert (
        lockstep.gauge.measure(given.conj()).digest == lockstep.gauge.measure(links.conj()).digest
    )
    with pytest.raises(ValueError, match="the back end is cpu"):
        lockstep.gauge.measure(given, backend="cpu")
    positions = lockstep.md.minimize(*GLYCOL, steps=3).positions
    strided = on_gpu(library, positions.T.copy()).T
    assert (
        lockstep.md.energy(GLYCOL[0], strided).digest
        == lockstep.md.energy(GLYCOL[0], positions).digest
    )


def test_a_model_comes_from_the_gpu(library):
    planted = lockstep.potts.generate(sequences=50, columns=6)
    first = lockstep.potts.fit(planted, iterations=2)
    start = [on_gpu(library, array) for array in (first.fields, first.couplings)]
    assert (
        lockstep.potts.fit(planted, start=start).digest
        == lockstep.potts.fit(planted, start=first).digest
    )


def test_a_view_of_the_positions_follows_the_steps_and_outlives_them(library):
    dynamics = lockstep.md.Dynamics(*GLYCOL)
    view = library.from_dlpack(dynamics.on_device.positions)
    dynamics.step(50)
    expected = dynamics.positions
    del dynamics
    gc.collect()
    lockstep.md.run(*GLYCOL, steps=30, seed=2)
    np.testing.assert_array_equal(on_host(view), expected)


def test_a_product_takes_and_gives_matrices_on_the_gpu(library):
    graph = lockstep.sparse.generate(scale=9).graph.astype(np.float32)
    expected = lockstep.sparse.multiply(graph, graph, mask=graph)
    dense = on_gpu(library, graph.toarray())
    if library.__name__ == "torch":
        compressed = dense.to_sparse_csr()
    else:
        compressed = pytest.importorskip("cupyx.scipy.sparse").csr_matrix(graph)
    for given in (dense, compressed):
        result = lockstep.sparse.multiply(given, given, mask=given)
        assert result.digest == expected.digest
    values = result.on_device.matrix.value
    assert isinstance(values, lockstep.DeviceArray)
    assert address(library.from_dlpack(values)) == address(library.from_dlpack(values))
    assert float(library.from_dlpack(values).sum()) == expected.sum


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_function_on_the_gpu_is_minimised_there(library, dtype):
    target = np.linspace(-3, 3, 100_000, dtype=dtype).reshape(100, -1)
    shift = on_gpu(library, target)

    def bowl(x):
        assert type(x) is type(shift)
        return ((x - shift) ** 2).sum() / 2, x - shift

    found = lockstep.optimize.minimize(
        bowl, 0 * shift, jac=True, l1=1, bounds=[(-1, None)], gtol=1e-3
    )
    expected = (np.sign(target) * np.maximum(abs(target) - 1, 0)).clip(-1)
    np.testing.assert_allclose(on_host(found.x), expected, atol=1e-3)
    assert on_host(found.x).dtype == dtype
