# For scripts/lint: one unit for each target's C++ sources. The static analyser follows included
# sources only from a file that has "UnifiedSource" in its name.
get_property(parts GLOBAL PROPERTY LOCKSTEP_PARTS)
if(LOCKSTEP_WITH_PYTHON)
  list(APPEND parts lockstep_extension)
endif()
foreach(target ${parts} lockstep_tests lockstep_library_calls)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  # Options of its own would keep a source out, and only concern the optimiser.
  set_source_files_properties(${sources} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP UnifiedSource)
  set_property(SOURCE ${sources} TARGET_DIRECTORY ${target} PROPERTY COMPILE_OPTIONS)
endforeach()
