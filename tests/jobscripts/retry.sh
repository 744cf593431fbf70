# shellcheck shell=bash
# A chain requeues itself after a lost rank, node or link, but only so often in a row.

# part STATUS requeues|ends [JOB'S STATUS] runs a part whose launcher gives that status.
part() {
  local call=''
  [[ $2 == ends ]] || call="requeue ${JOB_ID:-77}"
  PROGRAM_STATUS=$1 submit chain gauge run --output 'my run.h5'
  expect "status after $1" "${status:?}" "${3:-$1}"
  expect "scontrol after $1" "$(<"$RECORDS/scontrol")" "$call"
}

for loss in 4 137 205; do
  part "$loss" requeues
  recorded log "retry 1 of 3"
  part 0 ends
done
for error in 1 2 127 139 253; do part "$error" ends; done

for retry in 1 2 3; do
  part 4 requeues
  recorded log "retry $retry of 3"
done
part 4 ends
recorded log "LOCKSTEP_RETRIES is 3"
expect "files left" "$(ls)" ''

# A part that ends well resets the count, and another job has a count of its own.
export LOCKSTEP_RETRIES=1
part 4 requeues
part 3 requeues
part 4 requeues
JOB_ID=78 part 4 requeues
JOB_ID=78 part 4 ends
LOCKSTEP_RETRIES=0 part 4 ends
LOCKSTEP_RETRIES=many submit chain gauge run --output run.h5
refused "not a whole number"
export LOCKSTEP_RETRIES=3

JOB_STATE=COMPLETING part 137 ends
PROGRAM_CANCELS=1 part 137 ends
SLURM_RESTART_COUNT=100 part 4 ends
PROGRAM_STATUS=4 submit chain gauge run --output no-folder/run.h5
recorded log "can't count"
expect scontrol "$(<"$RECORDS/scontrol")" ''

# The first error tells more than the launcher's status does.
lost=$'lockstep: error: lost contact with rank 2 on b\n' full=$'lockstep: error: the disk is full\n'
PROGRAM_SAYS=$full part 137 ends
PROGRAM_SAYS=$full$lost part 1 ends
PROGRAM_SAYS=$lost part 253 ends
PROGRAM_SAYS="1: $lost${full}an unfinished line" part 1 requeues 4
recorded log "1: $lost${full}an unfinished line"
PROGRAM_SAYS=$'lockstep: error: a rank on b lost contact with its peers\n' part 137 requeues 4
part 0 ends
PROGRAM_SAYS=$'lockstep: error: a message could not be sent\n' part 4 requeues
PROGRAM_SAYS=$lost PROGRAM_HANGS=1 SLURM_WAIT=1 part 0 requeues 4
recorded log "killing the launcher"
