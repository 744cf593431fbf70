# The kernels are templates on a launcher and a gauge group. Each backends/*.in file instantiates
# some of them, and is compiled here for each back end and for each group of group/groups.hpp.
file(STRINGS group/groups.hpp group_list REGEX "^using Groups = ")
string(REGEX REPLACE "^.*<(.*)>.*$" "\\1" group_list "${group_list}")
string(REGEX MATCHALL "[A-Za-z0-9_]+" groups "${group_list}")
file(GLOB instantiations CONFIGURE_DEPENDS backends/*.in)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS group/groups.hpp ${instantiations})

# These groups compile so quickly that further sources would only add the time to parse headers.
set(groups_in_one_source U1 SU2)

lockstep_find_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})

# The AVX2 kernels are inlined and unrolled explicitly, so GCC's -O3 would spend its extra time on the
# scalar fallback alone. The loops over lanes do need the vectoriser of -O3.
function(lockstep_optimise_gauge_kernels source)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    set_property(SOURCE ${source} PROPERTY COMPILE_OPTIONS
      "$<$<CONFIG:Release>:-O2;-ftree-vectorize;-fvect-cost-model=dynamic>")
  endif()
endfunction()
lockstep_optimise_gauge_kernels(quarks/backends/cpu.cpp)
# GCC would copy a spinor of vectors through memory in halves, and then stall on reading them whole.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 12
   AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set_property(SOURCE quarks/backends/cpu.cpp APPEND PROPERTY COMPILE_OPTIONS
    -mmove-max=256 -mstore-max=256 -fno-tree-slp-vectorize --param=sra-max-scalarization-size-Ospeed=4096)
endif()

# Adds a source for each back end, such as cpu_su3_hmc.cpp and cuda_su3_hmc.cu, from the .in files
# that follow the name.
function(lockstep_instantiate_gauge GROUP name)
  set(text "/* NOLINTBEGIN(readability-duplicate-include): the parts share headers. */ ")
  foreach(file IN LISTS ARGN)
    file(READ ${file} part)
    string(APPEND text "${part}")
  endforeach()
  string(APPEND text "// NOLINTEND(readability-duplicate-include)\n")
  string(TOLOWER ${name} name)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/backends)
  set(LAUNCHER exec::OpenMp)
  file(CONFIGURE OUTPUT ${folder}/cpu_${name}.cpp CONTENT "${text}" @ONLY)
  list(APPEND sources ${folder}/cpu_${name}.cpp)
  lockstep_optimise_gauge_kernels(${folder}/cpu_${name}.cpp)
  if(LOCKSTEP_WITH_CUDA)
    set(LAUNCHER exec::Cuda)
    file(CONFIGURE OUTPUT ${folder}/cuda_${name}.cu CONTENT "${text}" @ONLY)
    list(APPEND sources ${folder}/cuda_${name}.cu)
  endif()
  set(sources ${sources} PARENT_SCOPE)
endfunction()

foreach(group IN LISTS groups)
  if(group IN_LIST groups_in_one_source)
    lockstep_instantiate_gauge(${group} ${group} ${instantiations})
  else()
    foreach(file IN LISTS instantiations)
      cmake_path(GET file STEM part)
      lockstep_instantiate_gauge(${group} ${group}_${part} ${file})
    endforeach()
  endif()
endforeach()

lockstep_add_part(lockstep_gauge ${sources})
target_link_libraries(lockstep_gauge PRIVATE pugixml::pugixml ZLIB::ZLIB)
