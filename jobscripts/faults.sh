# shellcheck shell=bash
# Tells a lost rank, node or link from an ordinary error. A launcher's status alone can't: srun
# gives 137 also when it kills the ranks after an error, and mpirun hangs if a node is cut off.

readonly lost_contact=4 # The program's status when a rank no longer answers.
readonly out_of_memory=253 # srun's status when a rank exceeds the job's memory.

# relay_errors FD PID copies the launcher's standard error to the log until the launcher ends. It sets
# `first_error` to the program's first error, and kills a launcher that outlasts a loss of contact.
relay_errors() {
  local text line='' result deadline=0
  first_error=''
  while true; do
    result=0
    IFS= read -r -t 1 -u "$1" text || result=$?
    line+=$text
    if ((result == 0)); then
      printf '%s\n' "$line" >&2 || true # A full disk must not end the script.
      if [[ -z $first_error && $line == *'lockstep: error: '* ]]; then
        first_error=${line#*lockstep: error: }
        if reported_loss && ((SLURM_WAIT > 0)); then deadline=$((SECONDS + SLURM_WAIT)); fi
      fi
      line=''
    elif ((result <= 128)) || ! kill -0 "$2" 2>/dev/null; then # Its children may keep the pipe open.
      break
    fi
    if ((deadline > 0 && SECONDS > deadline)); then
      say "killing the launcher, which still waits $SLURM_WAIT s after the ranks lost contact"
      kill -KILL "$2" 2>/dev/null || true
      deadline=0
    fi
  done
  printf '%s' "$line" >&2 || true
}

reported_loss() { [[ ${first_error:-} == *'lost contact with '* ]]; }

# Whether a launch with the status $1 lost a rank, a node or a link.
is_loss() {
  (($1 != 0 && $1 != out_of_memory)) || return 1
  if (($1 == lost_contact)) || reported_loss; then return 0; fi
  # Both launchers give 137 for a rank that was killed, and mpirun gives 205 for a lost daemon.
  [[ -z ${first_error:-} ]] && (($1 == 137 || $1 == 205))
}
