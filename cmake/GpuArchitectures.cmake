# Sets `result` to the default architectures for the CUDA compiler `nvcc`: A100 and H100, with PTX
# for newer cards, and Blackwell if the toolkit knows it. A card that gets only PTX compiles it at
# start-up, which needs a driver as new as the toolkit.
function(lockstep_default_architectures result nvcc)
  set(architectures 80-real 90)
  execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE known ERROR_QUIET)
  foreach(blackwell 100 120)
    if(known MATCHES "sm_${blackwell}\n")
      list(APPEND architectures ${blackwell}-real)
    endif()
  endforeach()
  set(${result} ${architectures} PARENT_SCOPE)
endfunction()
