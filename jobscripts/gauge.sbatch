#!/usr/bin/env bash
# One gauge run, with a rank for each GPU. From the top of the checkout:
#
#   sbatch jobscripts/gauge.sbatch inputs/su3-wilson.toml su3.h5 [more flags]
#
# Submit it again, with any number of nodes, to go on from the last checkpoint.
#
# Options of sbatch override these, and so does `jobscripts/submit gauge`, from site.sh.
#SBATCH --job-name=lockstep-gauge
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=4
#SBATCH --time=01:00:00
#SBATCH --signal=B:USR1@120

# sbatch runs a copy of this file, so SLURM is asked where the original lies.
: "${LOCKSTEP_JOBSCRIPTS:=$(dirname "$0")}"
[[ -f $LOCKSTEP_JOBSCRIPTS/common.sh ]] ||
  LOCKSTEP_JOBSCRIPTS=$(squeue -h -j "${SLURM_JOB_ID:?}" -o %o | sed -E 's|/[^/]*\.sbatch( .*)?$||;q')
# shellcheck source=common.sh
source "$LOCKSTEP_JOBSCRIPTS/common.sh" || { echo "set LOCKSTEP_JOBSCRIPTS to its folder" >&2; exit 2; }

read_gauge "$@"
prepare
launch "${command[@]}"
