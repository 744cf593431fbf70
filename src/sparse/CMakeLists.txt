lockstep_add_application(sparse)
target_compile_options(lockstep_sparse PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
