# shellcheck shell=bash
# shellcheck disable=SC2154 # The script `run` sets `program` and `tests`.
# Over links so slow that the traffic sets the time, a step takes as long as the scaling model says.

readonly link_bytes=500000 # A second, for each host. A busy core then adds little to a step.
readonly slowed=(ash birch cedar elm)
for host in "${slowed[@]}"; do
  slow_link "$host" "$link_bytes" || { echo "SKIPPED: can't slow a link with tc" && exit 77; }
done

# modelled HOST:RANKS,... APPLICATION SIZES...
modelled() {
  local bench=(bench "$2" --steps-only "${@:3}" --json)
  OMPI_MCA_ess_singleton_isolated=1 on ash "$program" "${bench[@]}" >alone.json 2>log
  start mpirun --host "$1" "$program" "${bench[@]}"
  finish
  expect "$2 takes the modelled time" \
    env OMPI_MCA_ess_singleton_isolated=1 nsenter --net="$HOSTS_HOME/ash.net" \
    "$tests/compare_times.py" alone.json result "$link_bytes" "${1##*:}" "$program" "${@:3}"
}

modelled ash:2,birch:2 gauge --size 4,4,4,8
modelled ash:2,birch:2 sparse --scale 11
# In the model each rank has a link of its own, which half a host's link resembles only if both ranks
# send equally much to the other host. In a Potts step one sends three times as much as the other.
# The messages stay under Open MPI's eager limit of 64 KiB. A longer one waits for the receiver's
# reply, which on these links queues behind data for a large part of a step.
modelled ash:1,birch:1,cedar:1,elm:1 potts --columns 16 --sequences 100

for host in "${slowed[@]}"; do restore_link "$host"; done
