if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR LOCKSTEP_WITH_CUDA)
  message(FATAL_ERROR "LOCKSTEP_FUZZ needs clang, and LOCKSTEP_CUDA=OFF: use the preset 'fuzz'.")
endif()

set(sanitizers -fsanitize=address,undefined,fuzzer-no-link)
target_compile_options(lockstep_framework PUBLIC -O1 -gline-tables-only ${sanitizers} -fno-sanitize-recover=all)
target_compile_definitions(lockstep_framework PUBLIC _GLIBCXX_ASSERTIONS)
target_link_options(lockstep_framework PUBLIC ${sanitizers})

# The kernels parse nothing, and would take most of the build's time.
get_property(parts GLOBAL PROPERTY LOCKSTEP_PARTS)
foreach(part IN LISTS parts)
  get_target_property(kernels ${part} SOURCES)
  list(FILTER kernels INCLUDE REGEX "${LOCKSTEP_CPU_KERNEL_SOURCE}")
  list(FILTER kernels EXCLUDE REGEX "/src/exec/")
  set_property(SOURCE ${kernels} TARGET_DIRECTORY ${part} APPEND PROPERTY
    COMPILE_OPTIONS -O0 -g0 -fno-sanitize=all)
endforeach()

lockstep_find_sources(targets targets)
add_executable(lockstep_fuzzer fuzzer.cpp parsers.cpp ${targets})
lockstep_warnings(lockstep_fuzzer)
target_include_directories(lockstep_fuzzer PRIVATE ..)
target_compile_definitions(lockstep_fuzzer PRIVATE LOCKSTEP_TEST_INPUTS="${PROJECT_SOURCE_DIR}/inputs")
target_link_libraries(lockstep_fuzzer PRIVATE lockstep lockstep_internals MPI::MPI_CXX)
target_link_options(lockstep_fuzzer PRIVATE -fsanitize=fuzzer)
set_target_properties(lockstep_fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
