# Sets LOCKSTEP_WITH_PYTHON to whether the Python package is built, and finds nanobind for it.
set(LOCKSTEP_WITH_PYTHON 0)
if(LOCKSTEP_PYTHON)
  find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
  if(Python_FOUND)
    execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                    OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    find_package(nanobind CONFIG QUIET HINTS ${nanobind_folder})
  endif()
  if(nanobind_FOUND AND nanobind_VERSION VERSION_GREATER_EQUAL 2.10)
    set(LOCKSTEP_WITH_PYTHON 1)
  elseif(NOT LOCKSTEP_PYTHON STREQUAL "AUTO")
    message(FATAL_ERROR "The Python package needs Python 3.11 or later with its headers (on Debian, "
                        "python3-dev), and nanobind 2.10 or later. Python_EXECUTABLE chooses the "
                        "interpreter, and is now '${Python_EXECUTABLE}'.")
  endif()
endif()
message(STATUS "Lockstep: Python package ${LOCKSTEP_WITH_PYTHON}")
