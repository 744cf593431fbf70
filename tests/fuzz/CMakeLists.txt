if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR LOCKSTEP_WITH_CUDA)
  message(FATAL_ERROR "LOCKSTEP_FUZZ needs clang, and LOCKSTEP_CUDA=OFF: use the preset 'fuzz'.")
endif()

set(sanitizers -fsanitize=address,undefined,fuzzer-no-link)
target_compile_options(lockstep PUBLIC -O1 -gline-tables-only ${sanitizers} -fno-sanitize-recover=all)
target_compile_definitions(lockstep PUBLIC _GLIBCXX_ASSERTIONS)
target_link_options(lockstep PUBLIC ${sanitizers})

# The kernels parse nothing, and would take most of the build's time.
set(kernels gauge/cpu.cpp inflation/cpu.cpp md/cpu.cpp potts/cpu.cpp sparse/cpu.cpp sparse/semirings.cpp)
list(TRANSFORM kernels PREPEND ${PROJECT_SOURCE_DIR}/src/)
set_property(SOURCE ${kernels} TARGET_DIRECTORY lockstep APPEND PROPERTY
  COMPILE_OPTIONS -O0 -g0 -fno-sanitize=all)

add_executable(lockstep_fuzzer fuzzer.cpp parsers.cpp seeds.cpp)
lockstep_warnings(lockstep_fuzzer)
target_include_directories(lockstep_fuzzer PRIVATE .. ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(lockstep_fuzzer PRIVATE LOCKSTEP_TEST_INPUTS="${PROJECT_SOURCE_DIR}/inputs")
target_link_libraries(lockstep_fuzzer PRIVATE lockstep fmt::fmt MPI::MPI_CXX ZLIB::ZLIB)
target_link_options(lockstep_fuzzer PRIVATE -fsanitize=fuzzer)
set_target_properties(lockstep_fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
