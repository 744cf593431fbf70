# shellcheck shell=bash
# Reads a lockstep command word by word, as the program will.
# The program itself can't be asked, since it may not start where jobs are submitted.

# Options that take no value, so that the word after one of them may be an operand.
readonly switches='--(json|overwrite|resume|resume-or-start|no-apc|rescale|verbatim|ignore-gaps)'
# The short flags of potts fit that matter here.
declare -rA long_name_of=([r]=--raw [d]=--device [t]=--cpu-threads [A]=--no-apc [R]=--rescale [g]=--ignore-gaps)
declare -A option=() keys_in=()

# Whether this lockstep command can save, stop and resume.
is_long() {
  case "${1:-} ${2:-}" in
    gauge\ run | gauge\ flow | gauge\ loops | potts\ fit | md\ run | md\ minimize) ;;
    inflation\ run | inflation\ passage | inflation\ spectrum) ;;
    *) return 1 ;;
  esac
}

# Prints the start of a text file, which may be gzipped. Deleting the zero bytes decodes the ASCII
# characters of UTF-16.
text_of() { gzip -cdf <"$1" 2>/dev/null | head -c 1M | tr -d '\0' | tr '\r' '\n' || true; }

# Prints a TOML file's keys as lines of --name=value. An unreadable or invalid file is left for the
# program to refuse.
list_keys() {
  [[ -f $1 && -r $1 ]] || return 0
  text_of "$1" | LC_ALL=C sed -nE "
    1s/^[^ -~]+//
    /^\s*[\"']?[-_[:alnum:]]+[\"']?\s*=/!d
    h; s/^[^=]*=\s*//; s/^(\"+([^\"]+)\"|'+([^']+)'|([^#[:space:]]*)).*/\2\3\4/
    x; s/=.*//; s/[\"'[:space:]]//g; y/_/-/; s/.*/--\L&/
    G; s/\n/=/p" || true
}

# Sets `flags` to the command's options, each as --name=value, and `operands` to its other words.
split_command() {
  local word name
  flags=() operands=()
  while (($# > 0)); do
    word=$1
    shift
    if [[ $word =~ ^-([[:alpha:]])(.*)$ ]]; then
      local rest=${BASH_REMATCH[2]}
      name=${long_name_of[${BASH_REMATCH[1]}]:---${BASH_REMATCH[1]}}
      word=$name${rest:+=$rest}
      if [[ -n $rest && $name =~ ^$switches$ ]]; then
        word=$name
        set -- "-$rest" "$@"
      fi
    fi
    if [[ $word == -- ]]; then
      operands+=("$@")
      break
    elif [[ $word != --* ]]; then
      operands+=("$word")
    elif [[ $word == *=* ]]; then
      flags+=("$word")
    elif [[ $word =~ ^$switches$ || ${1---} == --* ]]; then # No value begins with two dashes.
      flags+=("$word=true")
    else
      flags+=("$word=$1")
      shift
    fi
  done
}

# Calls split_command, and sets `option` to each option's last value, from the flags or else from
# the --input file. Sets `turns_gpu_off` if CCMpred's -t or -d -1 selects the CPU.
read_command() {
  local flag input='' keys=()
  split_command "$@"
  for flag in "${flags[@]}"; do
    [[ $flag != --input=* ]] || input=${flag#*=}
  done
  if [[ -n $input ]]; then
    [[ -n ${keys_in[$input]+read} ]] || keys_in[$input]=$(list_keys "$input")
    [[ -z ${keys_in[$input]} ]] || mapfile -t keys <<<"${keys_in[$input]}"
  fi
  option=() turns_gpu_off=''
  for flag in "${keys[@]}" "${flags[@]}"; do
    option[${flag%%=*}]=${flag#*=}
    case $flag in
      --device=-1 | --cpu-threads=*[1-9]*) turns_gpu_off=1 ;;
      --device=*) turns_gpu_off='' ;;
    esac
  done
}

# These three functions ask about the command that read_command read last.
is_given() { [[ -n ${option[$1]+given} ]]; }
is_on() { is_given "$1" && [[ ! ${option[$1],,} =~ ^(false|no|off|0)$ ]]; }
names_backend() { is_given --backend || [[ -n $turns_gpu_off ]]; }

# add_flags WORD... inserts words into the array `command`, ahead of any --, since only operands may
# follow that.
add_flags() {
  local end=0
  while ((end < ${#command[@]})) && [[ ${command[end]} != -- ]]; do end=$((end + 1)); done
  command=("${command[@]:0:end}" "$@" "${command[@]:end}")
}
