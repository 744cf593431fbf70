/// Instantiates the products, apart from the semirings' kernels, for the CPU.
#include "sparse/product/fetch_kernels.hpp"
#include "sparse/product/gustavson/gustavson_kernels.hpp"
#include "sparse/product/spgemm_kernels.hpp"
#include "sparse/product/vector/sliced_kernels.hpp"
