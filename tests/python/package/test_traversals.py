"""Unmasked products, vectors and traversals, against SciPy's and NetworkX's own answers."""

from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csgraph

import lockstep


def random_array(shape, seed, density=0.1):
    return sparse.random_array(shape, density=density, rng=np.random.default_rng(seed)).tocsr()


def test_a_square_has_scipys_bits():
    a = random_array((60, 60), 1, 0.3)
    found = lockstep.sparse.multiply(a, a, plain=True).matrix
    np.testing.assert_array_equal(found.toarray(), (a @ a).toarray())


def test_a_vector_keeps_its_zeros_and_comes_back_as_one():
    a, x = random_array((30, 20), 2), np.arange(20.0)
    np.testing.assert_allclose(lockstep.sparse.multiply(a, x, plain=True).vector, a @ x, rtol=1e-14)
    step = lockstep.sparse.multiply(a, x, plain=True, semiring="min_plus").vector
    np.testing.assert_array_equal(step, np.where(a.toarray() > 0, a.toarray() + x, np.inf).min(1))


def test_a_vector_as_a_mask_selects_where_it_is_not_zero():
    a, x = sparse.eye_array(3), np.array([1.0, 2, 3])
    for mask in (np.array([True, False, False]), np.array([1, 0, 0])):
        assert list(lockstep.sparse.multiply(a, x, mask=mask).vector) == [1, 0, 0]
        assert list(lockstep.sparse.multiply(a, x, mask=mask, complement=True).vector) == [0, 2, 3]


def test_a_dictionary_is_a_vector_on_a_graphs_nodes():
    graph = nx.Graph([("c", "a"), ("a", "b"), ("b", "d")])
    degrees = lockstep.sparse.reduce(graph).vector
    sums = lockstep.sparse.multiply(graph, degrees, plain=True, output="sums.csv").vector
    assert sums == {node: sum(graph.degree[other] for other in graph[node]) for node in graph}
    assert Path("sums.csv").read_text() == "vertex,value\na,3\nb,3\nc,2\nd,2\n"
    with pytest.raises(ValueError, match="the key 'e', which is no node"):
        lockstep.sparse.multiply(graph, {"e": 1})


def test_elementwise_operations_are_scipys():
    a, b = random_array((9, 7), 3, 0.5), random_array((9, 7), 4, 0.5)
    for found, expected in (
        (lockstep.sparse.ewise_add(a, b, operator="minus"), a - b),
        (lockstep.sparse.ewise_multiply(a, b), a * b),
        (lockstep.sparse.select(a, keep="lower"), sparse.tril(a)),
        (lockstep.sparse.select(a, keep="above", value=0.5), a * (a > 0.5)),
    ):
        np.testing.assert_array_equal(found.matrix.toarray(), expected.toarray())
    np.testing.assert_allclose(
        lockstep.sparse.reduce(a, each="column").vector, a.sum(0), rtol=1e-14
    )


@pytest.mark.parametrize("directed", [False, True])
def test_traversals_of_an_array_are_scipys(directed):
    a = random_array((80, 80), 5, 0.02)
    options = {"directed": directed, "source": 3}
    np.testing.assert_array_equal(
        lockstep.sparse.shortest_paths(a, **options).distances,
        csgraph.dijkstra(a, directed, indices=3),
    )
    np.testing.assert_array_equal(
        lockstep.sparse.bfs(a, **options).distances,
        csgraph.dijkstra(a, directed, indices=3, unweighted=True),
    )
    count, labels = csgraph.connected_components(a, directed, connection="strong")
    found = lockstep.sparse.components(a, directed=directed)
    assert found.components == count == len(set(zip(labels, found.labels, strict=True)))
    np.testing.assert_array_equal(found.sizes, np.bincount(found.labels))


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_a_networkx_graph_keeps_its_nodes_and_its_direction(kind):
    graph = kind(list(nx.grid_2d_graph(4, 5).edges))
    graph.add_node("apart")
    nx.set_edge_attributes(graph, {edge: 1 + i % 3 for i, edge in enumerate(graph.edges)}, "weight")
    paths = lockstep.sparse.shortest_paths(graph, source=(1, 1), target=(3, 4))
    assert paths.distances == nx.shortest_path_length(graph, (1, 1), weight="weight")
    assert nx.path_weight(graph, paths.path, "weight") == paths.path_length
    ranks = lockstep.sparse.pagerank(graph)
    expected = nx.pagerank(graph, weight=None, tol=1e-14, max_iter=1000)
    assert ranks.pagerank == pytest.approx(expected, abs=1e-10)
    assert expected[ranks.top[0].vertex] == pytest.approx(max(expected.values()))
    expected = nx.pagerank(graph, tol=1e-14, max_iter=1000)
    weighted = lockstep.sparse.pagerank(graph, weighted=True).pagerank
    assert weighted == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize(
    ("name", "label"),
    [("bfs", "distance"), ("components", "vertices in a component"), ("pagerank", "PageRank")],
)
def test_a_traversal_is_drawn_from_its_result_and_from_its_file(name, label):
    result = getattr(lockstep.sparse, name)(nx.karate_club_graph(), output="out.h5")
    for figure in (result.plot(), lockstep.open("out.h5").plot()):
        assert [axes.get_xlabel() for axes in figure.axes] == [label]
