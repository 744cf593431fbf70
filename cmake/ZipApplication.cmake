# Writes OUTPUT, an executable zip archive of the working folder's __main__.py and MODULES.
execute_process(COMMAND ${CMAKE_COMMAND} -E tar cf ${OUTPUT}.zip --format=zip __main__.py ${MODULES}
                COMMAND_ERROR_IS_FATAL ANY)
file(WRITE ${OUTPUT}.head "#!/usr/bin/env python3\n")
execute_process(COMMAND ${CMAKE_COMMAND} -E cat ${OUTPUT}.head ${OUTPUT}.zip OUTPUT_FILE ${OUTPUT}
                COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE ${OUTPUT}.head ${OUTPUT}.zip)
file(CHMOD ${OUTPUT} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
     WORLD_READ WORLD_EXECUTE)
