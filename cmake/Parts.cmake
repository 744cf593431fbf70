# The library is a framework, five applications and the tools, each a static library of its own.

# What Lockstep's own code and its tests see, beyond the public headers.
add_library(lockstep_internals INTERFACE)
target_include_directories(lockstep_internals INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(lockstep_internals INTERFACE fmt::fmt ZLIB::ZLIB)
target_compile_definitions(lockstep_internals INTERFACE
  LOCKSTEP_WITH_NCCL=${LOCKSTEP_WITH_NCCL}
  $<$<BOOL:${LOCKSTEP_WITH_CUDA}>:LOCKSTEP_SEPARATE_CUDA_KERNELS>)

# Sources with "cpu" as a word of their name instantiate the CPU's kernels.
set(LOCKSTEP_CPU_KERNEL_SOURCE "[/_]cpu(_[a-z0-9_]+)?\\.cpp$")

# These folders hold options, reports and bookkeeping, and no loop whose speed matters.
set(LOCKSTEP_COLD_FOLDER "/(commands|expression|parameters|reporting|long_run|replicas|list|faults|nccl|tools|bench|check|sea|correlators|steps)$")

# Sets `variable` to the sources under the folders: CUDA's only if that back end is built.
function(lockstep_find_sources variable)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  if(LOCKSTEP_WITH_CUDA)
    list(TRANSFORM ARGN APPEND /*.cu OUTPUT_VARIABLE cuda_patterns)
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns} ${cuda_patterns})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# With CMAKE_UNITY_BUILD, each folder's host code is one translation unit, because most of its
# compile time goes into headers. Kernels, whose time is their own, stay apart.
function(lockstep_batch_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  list(FILTER sources EXCLUDE REGEX "${LOCKSTEP_CPU_KERNEL_SOURCE}")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    if(folder MATCHES "${LOCKSTEP_COLD_FOLDER}")
      # -O1 takes a third less time. On the source itself, the option would keep it out of the unit.
      set_source_files_properties(
        ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_${group}_cxx.cxx
        PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
    endif()
  endforeach()
endfunction()

# Adds a position-independent library. The target lockstep_NAME is exported as Lockstep::NAME.
function(lockstep_add_part target)
  string(REPLACE lockstep_ "" name ${target})
  add_library(${target} STATIC ${ARGN})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  set_property(GLOBAL APPEND PROPERTY LOCKSTEP_PARTS ${target})
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:lockstep_internals> fmt::fmt)
  if(NOT name STREQUAL "framework")
    target_link_libraries(${target} PUBLIC lockstep_framework)
  endif()
  # Position-independent code could otherwise inline none of its own external functions.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
  # GCC is quicker if it collects no garbage until it holds 1 GB.
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=1048576>)
  lockstep_warnings(${target})
  lockstep_batch_by_folder(${target})

  # The first two options change no value, and let loops with comparisons and roots vectorise. The
  # third silences GCC's note that it passed vectors in another way before version 4.6.
  list(FILTER ARGN INCLUDE REGEX "${LOCKSTEP_CPU_KERNEL_SOURCE}")
  set_property(SOURCE ${ARGN} APPEND PROPERTY
    COMPILE_OPTIONS -fno-trapping-math -fno-math-errno -Wno-psabi)
endfunction()

# Adds a part that is made of all the sources under the current folder.
function(lockstep_add_application name)
  lockstep_find_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
  lockstep_add_part(lockstep_${name} ${sources})
endfunction()
