# shellcheck shell=bash
# shellcheck disable=SC2154 # The script `run` sets `program` and `tests`.
# Over links so slow that the traffic sets the time, a step takes as long as the scaling model says.

readonly link_bytes=2000000 # A second, for each host.
if ! slow_link ash "$link_bytes" || ! slow_link birch "$link_bytes"; then
  echo "SKIPPED: can't slow a link with tc"
  exit 77
fi

# modelled APPLICATION SIZES...
modelled() {
  local bench=(bench "$1" --steps-only "${@:2}" --json)
  OMPI_MCA_ess_singleton_isolated=1 on ash "$program" "${bench[@]}" >alone.json 2>log
  start mpirun --host ash:2,birch:2 "$program" "${bench[@]}"
  finish
  expect "$1 takes the modelled time" \
    env OMPI_MCA_ess_singleton_isolated=1 nsenter --net="$HOSTS_HOME/ash.net" \
    "$tests/compare_times.py" alone.json result "$link_bytes" "$program" "${@:2}"
}

modelled gauge --size 4,4,4,8
modelled sparse --scale 11
modelled potts --columns 40 --sequences 100

restore_link ash
restore_link birch
