lockstep_find_sources(sources comm exec expression fft io krylov optimize reduce stats)
if(NOT LOCKSTEP_WITH_CUDA)
  list(FILTER sources EXCLUDE REGEX "/cuda_device\\.cpp$")
endif()
lockstep_add_part(lockstep_framework ${sources}
  ${CMAKE_CURRENT_SOURCE_DIR}/error.cpp ${CMAKE_CURRENT_SOURCE_DIR}/version.cpp)

target_compile_features(lockstep_framework PUBLIC cxx_std_20)
target_include_directories(lockstep_framework PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(lockstep_framework
  PUBLIC Random123::Random123 nlohmann_json::nlohmann_json
  PRIVATE MPI::MPI_CXX OpenMP::OpenMP_CXX HDF5::HDF5 Iconv::Iconv ZLIB::ZLIB
          tomlplusplus::tomlplusplus $<BUILD_INTERFACE:CLI11::CLI11> $<BUILD_INTERFACE:Gemmi::Gemmi>)
target_compile_definitions(lockstep_framework PUBLIC LOCKSTEP_WITH_CUDA=${LOCKSTEP_WITH_CUDA})

# The source says why it needs an older standard.
set_source_files_properties(io/text/cif_table.cpp PROPERTIES
  COMPILE_FLAGS -std=c++17 COMPILE_OPTIONS $<$<CONFIG:Release>:-O1> SKIP_UNITY_BUILD_INCLUSION ON)

# The promise of equal bits rests on these: every fused multiply-add is one that the code wrote.
target_compile_options(lockstep_framework PUBLIC
  $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;-Xcompiler=-ffp-contract=off;--expt-relaxed-constexpr>")

set(architectures "")
if(LOCKSTEP_WITH_CUDA)
  # Users' own kernels need C++20 too. Debian 12's CMake can't ask for that as a feature.
  target_compile_options(lockstep_framework INTERFACE
    "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<NOT:$<BOOL:$<TARGET_PROPERTY:CUDA_STANDARD>>>>:-std=c++20>")
  # With the static runtime, the program also starts on a machine that has no CUDA.
  target_link_libraries(lockstep_framework PUBLIC CUDA::cudart_static PRIVATE ${CMAKE_DL_LIBS})
  # Where NVRTC is looked for, if the loader's own path lacks it.
  target_compile_definitions(lockstep_framework PRIVATE
    LOCKSTEP_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
endif()
if(LOCKSTEP_WITH_NCCL)
  target_include_directories(lockstep_framework SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
  target_compile_definitions(lockstep_framework PRIVATE LOCKSTEP_NCCL_LIBRARY="${NCCL_LIBRARY}")
endif()

set_property(SOURCE version.cpp PROPERTY COMPILE_DEFINITIONS
  LOCKSTEP_VERSION="${PROJECT_VERSION}"
  LOCKSTEP_BUILD_TYPE="$<CONFIG>"
  LOCKSTEP_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
  LOCKSTEP_CUDA_VERSION="${CUDAToolkit_VERSION}"
  LOCKSTEP_CUDA_ARCHITECTURES="${architectures}"
  LOCKSTEP_NCCL_VERSION="${NCCL_VERSION}"
  LOCKSTEP_HDF5_VERSION="${HDF5_VERSION}")

set(applications gauge inflation md potts sparse)
foreach(application IN LISTS applications)
  add_subdirectory(${application})
endforeach()
list(TRANSFORM applications PREPEND lockstep_)
add_subdirectory(tools)

# What users link: the table of commands, and through it every part.
lockstep_add_part(lockstep ${CMAKE_CURRENT_SOURCE_DIR}/commands.cpp)
target_link_libraries(lockstep PUBLIC ${applications} lockstep_tools)
add_library(Lockstep::lockstep ALIAS lockstep)
if(LOCKSTEP_WITH_CUDA)
  # For lockstep_kernel_sources.
  set_target_properties(lockstep PROPERTIES
    LOCKSTEP_CUDA_COMPILER "${CMAKE_CUDA_COMPILER}"
    LOCKSTEP_CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}"
    EXPORT_PROPERTIES "LOCKSTEP_CUDA_COMPILER;LOCKSTEP_CUDA_ARCHITECTURES")
endif()
