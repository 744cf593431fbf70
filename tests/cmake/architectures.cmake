# Checks the default GPU architectures against mock compilers, which it writes into FOLDER.
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/GpuArchitectures.cmake)

function(check_toolkit known expected)
  file(WRITE ${FOLDER}/nvcc "#!/bin/sh\n[ \"$1\" = --list-gpu-code ] && printf 'sm_%s\\n' ${known}\n")
  file(CHMOD ${FOLDER}/nvcc PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  lockstep_default_architectures(found ${FOLDER}/nvcc)
  if(NOT found STREQUAL expected)
    message(SEND_ERROR "A toolkit that knows ${known} gives ${found}, and not ${expected}")
  endif()
endfunction()

check_toolkit("75 80 86 89 90" "80-real;90")
check_toolkit("75 80 86 89 90 100 101 120" "80-real;90;100-real;120-real")
