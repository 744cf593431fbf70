lockstep_add_application(inflation)
# These tables run the kernels' formulas on the host.
set_source_files_properties(worths.cpp PROPERTIES COMPILE_OPTIONS "-fno-trapping-math;-fno-math-errno")
