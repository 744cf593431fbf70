# The kernels are templates on a launcher and a gauge group. Each backends/*.in file instantiates
# some of them, and is compiled here for each back end and for each group of group/groups.hpp.
file(GLOB instantiations CONFIGURE_DEPENDS backends/*.in)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${instantiations})

set(usual_large_groups 4 5 6 8)
set(LOCKSTEP_SU_N "${usual_large_groups}" CACHE STRING "The N of the gauge groups beyond SU(3), from 4 to 8")
string(REPLACE "," ";" large_groups "${LOCKSTEP_SU_N}")
list(REMOVE_DUPLICATES large_groups)
list(SORT large_groups)
if(NOT large_groups MATCHES "^([4-8](;[4-8])*)?$")
  message(FATAL_ERROR "LOCKSTEP_SU_N is '${LOCKSTEP_SU_N}'; expected numbers from 4 to 8, such as 4,8, or nothing")
endif()

lockstep_find_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})

# The AVX2 kernels are inlined and unrolled explicitly, so GCC's -O3 would spend its extra time on the
# scalar fallback alone. The loops over lanes do need the vectoriser of -O3.
# A group beyond SU(3) spends its time in a few small functions, for which -O1 is enough. The
# option beside it makes GCC clear the vector registers' upper halves when it leaves AVX2 code.
function(lockstep_optimise_gauge_kernels source)
  set(level -O2)
  if(source MATCHES "cpu_su[4-8]")
    set(level -O1 -fexpensive-optimizations)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    set_property(SOURCE ${source} PROPERTY COMPILE_OPTIONS
      "$<$<CONFIG:Release>:${level};-ftree-vectorize;-fvect-cost-model=dynamic>")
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
# that follow the list of groups.
function(lockstep_instantiate_gauge name groups)
  set(text "/* NOLINTBEGIN(readability-duplicate-include): the parts share headers. */ ")
  foreach(group IN LISTS groups)
    if(group MATCHES "^[0-9]$")
      set(DOUBLE "SUN<double, ${group}>")
    else()
      set(DOUBLE "${group}<double>")
    endif()
    string(REPLACE double float SINGLE "${DOUBLE}")
    foreach(file IN LISTS ARGN)
      file(READ ${file} part)
      string(REPLACE @DOUBLE@ "${DOUBLE}" part "${part}")
      string(REPLACE @SINGLE@ "${SINGLE}" part "${part}")
      string(APPEND text "${part}")
    endforeach()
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

# SU(3) has the most kernels, and a source for each part. The other groups compile so quickly that
# further sources would only add the time to parse headers.
foreach(file IN LISTS instantiations)
  cmake_path(GET file STEM part)
  lockstep_instantiate_gauge(su3_${part} SU3 ${file})
endforeach()
lockstep_instantiate_gauge(u1 U1 ${instantiations})
lockstep_instantiate_gauge(su2 SU2 ${instantiations})
foreach(n IN LISTS large_groups)
  lockstep_instantiate_gauge(su${n} ${n} ${instantiations})
endforeach()

lockstep_add_part(lockstep_gauge ${sources})
target_link_libraries(lockstep_gauge PRIVATE pugixml::pugixml ZLIB::ZLIB)
if(NOT large_groups STREQUAL usual_large_groups)
  string(REPLACE ";" "," large_groups "${large_groups}")
  target_compile_definitions(lockstep_gauge PUBLIC $<BUILD_INTERFACE:LOCKSTEP_SU_N=${large_groups}>)
endif()
