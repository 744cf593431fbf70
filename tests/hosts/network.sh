# shellcheck shell=bash
# Several hosts on one machine. Each has its own name and network stack, and a link to one switch.
# They share the cores and the files.

agent=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)/agent
# This memory is private once the script is isolated.
export HOSTS_HOME=/dev/shm/hosts

# isolate "$@" runs the calling script again, in namespaces of its own. However the script ends, the
# kernel then removes its processes, links and mounts. The status is 77 if that isn't allowed.
isolate() {
  if (($$ == 1)) && [[ -n ${HOSTS_ISOLATED:-} ]]; then return; fi
  local reason private=(setpriv --pdeathsig KILL unshare --net --uts --ipc --pid --mount-proc --kill-child)
  ((EUID == 0)) || private+=(--map-root-user)
  if ! reason=$("${private[@]}" sh -c 'mount -t tmpfs hosts /dev/shm &&
      ip link add switch type bridge && ip link add port type veth peer name eth0' 2>&1); then
    echo "SKIPPED: can't make network namespaces: $reason"
    exit 77
  fi
  # unshare ignores SIGINT and SIGTERM, so this shell stays to die of them.
  trap 'exit 130' INT
  HOSTS_ISOLATED=1 "${private[@]}" "$BASH" "$0" "$@" &
  wait $!
  exit
}

# on HOST COMMAND...
on() { nsenter --net="$HOSTS_HOME/$1.net" --uts="$HOSTS_HOME/$1.uts" "${@:2}"; }

# make_hosts NAME... also tells Open MPI how to reach them. A host's link is eth0 at its own end, and
# has the host's name at the switch's end.
make_hosts() {
  local host number=0
  mount -t tmpfs hosts /dev/shm
  mkdir "$HOSTS_HOME"
  echo '127.0.0.1 localhost' >"$HOSTS_HOME/addresses"
  ip link add switch up type bridge
  for host in "$@"; do
    number=$((number + 1))
    touch "$HOSTS_HOME/$host".{net,uts}
    unshare --net="$HOSTS_HOME/$host.net" --uts="$HOSTS_HOME/$host.uts" hostname "$host"
    ip link add name "$host" up master switch type veth peer name eth0 netns "$HOSTS_HOME/$host.net"
    on "$host" ip address add "192.0.2.$number/24" dev eth0
    on "$host" ip link set eth0 up
    on "$host" ip link set lo up
    echo "192.0.2.$number $host" >>"$HOSTS_HOME/addresses"
  done
  mount --bind "$HOSTS_HOME/addresses" /etc/hosts

  # Open MPI must not take a surrounding job's nodes, and it splits the agent's path at blanks.
  unset "${!SLURM@}" "${!PBS_@}" "${!LSB_@}"
  cp "$agent" "$HOSTS_HOME/agent"
  export TMPDIR=$HOSTS_HOME OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
    OMPI_MCA_plm_rsh_agent=$HOSTS_HOME/agent PRTE_MCA_plm_ssh_agent=$HOSTS_HOME/agent \
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader,tcp OMPI_MCA_btl_vader_single_copy_mechanism=none \
    OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none \
    OMPI_MCA_mpi_yield_when_idle=1
}

# The switch drops a cut host's packets. The host's own link stays up, so it gets no error.
cut_link() { ip link set dev "$1" nomaster; }
mend_link() { ip link set dev "$1" master switch; }

# slow_link HOST BYTES_A_SECOND limits what the host sends. Its queue is long enough to drop nothing.
slow_link() { on "$1" tc qdisc add dev eth0 root tbf rate "$2bps" burst 3028 limit 100mb; }
restore_link() { on "$1" tc qdisc delete dev eth0 root; }
