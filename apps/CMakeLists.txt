add_executable(lockstep_program lockstep/main.cpp)
lockstep_warnings(lockstep_program)
target_link_libraries(lockstep_program PRIVATE lockstep)
set_target_properties(lockstep_program PROPERTIES
  OUTPUT_NAME lockstep RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  # The program finds the MPI and HDF5 that it was built with, even where no module is loaded.
  INSTALL_RPATH_USE_LINK_PATH ON)
