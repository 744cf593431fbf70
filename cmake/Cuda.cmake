# Sets LOCKSTEP_WITH_CUDA and LOCKSTEP_WITH_NCCL to 1 or 0.
set(LOCKSTEP_WITH_CUDA 0)
set(LOCKSTEP_WITH_NCCL 0)

# scripts/demo sets this variable on a machine without a GPU. It isn't cached, so that the next
# configuration brings CUDA back.
if(LOCKSTEP_CUDA STREQUAL "AUTO" AND DEFINED ENV{LOCKSTEP_SKIP_CUDA})
  set(LOCKSTEP_CUDA OFF)
endif()

if(LOCKSTEP_CUDA)
  if(NOT DEFINED ENV{CUDACXX})
    find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
                 PATH_SUFFIXES bin)
  endif()
  if(CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX} OR NOT LOCKSTEP_CUDA STREQUAL "AUTO")
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
      if(CMAKE_CUDA_COMPILER)
        set(nvcc ${CMAKE_CUDA_COMPILER})
      else()
        get_filename_component(nvcc "$ENV{CUDACXX}" PROGRAM PROGRAM_ARGS nvcc_flags)
      endif()
      include(${CMAKE_CURRENT_LIST_DIR}/GpuArchitectures.cmake)
      lockstep_default_architectures(default_architectures "${nvcc}")
      set(CMAKE_CUDA_ARCHITECTURES "${default_architectures}" CACHE STRING "GPU architectures")
    endif()
    enable_language(CUDA)
    # With 3.25 here, Debian 12's CMake fails on a toolkit without nvToolsExt, such as CUDA 13.
    set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
    find_package(CUDAToolkit 12 REQUIRED)
    set(CMAKE_MINIMUM_REQUIRED_VERSION 3.25)
    if(CMAKE_VERSION VERSION_LESS 3.25.2) # Debian 12's CMake doesn't know nvcc's flag.
      set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
      set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    endif()
    set(CMAKE_CUDA_STANDARD 20)
    set(CMAKE_CUDA_STANDARD_REQUIRED ON)
    set(LOCKSTEP_WITH_CUDA 1)
  endif()
endif()

if(LOCKSTEP_WITH_CUDA AND LOCKSTEP_NCCL)
  list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
  if(LOCKSTEP_NCCL STREQUAL "AUTO")
    find_package(NCCL 2.17)
  else()
    find_package(NCCL 2.17 REQUIRED)
  endif()
  if(NCCL_FOUND)
    set(LOCKSTEP_WITH_NCCL 1)
  endif()
endif()

message(STATUS "Lockstep: CUDA ${LOCKSTEP_WITH_CUDA}, NCCL ${LOCKSTEP_WITH_NCCL}")
