#!/usr/bin/env bash
# A long run that saves before the time limit and requeues itself, until it is done. It also
# requeues itself after it has lost a rank, a node or a link.
#
#   jobscripts/submit --nodes=2 chain gauge run --input inputs/su3-wilson.toml --output su3.h5
#
#SBATCH --job-name=lockstep-chain
#SBATCH --nodes=1
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

# sbatch runs a copy of this file, so SLURM is asked where the original lies.
: "${LOCKSTEP_JOBSCRIPTS:=$(dirname "$0")}"
[[ -f $LOCKSTEP_JOBSCRIPTS/common.sh ]] ||
  LOCKSTEP_JOBSCRIPTS=$(squeue -h -j "${SLURM_JOB_ID:?}" -o %o | sed -E 's|/[^/]*\.sbatch( .*)?$||;q')
# shellcheck source=common.sh
source "$LOCKSTEP_JOBSCRIPTS/common.sh" || { echo "set LOCKSTEP_JOBSCRIPTS to its folder" >&2; exit 2; }

read_chain "$@"
prepare
restarts=${SLURM_RESTART_COUNT:-0}

left=$(job_field %L) || left=unknown
say "part $((restarts + 1)) begins at $(date '+%F %T'); time left: $left"
if ! is_given --max-time && seconds=$(seconds_in "$left"); then
  ((seconds > LOCKSTEP_MARGIN)) || refuse "LOCKSTEP_MARGIN, $LOCKSTEP_MARGIN s, leaves no time to run"
  add_flags --max-time "$((seconds - LOCKSTEP_MARGIN))s"
fi

status=0
launch "${command[@]}" || status=$?

# A requeued job keeps only its number, so the retries in a row are counted in a file.
tally=${option[--output]:-}.retries retries=0
if [[ -f $tally && $(<"$tally") =~ ^$SLURM_JOB_ID\ ([0-9]+)$ ]]; then retries=${BASH_REMATCH[1]}; fi
rm -f -- "$tally" || true

if ((status == stopped)); then
  retries=0
elif is_loss "$status"; then
  retries=$((retries + 1))
else
  exit "$status"
fi

# Requeueing would revive a cancelled job. A preempted one is requeued by SLURM.
if [[ -n $terminated || $(job_field %T) != RUNNING ]]; then
  say "not requeueing: the job was told to end"
elif ((restarts >= LOCKSTEP_RESTARTS)); then
  say "not requeueing: LOCKSTEP_RESTARTS is $LOCKSTEP_RESTARTS. Submit the job again to go on"
elif ((retries > LOCKSTEP_RETRIES)); then
  say "not requeueing: a rank, node or link was lost, and LOCKSTEP_RETRIES is $LOCKSTEP_RETRIES." \
    "Submit the job again to go on"
elif ((retries > 0)) && ! echo "$SLURM_JOB_ID $retries" >"$tally"; then
  say "not requeueing: can't count the retries in $tally. Submit the job again to go on"
else
  ((retries == 0)) || say "a rank, node or link was lost (status $status): retry $retries of $LOCKSTEP_RETRIES"
  say "requeueing"
  scontrol requeue "$SLURM_JOB_ID" || say "SLURM refuses to requeue. Submit the job again to go on"
fi
exit "$status"
