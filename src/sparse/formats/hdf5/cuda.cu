/// Instantiates the kernels on HDF5 datasets for the GPU.
#include "sparse/formats/hdf5/dataset_kernels.hpp"
