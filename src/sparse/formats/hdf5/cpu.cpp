/// Instantiates the kernels on HDF5 datasets for the CPU.
#include "sparse/formats/hdf5/dataset_kernels.hpp"
