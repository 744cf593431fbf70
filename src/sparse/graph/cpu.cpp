/// Instantiates the graph algorithms for the CPU.
#include "sparse/graph/clustering_kernels.hpp"
#include "sparse/graph/degree_kernels.hpp"
#include "sparse/graph/edge_kernels.hpp"
#include "sparse/graph/jaccard_kernels.hpp"
#include "sparse/graph/rmat_kernels.hpp"
#include "sparse/graph/triangle_kernels.hpp"
#include "sparse/graph/truss_kernels.hpp"
