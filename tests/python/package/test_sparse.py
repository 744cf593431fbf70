"""Sparse arrays and NetworkX graphs, against SciPy's and NetworkX's own answers."""

from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import scipy.io
from scipy import sparse
from support import command

import lockstep


def random_matrix(shape, seed, dtype=float):
    random = np.random.default_rng(seed)
    return sparse.csr_array(
        (random.integers(1, 9, shape) * (random.random(shape) < 0.3)).astype(dtype)
    )


@pytest.mark.parametrize(
    "form", [sparse.csr_array, sparse.csc_matrix, sparse.lil_array, lambda a: a.toarray()]
)
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.uint8, np.int64])
def test_a_product_is_scipys(form, dtype):
    a, b, mask = (random_matrix(s, i, dtype) for i, s in enumerate([(9, 7), (9, 5), (7, 5)]))
    result = lockstep.sparse.multiply(form(a), form(b), mask=form(mask))
    expected = (a.toarray().T.astype(int) @ b.toarray().astype(int)) * (mask.toarray() != 0)
    np.testing.assert_array_equal(result.matrix.toarray(), expected)
    assert result.matrix.dtype.kind == ("f" if np.dtype(dtype).kind == "f" else "i")


@pytest.mark.parametrize("kind", ["bool", "int32", "int64", "float", "double"])
def test_matrices_and_files_give_one_digest_and_may_be_mixed(kind):
    a = random_matrix((12, 12), 1)
    scipy.io.mmwrite("a.mtx", a)
    expected = command(f"sparse multiply a.mtx a.mtx --mask a.mtx --type {kind} --output c.mtx")
    for left, right in ((a, a), (a, "a.mtx"), (Path("a.mtx"), a.tocoo())):
        result = lockstep.sparse.multiply(left, right, mask=a, type=kind)
        assert result.digest == expected["digest"]
        np.testing.assert_array_equal(result.matrix.toarray(), scipy.io.mmread("c.mtx").toarray())
    entries = result.on_device.matrix
    assert np.asarray(entries.value).sum(dtype=float) == result.sum
    assert lockstep.sparse.multiply(result, a, mask=a).rows == 12


def test_graph_measures_are_networkxs():
    graph = nx.relabel_nodes(nx.gnp_random_graph(30, 0.3, seed=1), lambda n: (n % 5, f"n{n}"))
    graph.add_node("alone")
    found = lockstep.sparse.clustering(graph)
    assert found.vertices == 31
    assert found.vertex_triangles == nx.triangles(graph)
    assert found.coefficients == pytest.approx(nx.clustering(graph))
    assert found.degrees == dict(graph.degree)
    assert found.average_with_isolated == pytest.approx(nx.average_clustering(graph))
    similarities = lockstep.sparse.jaccard(graph).similarities
    for u, v, expected in nx.jaccard_coefficient(graph, graph.edges):
        assert similarities[u][v]["weight"] == pytest.approx(expected)
    truss = lockstep.sparse.truss(graph, k=4)
    assert set(map(frozenset, truss.graph.edges)) == set(map(frozenset, nx.k_truss(graph, 4).edges))
    assert lockstep.sparse.triangles(truss).edges == truss.edges > 0


def test_a_graph_has_the_digest_and_the_output_of_its_file():
    graph = nx.les_miserables_graph()
    nx.write_edgelist(graph, "edges", data=False)
    expected = command("sparse clustering edges --layout edges --output file.tsv")["digest"]
    result = lockstep.sparse.clustering(graph, output="memory.tsv")
    assert result.digest == expected
    assert Path("memory.tsv").read_text() == Path("file.tsv").read_text()
    assert lockstep.sparse.clustering("edges", layout="edges").coefficients == result.coefficients

    drawn = lockstep.sparse.generate(scale=6, output="rmat.mtx")
    np.testing.assert_array_equal(drawn.graph.toarray(), scipy.io.mmread("rmat.mtx").toarray())
    for given in (drawn, drawn.graph, nx.from_scipy_sparse_array(drawn.graph)):
        assert lockstep.sparse.jaccard(given).digest == command("sparse jaccard rmat.mtx")["digest"]
    np.testing.assert_array_equal(drawn.degrees, (drawn.graph != 0).sum(0))


def test_a_product_of_graphs_takes_their_weights_and_directions():
    roads = nx.MultiDiGraph()
    roads.add_weighted_edges_from([("a", "b", 5), ("a", "b", 1.5), ("b", "c", 2), ("a", "c", 9)])
    detours = lockstep.sparse.multiply(roads, roads, mask=roads, semiring="min_plus", plain=True)
    assert list(detours.matrix.edges(data="weight")) == [("a", "c", 3.5)]
    with pytest.raises(ValueError, match="can't be matched"):
        lockstep.sparse.multiply(roads, roads, mask=np.ones((3, 3)))
    shuffled = nx.Graph([(2, 0), (0, 1)])
    with pytest.raises(ValueError, match="in that order"):
        lockstep.sparse.multiply(shuffled, nx.to_scipy_sparse_array(shuffled), mask=shuffled)


def test_huge_and_empty_matrices_need_no_memory():
    far = 2**40
    triangle = sparse.coo_array(([1, 1, 1], ([0, 5, far], [5, far, 0])), (far + 1, far + 1))
    assert lockstep.sparse.clustering(triangle).coefficients == {0: 1, 5: 1, far: 1}
    assert lockstep.sparse.triangles(nx.Graph()).triangles == 0
    empty = sparse.csr_array((3, 3))
    assert lockstep.sparse.multiply(empty, empty, mask=empty).matrix.nnz == 0


def test_bad_matrices_are_refused_by_cause():
    good = random_matrix((4, 4), 1)
    for index in (4, -1):
        bad = good.tocoo()
        bad.row[0] = index
        with pytest.raises(ValueError, match="<file>: an entry's row is outside a matrix of 4 x 4"):
            lockstep.sparse.triangles(bad)
    for bad, cause in (
        (good[:3], "must be square"),
        (np.ones((3, 3, 3)), "two axes"),
        ({}, "a dict"),
        ([(0, 1, 5), (1, 2, 5), (2, 3, 5)], "a list of edges or the rows"),
        (np.full((2, 2), np.nan), "has NaN"),
    ):
        with pytest.raises(ValueError, match=cause):
            lockstep.sparse.triangles(bad)
    with pytest.raises(ValueError, match="<a>: is complex"):
        lockstep.sparse.multiply(good * 1j, good, mask=good)
    with pytest.raises(ValueError, match="no effect"):
        lockstep.sparse.triangles(good, first_id=1)
