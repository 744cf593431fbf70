#!/usr/bin/env bash
# A job array, with one GPU and one run file for each value of a flag.
#
#   jobscripts/submit scan --beta 5.7 5.8 5.9 runs gauge run --size 16,16,16,16
#
# That writes runs/beta-5.7.h5 and so on. Submit it again to go on with the unfinished ones.
# In the command, {} stands for the value, as in --trajectory 'runs/{}.dcd'.
# Write {{}} for a {} that the program should see.
#
#SBATCH --job-name=lockstep-scan
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --signal=B:USR1@120

# sbatch runs a copy of this file, so SLURM is asked where the original lies.
: "${LOCKSTEP_JOBSCRIPTS:=$(dirname "$0")}"
[[ -f $LOCKSTEP_JOBSCRIPTS/common.sh ]] ||
  LOCKSTEP_JOBSCRIPTS=$(squeue -h -j "${SLURM_JOB_ID:?}" -o %o | sed -E 's|/[^/]*\.sbatch( .*)?$||;q')
# shellcheck source=common.sh
source "$LOCKSTEP_JOBSCRIPTS/common.sh" || { echo "set LOCKSTEP_JOBSCRIPTS to its folder" >&2; exit 2; }

read_scan "$@"
task=${SLURM_ARRAY_TASK_ID:-}
if [[ -z $task ]] || ((task >= ${#values[@]})); then
  refuse "these values need --array=0-$((${#values[@]} - 1))"
fi
make_task "${values[task]}"

prepare
mkdir -p -- "$folder"
launch "${command[@]}"
