find_package(Catch2 REQUIRED)
set(LOCKSTEP_TEST_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
    "Other programs' files and answers; the tests that need them are skipped without")

set(LOCKSTEP_TEST_FOLDERS "" CACHE STRING
    "The folders of tests/ to build into the suite, such as gauge;fuzz. Empty for all")
set(folders ${LOCKSTEP_TEST_FOLDERS})
if(NOT folders)
  set(folders cli comm exec expression fuzz io krylov optimize random reduce stats gauge inflation md potts sparse)
endif()

# The suite is every source in those folders, but for the helper programs' own.
lockstep_find_sources(support support)
lockstep_find_sources(sources ${folders})
list(FILTER sources EXCLUDE REGEX "/(library_calls|fuzzer)\\.cpp$")
file(GLOB library_calls CONFIGURE_DEPENDS */commands/library_calls.cpp)
# A user's own model or semiring is compiled by nvcc where there is one, and otherwise as C++.
foreach(folder inflation sparse)
  if(folder IN_LIST folders)
    file(GLOB_RECURSE own_kernels CONFIGURE_DEPENDS ${folder}/*.cu)
    lockstep_kernel_sources(${own_kernels})
    list(APPEND custom_models ${own_kernels})
  endif()
endforeach()

# The support comes first, since Catch2's runner must precede the tests in the lint's single unit.
add_executable(lockstep_tests ${support} ${sources} ${custom_models})
lockstep_batch_by_folder(lockstep_tests)
set_target_properties(lockstep_tests PROPERTIES UNITY_BUILD ON)
if(NOT LOCKSTEP_LINT_GROUPS)
  # These replace `new` and hold Catch2's runner, so they stay out of batches.
  set_source_files_properties(support/allocations.cpp support/catch_runner.cpp PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON)
endif()
lockstep_warnings(lockstep_tests)
target_include_directories(lockstep_tests PRIVATE .)
target_compile_definitions(lockstep_tests PRIVATE
  LOCKSTEP_CATCH_VERSION=${Catch2_VERSION_MAJOR}
  LOCKSTEP_TEST_FILES="${CMAKE_CURRENT_SOURCE_DIR}/files"
  LOCKSTEP_TEST_INPUTS="${PROJECT_SOURCE_DIR}/inputs")
# The tests' own code runs briefly, and compiles much faster this way.
target_compile_options(lockstep_tests PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O1;-Wno-psabi>")
target_link_libraries(lockstep_tests PRIVATE
  lockstep lockstep_internals Catch2::Catch2 HDF5::HDF5 MPI::MPI_CXX)

add_executable(lockstep_failing_program programs/failing_program.cpp)
lockstep_warnings(lockstep_failing_program)
target_link_libraries(lockstep_failing_program PRIVATE lockstep)

add_executable(lockstep_library_calls
  ${CMAKE_CURRENT_SOURCE_DIR}/programs/library_calls_main.cpp ${library_calls})
lockstep_warnings(lockstep_library_calls)
target_include_directories(lockstep_library_calls PRIVATE .)
target_link_libraries(lockstep_library_calls PRIVATE lockstep)

add_library(lockstep_faulty_hardware MODULE programs/faulty_hardware.cpp)
lockstep_warnings(lockstep_faulty_hardware)
target_link_libraries(lockstep_faulty_hardware PRIVATE MPI::MPI_CXX ${CMAKE_DL_LIBS})

# The linker replaces exec::open_gpu, which it knows by this name.
set(open_gpu _ZN8lockstep4exec8open_gpuEiii)
add_executable(lockstep_mock_gpu programs/mock_gpu.cpp)
lockstep_warnings(lockstep_mock_gpu)
target_compile_definitions(lockstep_mock_gpu PRIVATE LOCKSTEP_OPEN_GPU="${open_gpu}")
target_compile_options(lockstep_mock_gpu PRIVATE -O1)
target_link_options(lockstep_mock_gpu PRIVATE LINKER:--wrap=${open_gpu})
target_link_libraries(lockstep_mock_gpu PRIVATE lockstep lockstep_internals)
set(mocks LOCKSTEP_TEST_MOCK_GPU=$<TARGET_FILE:lockstep_mock_gpu>)
if(LOCKSTEP_WITH_NCCL)
  add_library(lockstep_mock_nccl MODULE programs/mock_nccl.cpp)
  lockstep_warnings(lockstep_mock_nccl)
  set_target_properties(lockstep_mock_nccl PROPERTIES
    OUTPUT_NAME nccl SUFFIX .so.2 LIBRARY_OUTPUT_DIRECTORY mock_nccl)
  target_include_directories(lockstep_mock_nccl SYSTEM PRIVATE
    ${NCCL_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(lockstep_mock_nccl PRIVATE MPI::MPI_CXX)
  list(APPEND mocks LOCKSTEP_TEST_MOCK_NCCL=$<TARGET_FILE_DIR:lockstep_mock_nccl>)
endif()

add_library(lockstep_cluster_storage MODULE programs/cluster_storage.cpp)
lockstep_warnings(lockstep_cluster_storage)
target_compile_features(lockstep_cluster_storage PRIVATE cxx_std_20)
target_link_libraries(lockstep_cluster_storage PRIVATE ${CMAKE_DL_LIBS})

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
  lockstep_test(${platform}.9.sparse COMMAND ${launcher} 9 ${suite} "[sparse-ranks]" ENVIRONMENT ${choice})
  set_tests_properties(${platform}.9.sparse PROPERTIES PROCESSORS 9)
  foreach(ranks 1 3)
    lockstep_test(${platform}.${ranks}.data COMMAND ${launcher} ${ranks} ${suite} "[data]"
                  ENVIRONMENT ${choice})
    set_tests_properties(${platform}.${ranks}.data PROPERTIES PROCESSORS ${ranks})
  endforeach()
endforeach()
foreach(backend cpu cuda)
  lockstep_test(${backend}.long COMMAND ${suite} "[long]" ENVIRONMENT LOCKSTEP_TEST_BACKEND=${backend})
endforeach()
lockstep_test(cuda.potts-backends COMMAND ${suite} "[potts-backends]"
              ENVIRONMENT LOCKSTEP_TEST_BACKEND=cuda)
lockstep_test(cuda.large-field COMMAND ${suite} "[large-field]" ENVIRONMENT LOCKSTEP_TEST_BACKEND=cuda)
set_tests_properties(cuda.large-field PROPERTIES RUN_SERIAL ON)
lockstep_test(cuda.published COMMAND ${suite} "[published]" ENVIRONMENT LOCKSTEP_TEST_BACKEND=cuda)

list(JOIN launcher " " launcher_line)
set(program
  LOCKSTEP_TEST_PROGRAM=$<TARGET_FILE:lockstep_program>
  LOCKSTEP_TEST_FAILING_PROGRAM=$<TARGET_FILE:lockstep_failing_program>
  LOCKSTEP_TEST_LIBRARY_CALLS=$<TARGET_FILE:lockstep_library_calls>
  LOCKSTEP_TEST_FAULTY_HARDWARE=$<TARGET_FILE:lockstep_faulty_hardware>
  LOCKSTEP_TEST_CLUSTER_STORAGE=$<TARGET_FILE:lockstep_cluster_storage>
  "LOCKSTEP_TEST_LAUNCHER=${launcher_line}")
# After a job that fails, mpirun would wait a second before it kills ranks that have already ended.
lockstep_test(cli COMMAND ${suite} "[cli]" ENVIRONMENT ${program} OMPI_MCA_odls_base_sigkill_timeout=0)
lockstep_test(faults COMMAND ${suite} "[faults]" ENVIRONMENT ${program})
lockstep_test(network COMMAND ${suite} "[network]" ENVIRONMENT ${program} ${mocks})
lockstep_test(replicas COMMAND ${suite} "[replica-commands]" ENVIRONMENT ${program})
lockstep_test(cuda.handover COMMAND ${suite} "[handover]" ENVIRONMENT ${program})
foreach(list coverage gauge inflation md potts sparse tools)
  lockstep_test(digests.${list} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/digests/run ${list}
                ENVIRONMENT ${program})
endforeach()
# Scalar code must give the bits that vector lanes do.
foreach(list gauge md potts)
  lockstep_test(digests.${list}.scalar COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/digests/run ${list}
                ENVIRONMENT ${program} LOCKSTEP_NO_AVX2=1)
endforeach()
lockstep_test(jobscripts COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/jobscripts/run)
lockstep_test(jobscripts.program COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/jobscripts/run program
              ENVIRONMENT ${program})
lockstep_test(hosts COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/hosts/run ENVIRONMENT ${program})
lockstep_test(hosts.model COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/hosts/run model ENVIRONMENT ${program})
set_tests_properties(hosts hosts.model PROPERTIES PROCESSORS 4)
set(python ${program} PYTHONPATH=${PROJECT_BINARY_DIR}/python)
if(LOCKSTEP_WITH_PYTHON)
  list(APPEND python LOCKSTEP_TEST_PYTHON=${Python_EXECUTABLE})
endif()
set(pytest ${CMAKE_CURRENT_SOURCE_DIR}/python/run)
lockstep_test(python COMMAND ${pytest} . --ignore=package ENVIRONMENT ${python})
lockstep_test(python.package COMMAND ${pytest} package ENVIRONMENT ${python})
lockstep_test(python.pip COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/pip ENVIRONMENT ${python})
set_tests_properties(python.package python.pip PROPERTIES PROCESSORS 2 TIMEOUT 1800)
lockstep_test(ieee COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -Ofast -fsyntax-only -x c++
              ${PROJECT_SOURCE_DIR}/include/lockstep/exec/portable.hpp)
set_tests_properties(ieee PROPERTIES PASS_REGULAR_EXPRESSION "error.*break Lockstep's exact sums")
lockstep_test(architectures COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/mock_toolkit
              -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/architectures.cmake)
if(LOCKSTEP_INSTALL)
  lockstep_test(package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/run ${PROJECT_BINARY_DIR}
    ${CMAKE_COMMAND} ${CMAKE_CPACK_COMMAND}
    ENVIRONMENT ${program} "CXX=${CMAKE_CXX_COMPILER}" "CXXFLAGS=${CMAKE_CXX_FLAGS}")
endif()
