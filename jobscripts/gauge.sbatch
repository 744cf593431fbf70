#!/usr/bin/env bash
# One gauge run, with a rank for each GPU. From the top of the checkout:
#
#   sbatch jobscripts/gauge.sbatch inputs/su3-wilson.toml su3.h5 [more flags]
#
# Submit it again, with any number of nodes, to go on from the last checkpoint.
#
# Set these for your site here, or as options of sbatch:
#SBATCH --job-name=lockstep-gauge
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=4
#SBATCH --time=01:00:00
set -euo pipefail

# Load the modules that the program was built with here.
program=${LOCKSTEP:-build/lockstep}
# Or "mpirun --bind-to none". `srun --mpi=list` shows what a site offers.
read -ra launcher <<<"${LOCKSTEP_LAUNCHER:-srun --mpi=pmix}"

if (($# < 2)); then
  echo "usage: sbatch gauge.sbatch INPUT.toml RUN.h5 [more flags]" >&2
  exit 2
fi

export SRUN_CPUS_PER_TASK=${SLURM_CPUS_PER_TASK:-1} # Some versions of srun don't inherit it.
"${launcher[@]}" "$program" gauge run --input "$1" --output "$2" --resume "${@:3}"
