lockstep_add_application(md)
target_link_libraries(lockstep_md PRIVATE pugixml::pugixml)
