lockstep_add_application(gauge)
target_link_libraries(lockstep_gauge PRIVATE pugixml::pugixml ZLIB::ZLIB)
