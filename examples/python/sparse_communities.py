"""Find the closest-knit group of a NetworkX graph, and multiply SciPy's sparse arrays."""

import networkx as nx

import lockstep

graph = nx.les_miserables_graph()
truss = lockstep.sparse.truss(graph, profile=True)
clustering = lockstep.sparse.clustering(graph)

adjacency = nx.to_scipy_sparse_array(graph)
shared = lockstep.sparse.multiply(adjacency, adjacency, mask=adjacency, semiring="plus_pair").matrix

truss.plot("truss.png", overwrite=True)
if lockstep.rank() == 0:
    print(f"the {truss.k}-truss: {', '.join(sorted(truss.graph))}")
    print(f"Valjean's clustering coefficient: {clustering.coefficients['Valjean']:.3f}")
    print(f"{clustering.triangles} triangles; two neighbours share up to {shared.max()} others")
