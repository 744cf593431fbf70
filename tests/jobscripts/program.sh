# shellcheck shell=bash
# The real program takes what the scripts pass, and they know its options.
export LOCKSTEP=${LOCKSTEP_TEST_PROGRAM:?} LOCKSTEP_CORES=1 CUDA_VISIBLE_DEVICES=''
inputs=${top:?}/inputs

digests() { awk '$1 == "digest" { print $2 }' "$@"; }

# gives DIGEST... expects success, with those digests.
gives() {
  expect status "${status:?}" 0
  expect digests "$(digests "$RECORDS/log")" "$(printf '%s\n' "${@:-none}")"
}

small=(gauge run --size "4,4,4,4" --updates 4)
first=$("$LOCKSTEP" "${small[@]}" 2>/dev/null | digests)
longer=$("$LOCKSTEP" "${small[@]}" --updates 6 2>/dev/null | digests)
submit chain "${small[@]}" --output 'a --overwrite b.h5'
gives "${first:?}"
submit chain gauge run --updates 6 --output 'a --overwrite b.h5'
gives "${longer:?}"
submit chain gauge run --output Mistyped.h5 --resume --max-time 1s
expect "a mistyped name" "$status $(compgen -G 'Mistyped*')" '2 '

submit scan --size '4 4 4 4' '4 4 4 6' runs gauge run --updates 4
gives "$first" "$("$LOCKSTEP" "${small[@]}" --size 4,4,4,6 2>/dev/null | digests)"

LOCKSTEP_GPUS=1 submit one-gpu "${small[@]}"
expect status "$status" 2
recorded log "no usable GPU"

# owns --FLAG A B COMMAND... runs a scan twice in an empty folder. All that it writes, under a name
# of the command's own choice too, must be one task's.
owns() {
  mkdir "$4 $5" && cd "$4 $5" || return
  submit scan "$1" "$2" "$3" . "${@:4}"
  expect status "$status" 0
  submit scan "$1" "$2" "$3" . "${@:4}"
  expect "status when submitted again" "$status" 0
  expect "files of no one task" "$(find . -type f ! -name "*$2*" ! -name "*$3*")" ''
  cd ..
}

owns --seed 777 888 "${small[@]}" --save-every 2
owns --seed 777 888 md run "$inputs"/md/glycol.{xml,pdb} --steps 10 --state '{}.xml'
owns --steps 777 888 md minimize "$inputs"/md/glycol.{xml,pdb} --tolerance 100
LOCKSTEP_GPUS=1 owns --identity 0.7 0.8 potts fit "$inputs/potts/planted.aln" -A '{}' -n 1 -t 1 --ranked '{}.tsv'

# A set of replicas is one run to a chain, and one task to a scan.
echo "$inputs/potts/planted.aln" >families.txt
list=(potts fit --list "$PWD/families.txt" -n 1)
submit chain "${list[@]}" --output fits.h5
gives "$("$LOCKSTEP" "${list[@]}" --scores /dev/null 2>/dev/null | digests)"
expect "scores beside the run file" "$(compgen -G '*.mat')" planted.mat
mkdir sets && cd sets || return
owns --identity 0.7 0.8 "${list[@]}" --scores '{}-{{}}.mat' --ranked '{}.tsv'
expect "a list's outputs" "$(echo */0.7*.{mat,tsv})" 'potts fit/0.7-planted.mat potts fit/0.7.planted.tsv'
owns --seed 777 888 "${small[@]}" --replicas 2
owns --seed 777 888 md run "$inputs"/md/glycol.{xml,pdb} --steps 10 --replicas 2 --log '{}.csv'
cd ..

# Prints the options in a command's help whose entry matches a pattern.
options_with() {
  "$LOCKSTEP" "${@:2}" --help | awk -v pattern="$1" '
    function flush() { if (name != "" && entry ~ pattern) print name }
    /^ +(-.,? *)?--[a-z]/ && index($0, "-") < 12 {
      flush()
      match($0, /--[-a-z0-9]+/)
      name = substr($0, RSTART, RLENGTH)
      entry = ""
    }
    { entry = entry " " $0; gsub(/ +/, " ", entry) }
    END { flush() }'
}

# A switch that the scripts took for an option with a value would hide the scores file from them.
mapfile -t found < <(comm -23 <(options_with . potts fit | sort) <(options_with ' Takes |--input FILE' potts fit | sort))
expect "switches found" "$((${#found[@]} >= 6))" 1
for name in "${found[@]}"; do
  [[ $name != --help && $name != --overwrite ]] || continue
  submit scan --identity 0.7 0.8 runs potts fit a.aln "$name" scores
  refused "would both write 'scores'"
done

# Every option that takes a file is either known to be read, or refused when it is shared.
for command in 'gauge run' 'gauge flow' 'gauge loops' 'potts fit' 'md run' 'md minimize' 'inflation run' \
  'inflation passage'; do
  read -ra words <<<"$command"
  mapfile -t found < <(options_with 'Takes [^.]*file' "${words[@]}")
  expect "file options found" "$((${#found[@]} > 0))" 1
  for name in "${found[@]}"; do
    [[ ! $name =~ ^--(output|start|reference|topology|contacts|potential|msgpack|list)$ ]] || continue
    submit --hold scan --threads 1 2 runs "${words[@]}" a '{}' "$name" x
    refused "would both write 'x'"
  done
done
