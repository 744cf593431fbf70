/// Instantiates the product on a grid for the GPU.
#include "sparse/grid/deal_kernels.hpp"
#include "sparse/grid/grid_product_kernels.hpp"
