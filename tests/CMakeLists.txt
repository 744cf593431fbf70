find_package(Catch2 REQUIRED)
set(LOCKSTEP_TEST_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
    "Other programs' files and answers; the tests that need them are skipped without")

add_executable(lockstep_tests
  support/allocations.cpp
  support/catch_runner.cpp
  support/harness.cpp
  cli/cluster_test.cpp
  cli/faults_test.cpp
  cli/gauge_test.cpp
  cli/inflation_test.cpp
  cli/limits_test.cpp
  cli/md_test.cpp
  cli/potts_test.cpp
  cli/program_test.cpp
  cli/sparse_test.cpp
  comm/communicator_test.cpp
  comm/decomposition_test.cpp
  comm/halo_test.cpp
  exec/exec_test.cpp
  fuzz/parsers.cpp
  fuzz/replay_test.cpp
  fuzz/seeds.cpp
  gauge/averages_test.cpp
  gauge/bundle_test.cpp
  gauge/data_test.cpp
  gauge/dynamics_test.cpp
  gauge/equilibrium_test.cpp
  gauge/flow_test.cpp
  gauge/formats_test.cpp
  gauge/heatbath_test.cpp
  gauge/hmc_test.cpp
  gauge/loops_test.cpp
  gauge/measurements_test.cpp
  gauge/nersc_test.cpp
  gauge/reference.cpp
  gauge/released_test.cpp
  gauge/run_test.cpp
  gauge/start_test.cpp
  inflation/custom.cu
  inflation/defaults_test.cpp
  inflation/ensemble_test.cpp
  inflation/guided_test.cpp
  inflation/passage_test.cpp
  inflation/potential_test.cpp
  inflation/reference.cpp
  inflation/resume_test.cpp
  inflation/stored_test.cpp
  io/long_run_test.cpp
  io/parameters_test.cpp
  io/run_file_test.cpp
  md/data_test.cpp
  md/files_test.cpp
  md/forces_test.cpp
  md/legs_test.cpp
  md/motion_test.cpp
  md/order_test.cpp
  md/reference.cpp
  md/run_test.cpp
  md/stored_test.cpp
  md/writers.cpp
  optimize/minimizer_test.cpp
  optimize/problems.cpp
  optimize/problems_test.cpp
  potts/alignment_test.cpp
  potts/data_test.cpp
  potts/fit_test.cpp
  potts/job_test.cpp
  potts/model_test.cpp
  potts/objective_test.cpp
  potts/reference.cpp
  potts/stored_test.cpp
  potts/table_test.cpp
  random/stream_test.cpp
  reduce/accumulator_test.cpp
  reduce/reduce_test.cpp
  reduce/wide_sum_test.cpp
  sparse/data_test.cpp
  sparse/files_test.cpp
  sparse/graph_test.cpp
  sparse/kernel_test.cpp
  sparse/matrix_test.cpp
  sparse/product_test.cpp
  sparse/reference.cpp
  sparse/tables_test.cpp
  sparse/tasks_test.cpp
  stats/estimate_test.cpp)
if(LOCKSTEP_WITH_CUDA)
  target_sources(lockstep_tests PRIVATE sparse/custom.cu support/kernels.cu)
endif()
lockstep_kernel_sources(inflation/custom.cu)
# These replace `new` and hold Catch2's runner, so they stay out of batches.
set_source_files_properties(support/allocations.cpp support/catch_runner.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION "${CMAKE_UNITY_BUILD}")
lockstep_warnings(lockstep_tests)
target_include_directories(lockstep_tests PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(lockstep_tests PRIVATE
  LOCKSTEP_CATCH_VERSION=${Catch2_VERSION_MAJOR}
  LOCKSTEP_TEST_FILES="${CMAKE_CURRENT_SOURCE_DIR}/files"
  LOCKSTEP_TEST_INPUTS="${PROJECT_SOURCE_DIR}/inputs")
# The tests' own code runs briefly, and compiles much faster this way.
target_compile_options(lockstep_tests PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O1;-Wno-psabi>")
target_link_libraries(lockstep_tests PRIVATE lockstep Catch2::Catch2 fmt::fmt HDF5::HDF5
                      MPI::MPI_CXX nlohmann_json::nlohmann_json ZLIB::ZLIB)

add_executable(lockstep_failing_program comm/failing_program.cpp)
lockstep_warnings(lockstep_failing_program)
target_link_libraries(lockstep_failing_program PRIVATE lockstep)

add_executable(lockstep_library_calls
  cli/library_calls/gauge.cpp
  cli/library_calls/inflation.cpp
  cli/library_calls/main.cpp
  cli/library_calls/md.cpp
  cli/library_calls/potts.cpp
  cli/library_calls/sparse.cpp)
lockstep_warnings(lockstep_library_calls)
target_include_directories(lockstep_library_calls PRIVATE .)
target_link_libraries(lockstep_library_calls PRIVATE lockstep)

add_library(lockstep_faulty_hardware MODULE cli/faulty_hardware.cpp)
lockstep_warnings(lockstep_faulty_hardware)
target_link_libraries(lockstep_faulty_hardware PRIVATE MPI::MPI_CXX ${CMAKE_DL_LIBS})

# Open MPI 4 and 5: any user, more ranks than cores, and a quick start on one node.
set(one_node
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1
  OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1 OMP_WAIT_POLICY=passive)
set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_PREFLAGS} ${MPIEXEC_NUMPROC_FLAG})

function(lockstep_test name)
  cmake_parse_arguments(test "" "" "COMMAND;ENVIRONMENT" ${ARGN})
  add_test(NAME ${name} COMMAND ${test_COMMAND})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
    ENVIRONMENT "${one_node};LOCKSTEP_TEST_DATA=${LOCKSTEP_TEST_DATA};${test_ENVIRONMENT}"
    ENVIRONMENT_MODIFICATION OMP_NUM_THREADS=unset:)
endfunction()

set(suite $<TARGET_FILE:lockstep_tests>)
foreach(platform cpu.mpi cuda.mpi cuda.nccl)
  string(REPLACE "." ";LOCKSTEP_TEST_TRANSPORT=" choice "LOCKSTEP_TEST_BACKEND=${platform}")
  foreach(ranks 1 2 3 4)
    lockstep_test(${platform}.${ranks} COMMAND ${launcher} ${ranks} ${suite} ENVIRONMENT ${choice})
    # Ranks that wait for each other crawl beside another test.
    set_tests_properties(${platform}.${ranks} PROPERTIES PROCESSORS ${ranks})
  endforeach()
  foreach(ranks 1 3)
    lockstep_test(${platform}.${ranks}.data COMMAND ${launcher} ${ranks} ${suite} "[data]"
                  ENVIRONMENT ${choice})
    set_tests_properties(${platform}.${ranks}.data PROPERTIES PROCESSORS ${ranks})
  endforeach()
endforeach()
foreach(backend cpu cuda)
  lockstep_test(${backend}.long COMMAND ${suite} "[long]" ENVIRONMENT LOCKSTEP_TEST_BACKEND=${backend})
endforeach()
lockstep_test(cuda.published COMMAND ${suite} "[published]" ENVIRONMENT LOCKSTEP_TEST_BACKEND=cuda)

list(JOIN launcher " " launcher_line)
set(program
  LOCKSTEP_TEST_PROGRAM=$<TARGET_FILE:lockstep_program>
  LOCKSTEP_TEST_FAILING_PROGRAM=$<TARGET_FILE:lockstep_failing_program>
  LOCKSTEP_TEST_LIBRARY_CALLS=$<TARGET_FILE:lockstep_library_calls>
  LOCKSTEP_TEST_FAULTY_HARDWARE=$<TARGET_FILE:lockstep_faulty_hardware>
  "LOCKSTEP_TEST_LAUNCHER=${launcher_line}")
lockstep_test(cli COMMAND ${suite} "[cli]" ENVIRONMENT ${program})
lockstep_test(faults COMMAND ${suite} "[faults]" ENVIRONMENT ${program})
lockstep_test(cuda.handover COMMAND ${suite} "[handover]" ENVIRONMENT ${program})
foreach(list coverage gauge inflation md potts sparse tools)
  lockstep_test(digests.${list} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/digests/run ${list}
                ENVIRONMENT ${program})
endforeach()
lockstep_test(jobscripts COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/jobscripts/run)
lockstep_test(jobscripts.program COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/jobscripts/run program
              ENVIRONMENT ${program})
lockstep_test(python COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python/run ENVIRONMENT ${program})
lockstep_test(ieee COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -Ofast -fsyntax-only -x c++
              ${PROJECT_SOURCE_DIR}/include/lockstep/exec/portable.hpp)
set_tests_properties(ieee PROPERTIES PASS_REGULAR_EXPRESSION "error.*break Lockstep's exact sums")
if(LOCKSTEP_INSTALL)
  lockstep_test(package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/run ${PROJECT_BINARY_DIR}
    ${CMAKE_COMMAND} ${CMAKE_CPACK_COMMAND}
    ENVIRONMENT ${program} "CXX=${CMAKE_CXX_COMPILER}" "CXXFLAGS=${CMAKE_CXX_FLAGS}")
endif()
