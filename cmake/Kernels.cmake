option(LOCKSTEP_CPU_KERNELS "Compile this project's own kernels for the CPU alone, without nvcc" OFF)

# lockstep_kernel_sources(FILE...) has nvcc compile sources that hold kernels if Lockstep has the
# CUDA back end, and the C++ compiler otherwise. Call it before adding their target. Unless
# CMAKE_CUDA_ARCHITECTURES is set, they are compiled for the library's GPUs.
macro(lockstep_kernel_sources)
  get_target_property(lockstep_nvcc Lockstep::lockstep LOCKSTEP_CUDA_COMPILER)
  if(lockstep_nvcc AND NOT LOCKSTEP_CPU_KERNELS)
    if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX} AND EXISTS "${lockstep_nvcc}")
      set(CMAKE_CUDA_COMPILER "${lockstep_nvcc}" CACHE FILEPATH "As for Lockstep")
    endif()
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
      get_target_property(CMAKE_CUDA_ARCHITECTURES Lockstep::lockstep LOCKSTEP_CUDA_ARCHITECTURES)
    endif()
    enable_language(CUDA)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
  else()
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
  endif()
endmacro()
