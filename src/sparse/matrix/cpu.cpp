/// Instantiates the primitives and the operations on one matrix for the CPU.
#include "sparse/matrix/assemble_kernels.hpp"
#include "sparse/matrix/compress_kernels.hpp"
#include "sparse/matrix/elementwise_kernels.hpp"
#include "sparse/matrix/primitives_kernels.hpp"
#include "sparse/matrix/values_kernels.hpp"
