file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     lockstep/*.py lockstep/*.pyi lockstep/py.typed)

# Without pip, lockstep-plot is one file: the package's Python code as a zip archive, which Python
# runs as it is. Drawing needs no extension, so any interpreter will do.
set(plot ${PROJECT_BINARY_DIR}/lockstep-plot)
add_custom_command(OUTPUT ${plot}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${plot} "-DMODULES=${modules}"
          -P ${PROJECT_SOURCE_DIR}/cmake/ZipApplication.cmake
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${modules} __main__.py ${PROJECT_SOURCE_DIR}/cmake/ZipApplication.cmake VERBATIM)
add_custom_target(lockstep_plot ALL DEPENDS ${plot})
add_dependencies(lockstep_program lockstep_plot)

if(NOT LOCKSTEP_WITH_PYTHON)
  return()
endif()

# The whole package is put together in the build folder, so PYTHONPATH=build/python finds it.
set(package ${CMAKE_CURRENT_BINARY_DIR}/lockstep)
lockstep_find_sources(sources src)
nanobind_add_module(lockstep_extension NB_STATIC NB_SUPPRESS_WARNINGS NB_DOMAIN lockstep ${sources})
lockstep_warnings(lockstep_extension)
lockstep_batch_by_folder(lockstep_extension)
target_link_libraries(lockstep_extension PRIVATE lockstep lockstep_internals)
# The CUDA runtime and the other static libraries must not meet another extension's copies.
target_link_options(lockstep_extension PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(lockstep_extension PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH_USE_LINK_PATH ON)

set(stamp ${CMAKE_CURRENT_BINARY_DIR}/package.stamp)
add_custom_command(OUTPUT ${stamp}
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/lockstep ${package}
  COMMAND ${Python_EXECUTABLE} -B -m lockstep._stubs
  COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
  DEPENDS lockstep_extension ${modules}
  COMMENT "Writing the Python package's type stubs")
add_custom_target(lockstep_python ALL DEPENDS ${stamp})

if(SKBUILD)
  set(site .)
  install(TARGETS lockstep_program DESTINATION ${SKBUILD_SCRIPTS_DIR})
elseif(LOCKSTEP_INSTALL)
  set(LOCKSTEP_PYTHON_INSTALL_DIR "" CACHE STRING
      "Where the Python package is installed; by default lib/pythonX.Y/site-packages")
  set(site ${LOCKSTEP_PYTHON_INSTALL_DIR})
  if(NOT site)
    set(site lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages)
  endif()
else()
  return()
endif()
install(TARGETS lockstep_extension DESTINATION ${site}/lockstep)
install(DIRECTORY ${package} DESTINATION ${site} PATTERN *.so EXCLUDE PATTERN __pycache__ EXCLUDE)
