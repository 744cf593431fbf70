add_library(lockstep_plain OBJECT
  bench/plain/gauge.cpp
  bench/plain/inflation.cpp
  bench/plain/md.cpp
  bench/plain/potts.cpp
  bench/plain/sparse.cpp)
lockstep_warnings(lockstep_plain)
target_link_libraries(lockstep_plain PRIVATE lockstep)
target_compile_options(lockstep_plain PRIVATE -fno-math-errno -fno-tree-vectorize -fno-tree-slp-vectorize)

add_executable(lockstep_program
  bench/bench.cpp
  bench/gauge.cpp
  bench/inflation.cpp
  bench/md.cpp
  bench/potts.cpp
  bench/sparse.cpp
  bench/steps.cpp
  check/applications.cpp
  check/check.cpp
  check/links.cpp
  gauge_common.cpp
  gauge_convert.cpp
  gauge_ensemble.cpp
  gauge_measure.cpp
  gauge_run.cpp
  inflation_common.cpp
  inflation_passage.cpp
  inflation_run.cpp
  info.cpp
  main.cpp
  md_common.cpp
  md_energy.cpp
  md_minimize.cpp
  md_run.cpp
  places.cpp
  potts_fit.cpp
  potts_generate.cpp
  report.cpp
  sparse_common.cpp
  sparse_generate.cpp
  sparse_graphs.cpp
  sparse_multiply.cpp
  water_cube.cpp)
if(LOCKSTEP_WITH_CUDA)
  target_sources(lockstep_program PRIVATE bench/ceilings.cu)
endif()
lockstep_warnings(lockstep_program)
target_include_directories(lockstep_program PRIVATE .)
# The benchmark counts traffic with a meter that is no part of the interface.
target_include_directories(lockstep_program PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(lockstep_program PRIVATE
  lockstep lockstep_plain fmt::fmt nlohmann_json::nlohmann_json)
set_target_properties(lockstep_program PROPERTIES
  OUTPUT_NAME lockstep RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

configure_file(plot/lockstep_plot.py ${PROJECT_BINARY_DIR}/lockstep-plot COPYONLY)
