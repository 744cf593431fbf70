lockstep_add_application(inflation)
# The importance function is tabulated on the host with the kernel's own loops, which need these
# options to vectorise.
set_source_files_properties(passage/importance_function.cpp PROPERTIES
  COMPILE_OPTIONS "-fno-trapping-math;-fno-math-errno")

# NVRTC compiles a typed model together with the kernels' own headers. The library holds their
# text, in the order in which they need each other, and without their lines of includes.
set(kernel_headers coefficients sample_range branchless deviation ensemble_batch truncated_normal
    history platen_step brownian_bridge passage_batch stratified_proposal passage_step passage_runs)
list(TRANSFORM kernel_headers PREPEND inflation/kernels/)
set(headers exec/portable exec/math exec/atomic random/stream random/quick expression/operations
    expression/stored_table inflation/model ${kernel_headers})
list(TRANSFORM headers APPEND .hpp)
list(APPEND headers inflation/kernels/gpu_chunk.cuh)
list(TRANSFORM headers PREPEND ${PROJECT_SOURCE_DIR}/include/lockstep/)
set(literals "")
foreach(header typed/nvrtc_prelude.txt ${headers} surface/surface_step.hpp typed/typed_models.hpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  file(READ ${header} text)
  string(REGEX REPLACE "\n#(include|pragma once)[^\n]*" "" text "${text}")
  string(APPEND literals "R\"header(${text})header\",\n")
endforeach()
file(CONFIGURE OUTPUT kernel_headers.inc CONTENT "@literals@" @ONLY)
target_include_directories(lockstep_inflation PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
