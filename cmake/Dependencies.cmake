list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(OpenMP REQUIRED COMPONENTS CXX)

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 1.10.2 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL AND NOT HDF5_PROVIDES_PARALLEL)
  message(FATAL_ERROR "The HDF5 in ${HDF5_INCLUDE_DIRS} is serial, and Lockstep needs a parallel "
                      "one (on Debian, libhdf5-openmpi-dev). Set HDF5_ROOT to choose it.")
endif()

find_package(Random123 REQUIRED)
find_package(Iconv REQUIRED)
find_package(ZLIB 1.2.9 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(tomlplusplus 3 REQUIRED)
find_package(pugixml 1.11 REQUIRED)
find_package(NetCDF REQUIRED MODULE)
find_package(Gemmi REQUIRED MODULE)
find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
