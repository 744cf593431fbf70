/// Instantiates the masked SpGEMM, apart from the semirings' kernels, for the CPU.
#include "sparse/product/fetch_kernels.hpp"
#include "sparse/product/spgemm_kernels.hpp"
