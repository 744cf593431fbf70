# shellcheck shell=bash
# A private SLURM cluster of two nodes on loopback, which lives in one folder.

daemons=()

# Prints the first of three TCP ports that nothing uses, below those that the kernel hands out.
free_ports() {
  local port
  while port=$((20000 + RANDOM % 10000)); do
    [[ -n $(ss -Htan "sport >= :$port and sport <= :$((port + 2))") ]] || break
  done
  echo "$port"
}

# wait_for SECONDS COMMAND... repeats a command until it succeeds.
wait_for() {
  local deadline=$((SECONDS + $1))
  until "${@:2}"; do
    ((SECONDS < deadline)) || return 1
    sleep 0.3
  done
}

nodes_are_idle() { [[ $(sinfo -h -p main -t idle -o %D 2>/dev/null) == 2 ]]; }
queue_is_empty() { [[ -z $(squeue -h 2>/dev/null) ]]; }

start_cluster() {
  local home=$1 port user
  port=$(free_ports) user=$(id -un)
  mkdir -p "$home"/{state,localhost,remote}

  # Nothing from the caller may lead to another cluster, or change a job.
  unset "${!SLURM@}" "${!SBATCH_@}" "${!SRUN_@}" "${!SQUEUE_@}" "${!SCANCEL_@}" "${!SINFO_@}" \
    "${!SCONTROL_@}"
  export SLURM_CONF=$home/slurm.conf
  cat >"$SLURM_CONF" <<END
ClusterName=lockstep-test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$user
SlurmdUser=$user
AuthInfo=socket=$home/munge.socket
StateSaveLocation=$home/state
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/%n.pid
SlurmdSpoolDir=$home/%n
SlurmdLogFile=$home/%n.log
TmpFS=$home/%n
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
MinJobAge=3600
MessageTimeout=30
# The scripts must cope with a site that doesn't requeue by default, and kills at a bad exit.
JobRequeue=0
KillOnBadExit=1
# The nodes claim cores and GPUs that the machine needn't have.
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=DEFAULT CPUs=32 Gres=gpu:4
NodeName=remote NodeAddr=127.0.0.1 Port=$((port + 1))
# mpirun starts this node's ranks itself, and the other's through a daemon.
NodeName=localhost NodeAddr=127.0.0.1 Port=$((port + 2))
PartitionName=main Nodes=ALL Default=YES
PartitionName=urgent Nodes=ALL PriorityTier=2
END
  touch "$home"/gpu{0..3}
  echo "Name=gpu File=$home/gpu[0-3]" >"$home/gres.conf"

  (umask 077 && head -c 128 /dev/urandom >"$home/munge.key")
  munged --foreground --key-file="$home/munge.key" --socket="$home/munge.socket" \
    --pid-file="$home/munged.pid" --seed-file="$home/munged.seed" --origin=127.0.0.1 \
    &>"$home/munged.log" &
  daemons+=($!)
  wait_for 30 test -S "$home/munge.socket" || return
  slurmctld -D &>"$home/slurmctld.log" &
  daemons+=($!)
  slurmd -D -N localhost &>"$home/localhost.out" &
  daemons+=($!)
  # Open MPI crashes if two nodes have one host name.
  cat /etc/hosts - <<<'127.0.0.1 remote' >"$home/hosts"
  unshare --uts --mount sh -c \
    "mount --bind '$home/hosts' /etc/hosts && hostname remote && exec slurmd -D -N remote" &>"$home/remote.out" &
  daemons+=($!)
  wait_for 60 nodes_are_idle
}

stop_cluster() {
  ((${#daemons[@]} > 0)) || return 0
  if ((${#daemons[@]} > 1)); then
    # Jobs would outlive their daemons.
    scancel --user="$(id -un)" 2>/dev/null || true
    wait_for 45 queue_is_empty || true
  fi
  local i
  for ((i = ${#daemons[@]} - 1; i >= 0; i--)); do
    kill "${daemons[i]}" 2>/dev/null || true
    wait "${daemons[i]}" || true
  done
}
