lockstep_add_application(inflation)
# The importance function is tabulated on the host with the kernel's own loops, which need these
# options to vectorise.
set_source_files_properties(passage/importance_function.cpp PROPERTIES
  COMPILE_OPTIONS "-fno-trapping-math;-fno-math-errno")
