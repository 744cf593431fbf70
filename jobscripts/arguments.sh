# shellcheck shell=bash
# Turns the arguments of chain, gauge and scan into lockstep commands. submit reads them too, so
# that a mistake is refused before the job waits in the queue.

# shellcheck source=command.sh
source "$(dirname "${BASH_SOURCE[0]}")/command.sh"

# Options that name a file which the command writes.
declare -rA outputs_of=([potts]='--scores --raw --model --ranked --mutations --plmc-model --plmc-couplings'
  [md]='--state --log --trajectory')

# make_resumable SCRIPT makes `command` resume from its run file. A user's own --resume is left
# alone, so that the program can refuse a mistyped name instead of starting a run there.
make_resumable() {
  read_command "${command[@]}"
  ! is_on --overwrite || refuse "$1 resumes, so it can't take --overwrite"
  is_on --resume || add_flags --resume-or-start
}

# Sets `command` from a chain's arguments.
read_chain() {
  is_long "$@" || refuse "a chain needs a command that takes --resume, such as gauge run; not '$*'"
  command=("$@")
  make_resumable "a chain"
  # An earlier job may yet write the input file.
  is_given --output || { is_given --input && [[ ! -e ${option[--input]} ]]; } ||
    refuse "a chain needs --output RUN.h5"
}

# Sets `command` from gauge.sbatch's arguments.
read_gauge() {
  [[ ${1:--} != -* && ${2:--} != -* ]] || refuse "usage: gauge INPUT.toml RUN.h5 [options of gauge run]"
  command=(gauge run --input "$1" --output "$2" "${@:3}")
  make_resumable "the gauge script"
}

# Sets `scanned`, `values`, `folder` and `template` from --FLAG VALUE... FOLDER COMMAND...
split_scan() {
  local start=4
  while ((start < $#)) && ! is_long "${@:start:2}"; do start=$((start + 1)); done
  if [[ ! ${1:-} =~ ^--[[:alnum:]-]+$ ]] || ((start >= $#)); then
    refuse "usage: scan --FLAG VALUE... FOLDER COMMAND..., with a command that takes --resume"
  fi
  scanned=$1 values=("${@:2:start-3}") folder=${*:start-1:1} template=("${@:start}")
  # One word is a list, unless it names a file, as when a pattern matches only one.
  if ((${#values[@]} == 1)) && [[ ! -e ${values[0]} ]]; then
    split_words "the list of values" "${values[0]}"
    values=("${words[@]}")
  fi
  local value
  for value in "${values[@]}"; do
    [[ -n $value && $value != --* ]] || refuse "'$value' is no value for $scanned; options follow the command"
  done
  [[ -n $folder && $folder != --* ]] || refuse "'$folder' is no folder for the scan's run files"
}

# Sets `command` for the value $1. In the template, {} is the value, and {{}} is the program's own {}.
make_task() {
  local label=${1//\//_} word filled
  command=()
  for word in "${template[@]}"; do
    filled=''
    while [[ $word =~ \{\{\}\}|\{\} ]]; do
      filled+=${word%%"${BASH_REMATCH[0]}"*}
      word=${word#*"${BASH_REMATCH[0]}"}
      if [[ ${BASH_REMATCH[0]} == '{}' ]]; then filled+=$label; else filled+='{}'; fi
    done
    command+=("$filled$word")
  done
  add_flags "$scanned" "$1" --output "$folder/${scanned#--}-$label.h5"
  make_resumable "a scan"
}

# Prints the name of each alignment in a Potts fit's list. Files that share a name are told apart by
# their paths. An earlier job may yet write the list, and until then only its own name is known.
alignments_in() {
  [[ -f $1 && -r $1 ]] || { echo "(each of $1)" && return; }
  text_of "$1" | LC_ALL=C sed -E "1s/^[^ -~]+//; /^\s*(#|$)/d; s/^\s*[\"']?//; s/[\"']?\s*$//" | awk -F / '
    !($0 in name) {
      stem = $NF
      sub(/(\.[^.]*)?\.gz$|\.[^.]*$/, "", stem)
      ++count[name[$0] = stem]
    }
    END { for (path in name) print (count[name[path]] == 1 ? name[path] : path) }'
}

# Appends the output files of task number $1 to `paths`. For each file, `writers` gets the task's
# number, and `sources` gets the option that named the file.
list_outputs() {
  local name path alignment alignments=()
  make_task "${values[$1]}"
  if [[ ${template[0]} == potts ]] && is_given --list; then
    ((${#operands[@]} == 2)) || refuse "potts fit --list takes no alignment or scores file: ${operands[*]:2}"
    is_given --scores || option[--scores]="$folder/{}.mat"
    mapfile -t alignments < <(alignments_in "${option[--list]}")
  elif [[ ${template[0]} == potts ]]; then
    ((${#operands[@]} == 4)) || refuse "potts fit takes an alignment and a scores file, not: ${operands[*]:2}"
    option[SCORES]=${operands[3]}
  fi
  for name in --output SCORES ${outputs_of[${template[0]}]:-}; do
    path=${option[$name]:-}
    [[ -n $path && $path != /dev/null ]] || continue
    if [[ $name == --output ]] || ((${#alignments[@]} == 0)); then
      paths+=("$path") writers+=("$1") sources+=("$name")
      continue
    fi
    # Without {}, an alignment's name goes before the extension.
    [[ $path == *'{}'* ]] || path=$(sed -E 's/(\.[^./]*)?$/.{}&/' <<<"$path")
    for alignment in "${alignments[@]}"; do
      paths+=("${path//\{\}/"$alignment"}") writers+=("$1") sources+=("$name")
    done
  done
}

refuse_shared_outputs() {
  local i first paths=() writers=() sources=() files
  local -A first_use=()
  for i in "${!values[@]}"; do list_outputs "$i"; done
  mapfile -d '' files < <(printf '%s\0' "${paths[@]}" | xargs -0 realpath -mz --)
  for i in "${!paths[@]}"; do
    first=${first_use[${files[i]}]:=$i}
    ((writers[first] != writers[i])) || continue
    local clash="the tasks for '${values[writers[first]]}' and '${values[writers[i]]}' would both write '${paths[i]}'"
    [[ ${sources[i]} != --output ]] || refuse "$clash: give each value once"
    refuse "$clash: put {}, for the value, into the name that the command line gives for ${sources[i]}"
  done
}

read_scan() {
  split_scan "$@"
  [[ $scanned != --output ]] || refuse "a scan names its run files itself, so it can't scan --output"
  split_command "${template[@]}"
  local flag
  for flag in "${flags[@]}"; do
    [[ $flag != --output=* ]] || refuse "a scan names its run files itself, in '$folder': leave out --output"
    [[ $flag != "$scanned"=* ]] || refuse "the scan sets $scanned: leave it out of the command"
  done
  refuse_shared_outputs
}
