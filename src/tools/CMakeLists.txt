lockstep_add_application(tools)
target_link_libraries(lockstep_tools PRIVATE ${applications})

# The benchmark's baselines are scalar code.
file(GLOB baselines CONFIGURE_DEPENDS bench/plain/*.cpp)
set_source_files_properties(${baselines} PROPERTIES
  COMPILE_OPTIONS "-fno-math-errno;-fno-tree-vectorize;-fno-tree-slp-vectorize")

# The benchmark reads cuSPARSE's header, and loads the library at run time.
target_link_libraries(lockstep_tools PRIVATE ${CMAKE_DL_LIBS})
if(LOCKSTEP_WITH_CUDA)
  target_include_directories(lockstep_tools SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
