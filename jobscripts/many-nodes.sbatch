#!/usr/bin/env bash
# Any command, with a rank for each GPU of several nodes.
#
#   jobscripts/submit --nodes=8 many-nodes gauge run --size 64,64,64,128 --output big.h5
#
#SBATCH --job-name=lockstep-many-nodes
#SBATCH --nodes=2
#SBATCH --signal=B:USR1@120

# sbatch runs a copy of this file, so SLURM is asked where the original lies.
: "${LOCKSTEP_JOBSCRIPTS:=$(dirname "$0")}"
[[ -f $LOCKSTEP_JOBSCRIPTS/common.sh ]] ||
  LOCKSTEP_JOBSCRIPTS=$(squeue -h -j "${SLURM_JOB_ID:?}" -o %o | sed -E 's|/[^/]*\.sbatch( .*)?$||;q')
# shellcheck source=common.sh
source "$LOCKSTEP_JOBSCRIPTS/common.sh" || { echo "set LOCKSTEP_JOBSCRIPTS to its folder" >&2; exit 2; }

prepare
launch "$@"
