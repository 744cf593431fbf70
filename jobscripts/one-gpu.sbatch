#!/usr/bin/env bash
# Any command, on one GPU.
#
#   jobscripts/submit one-gpu sparse triangles graph.mtx
#
#SBATCH --job-name=lockstep-one-gpu
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --signal=B:USR1@120

# sbatch runs a copy of this file, so SLURM is asked where the original lies.
: "${LOCKSTEP_JOBSCRIPTS:=$(dirname "$0")}"
[[ -f $LOCKSTEP_JOBSCRIPTS/common.sh ]] ||
  LOCKSTEP_JOBSCRIPTS=$(squeue -h -j "${SLURM_JOB_ID:?}" -o %o | sed -E 's|/[^/]*\.sbatch( .*)?$||;q')
# shellcheck source=common.sh
source "$LOCKSTEP_JOBSCRIPTS/common.sh" || { echo "set LOCKSTEP_JOBSCRIPTS to its folder" >&2; exit 2; }

prepare
launch "$@"
