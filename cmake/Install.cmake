# What `cmake --install` and CPack deliver.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Lockstep)
set(data_folder ${CMAKE_INSTALL_DATADIR}/lockstep)

install(TARGETS lockstep_program)
install(PROGRAMS ${PROJECT_BINARY_DIR}/lockstep-plot TYPE BIN)
get_property(parts GLOBAL PROPERTY LOCKSTEP_PARTS)
install(TARGETS ${parts} EXPORT LockstepTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/lockstep TYPE INCLUDE)
install(DIRECTORY examples inputs jobscripts DESTINATION ${data_folder} USE_SOURCE_PERMISSIONS)
install(PROGRAMS scripts/compare-evcouplings scripts/compare-openmm scripts/scaling-model DESTINATION ${data_folder}/scripts)
install(DIRECTORY docs DESTINATION ${data_folder})
install(FILES CHANGELOG.md CITATION.cff CONTRIBUTING.md LICENSE README.md DESTINATION ${data_folder})

# A static library leaves its own libraries to the program that links it. These are the settings by
# which that program's build finds the same ones.
set(LOCKSTEP_HINTS "")
foreach(setting MPI_CXX_COMPILER HDF5_ROOT HDF5_C_COMPILER_EXECUTABLE Random123_INCLUDE_DIR
                ZLIB_INCLUDE_DIR ZLIB_LIBRARY_RELEASE fmt_DIR tomlplusplus_DIR pugixml_DIR HDF5_DIR
                nlohmann_json_DIR NetCDF_LIBRARY NetCDF_INCLUDE_DIR)
  if(${setting})
    string(APPEND LOCKSTEP_HINTS "lockstep_hint(${setting} [==[${${setting}}]==])\n")
  endif()
endforeach()
configure_package_config_file(cmake/LockstepConfig.cmake.in LockstepConfig.cmake
                              INSTALL_DESTINATION ${package_folder} NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(LockstepConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT LockstepTargets NAMESPACE Lockstep:: DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/LockstepConfig.cmake ${PROJECT_BINARY_DIR}/LockstepConfigVersion.cmake
              cmake/FindNetCDF.cmake cmake/FindRandom123.cmake cmake/Kernels.cmake
        DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_NAME lockstep)
  set(CPACK_PACKAGE_VENDOR "The Lockstep developers")
  set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_SOURCE_IGNORE_FILES "/\\.[^/]*/" "^${PROJECT_SOURCE_DIR}/build[^/]*/")
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
  # For lockstep-plot, and for building on the library.
  string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS python3-h5py python3-matplotlib libopenmpi-dev
         libhdf5-openmpi-dev zlib1g-dev librandom123-dev libtomlplusplus-dev libfmt-dev libpugixml-dev
         nlohmann-json3-dev libnetcdf-mpi-dev)
  include(CPack)
endif()
