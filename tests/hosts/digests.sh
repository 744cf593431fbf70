# shellcheck shell=bash
# Several hosts, with unequal numbers of ranks, give the digest of one rank.

# same HOST:RANKS,... COMMAND...
same() { expect "${*:2} on $1" agrees "$1" "$(alone "${@:2}")" "${@:2}"; }

same ash:1,birch:2,cedar:1 check
expect "  lists each rank's host" test "$(jq -r '[.devices[].host] | join(" ")' result)" = 'ash birch birch cedar'
expect "  has the test's settings on every host" test "$(jq -c '[.devices[].threads] | unique' result)" = '[1]'
expect "  tests the links between hosts" \
  test "$(jq '.devices as $d | [.links[] | select($d[.from].host != $d[.to].host)] | length' result)" = 10

lattice=(--size "4,4,4,4" --start hot)
glycol=(inputs/md/glycol.{xml,pdb})
alone sparse generate --scale 9 --output graph.mtx >/dev/null
for columns in 8 10 12; do
  alone potts generate --sequences 60 --columns "$columns" --pairs 2 "$columns.aln" >/dev/null
  echo "$columns.aln" >>families.txt
done

same ash:1,birch:2,cedar:1 gauge run "${lattice[@]}" --updates 6 --save-every 2 --output gauge.h5 --overwrite
same ash:2,birch:1 sparse triangles graph.mtx --form distributed
same ash:1,cedar:2 potts fit 12.aln scores.mat -n 5
same ash:2,birch:1 md run "${glycol[@]}" --steps 20
# The launcher's own host has no rank here.
same birch:1,cedar:2 inflation run --histories 8192 --steps 40

same ash:1,birch:2 gauge flow gauge.00000{2,4,6}.h5 --until 0.1 --discard 0
same ash:2,cedar:1 gauge loops gauge.00000{2,4,6}.h5 --discard 0

# With two replicas on four ranks, the ranks of one replica lie on different hosts.
same ash:1,birch:2,cedar:1 gauge run "${lattice[@]}" --updates 4 --replicas 2
same ash:2,birch:1 gauge run "${lattice[@]}" --updates 4 --beta 5.7,5.8
same ash:1,birch:2 md run "${glycol[@]}" --steps 20 --replicas 4
same ash:2,birch:1 potts fit --list families.txt -n 5 --output fits.h5 --overwrite
