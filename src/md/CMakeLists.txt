lockstep_add_application(md)
target_link_libraries(lockstep_md PRIVATE pugixml::pugixml NetCDF::NetCDF)

# Makes the host code under these folders one unit of a unity build. The folders are small and
# include the same headers, so a unit for each folder would mostly compile those headers again.
function(lockstep_md_batch group)
  lockstep_find_sources(sources ${ARGN})
  list(FILTER sources EXCLUDE REGEX "${LOCKSTEP_CPU_KERNEL_SOURCE}|\\.cu$")
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP src_md_${group})
endfunction()
lockstep_md_batch(dynamics distribution forces integrators)
lockstep_md_batch(formats formats)
lockstep_md_batch(system system)
lockstep_md_batch(jobs exchange minimize run)
