# shellcheck shell=bash
# Your site's settings. Edit the values after "=". A variable set in the environment wins.

# The program. Empty takes the checkout's build/lockstep, or else lockstep on PATH.
: "${LOCKSTEP=}"
# The modules that the program was built with, such as "gcc cuda openmpi hdf5".
: "${LOCKSTEP_MODULES=}"
# srun with its MPI plug-in (`srun --mpi=list` shows them), mpirun, or a wrapper. Options may follow.
: "${LOCKSTEP_LAUNCHER:=srun --mpi=pmix}"

# The account and the partition. Empty takes the site's default.
: "${LOCKSTEP_ACCOUNT=}"
: "${LOCKSTEP_PARTITION=}"

# The GPUs and cores to use on each node. A job without GPUs runs on the CPU.
: "${LOCKSTEP_GPUS:=4}"
: "${LOCKSTEP_CORES:=16}"
# Ranks on a node, which share its cores as threads. Empty is one for each GPU, or else each core.
: "${LOCKSTEP_RANKS=}"

# A job's time limit, as sbatch takes it.
: "${LOCKSTEP_TIME:=01:00:00}"
# Seconds before that limit at which a run is told to save and stop.
: "${LOCKSTEP_MARGIN:=120}"
# How often a chain may be requeued.
: "${LOCKSTEP_RESTARTS:=100}"
# How often in a row a chain may be requeued after it has lost a rank, a node or a link.
: "${LOCKSTEP_RETRIES:=3}"
# How long a rank may be silent before it counts as lost, such as 90s or 5m, or none.
: "${LOCKSTEP_PEER_TIMEOUT:=60s}"
