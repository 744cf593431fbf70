/// Instantiates the traversals for the GPU.
#include "sparse/traversal/bfs_kernels.hpp"
#include "sparse/traversal/component_kernels.hpp"
#include "sparse/traversal/pagerank_kernels.hpp"
#include "sparse/traversal/partition_kernels.hpp"
#include "sparse/traversal/path_kernels.hpp"
