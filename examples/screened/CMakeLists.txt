cmake_minimum_required(VERSION 3.25)
project(Screened LANGUAGES CXX)

find_package(Lockstep 0.1 REQUIRED)

lockstep_kernel_sources(screened.cu)
add_executable(screened screened.cu)
target_link_libraries(screened PRIVATE Lockstep::lockstep)
