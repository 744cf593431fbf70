add_executable(lockstep_program lockstep/main.cpp)
lockstep_warnings(lockstep_program)
target_link_libraries(lockstep_program PRIVATE lockstep)
set_target_properties(lockstep_program PROPERTIES
  OUTPUT_NAME lockstep RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

configure_file(plot/lockstep_plot.py ${PROJECT_BINARY_DIR}/lockstep-plot COPYONLY)
