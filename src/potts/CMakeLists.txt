lockstep_add_application(potts)

# The H100's fastest products need its own variant of the architecture. The driver prefers it.
if(CMAKE_CUDA_ARCHITECTURES MATCHES "(^|;)(90(-real)?|all|all-major)(;|$)" OR
   (CMAKE_CUDA_ARCHITECTURES STREQUAL "native" AND CMAKE_CUDA_ARCHITECTURES_NATIVE MATCHES "^90"))
  set_source_files_properties(gemm/gpu_products.cu PROPERTIES
    COMPILE_OPTIONS -gencode=arch=compute_90a,code=sm_90a)
endif()
