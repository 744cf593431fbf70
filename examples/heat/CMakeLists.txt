cmake_minimum_required(VERSION 3.25)
project(Heat LANGUAGES CXX)

find_package(Lockstep 0.1 REQUIRED)

lockstep_kernel_sources(heat.cu)
add_executable(heat heat.cu)
target_link_libraries(heat PRIVATE Lockstep::lockstep)
