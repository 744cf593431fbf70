# shellcheck shell=bash
# What the job scripts and submit share. Settings belong in site.sh.
set -euo pipefail

jobscripts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
readonly stopped=3 # The program's status when it has saved and stopped early.

say() { echo "jobscripts: $*" >&2; }

refuse() {
  say "$@"
  exit 2
}

# shellcheck source=site.sh
source "$jobscripts/site.sh" || refuse "can't read the settings"
for setting in LOCKSTEP_{GPUS,CORES,RANKS,MARGIN,RESTARTS,RETRIES}; do
  [[ ${!setting} =~ ^(0|[1-9][0-9]*)?$ ]] || refuse "$setting is '${!setting}', not a whole number"
done

# split_words WHAT TEXT sets `words`. Quotes and backslashes keep a blank within a word.
split_words() {
  xargs true <<<"$2" 2>/dev/null || refuse "$1 has a quote that isn't closed: $2"
  mapfile -d '' words < <(xargs -r printf '%s\0' <<<"$2")
  ((${#words[@]} > 0)) || refuse "$1 is empty"
}

# shellcheck source=arguments.sh
source "$jobscripts/arguments.sh"
# shellcheck source=faults.sh
source "$jobscripts/faults.sh"

# Whether the job has GPUs. A count reads 4 or a100:4, and SLURM_JOB_GPUS lists indices from 0.
has_gpus() {
  local count
  for count in SLURM_GPUS{,_ON_NODE,_PER_NODE,_PER_SOCKET,_PER_TASK}; do
    [[ ! ${!count:-} =~ (^|:)[1-9][0-9]*(,|$) ]] || return 0
  done
  [[ -n ${SLURM_JOB_GPUS:-} ]]
}

# Checks the allocation, loads the modules, and sets `program`.
prepare() {
  # Without a trap these signals would end the shell, and with it the job, before the ranks save.
  warned='' terminated=''
  trap 'warned=1' USR1
  trap 'terminated=1' TERM

  if ((LOCKSTEP_GPUS > 0)) && [[ -z ${SLURM_GPUS_PER_NODE:-} ]] && ! has_gpus; then
    say "this job asked for no GPU, because sbatch doesn't read site.sh. Use $jobscripts/submit," \
      "or give sbatch --gpus-per-node, or set LOCKSTEP_GPUS=0 if you mean the CPU"
  fi

  if [[ -n $LOCKSTEP_MODULES ]]; then
    local modules
    read -ra modules <<<"$LOCKSTEP_MODULES"
    set +u # Module systems read unset variables.
    module load "${modules[@]}" || refuse "can't load LOCKSTEP_MODULES: $LOCKSTEP_MODULES"
    set -u
  fi

  local candidates=(build/lockstep "$jobscripts/../build/lockstep" lockstep) candidate
  [[ -z $LOCKSTEP ]] || candidates=("$LOCKSTEP")
  for candidate in "${candidates[@]}"; do
    program=$(type -P "$candidate") && break
  done
  [[ -n $program ]] || refuse "found no program (tried ${candidates[*]}): set LOCKSTEP"

  # Otherwise a rank would take its share of cores that the job sees but wasn't given.
  export OMP_NUM_THREADS=${OMP_NUM_THREADS:-${SLURM_CPUS_PER_TASK:-1}}
  # Ranks need the modules' paths even if the job was submitted with --export=NONE.
  export SLURM_EXPORT_ENV=ALL
  # This reaches mpirun's ranks too, since mpirun starts its daemons through srun.
  export LOCKSTEP_PEER_TIMEOUT
  # Killing at the first non-zero exit would hit ranks that are still exiting with status 3, and
  # report 137. SLURM_WAIT still ends the step if one rank dies. As environment variables, these
  # settings reach an srun inside any launcher.
  export SLURM_KILL_BAD_EXIT=0 SLURM_WAIT=${SLURM_WAIT:-30}
}

ranks_per_node() { echo "${SLURM_TASKS_PER_NODE%%[(,]*}"; }

# Sets `launcher` for $1 ranks on as few nodes as hold them, or if $1 is empty for the whole job.
choose_launcher() {
  local ranks=$1 words word at options=()
  split_words LOCKSTEP_LAUNCHER "$LOCKSTEP_LAUNCHER"
  # A command such as env may come first. The user's options come last, and so win.
  for at in "${!words[@]}"; do
    [[ ! ${words[at]##*/} =~ ^(srun|(mpirun|mpiexec)[^=]*)$ || ${words[at]} == *=* ]] || break
  done
  case ${words[at]##*/} in
    srun)
      options=(--kill-on-bad-exit=0 "--wait=$SLURM_WAIT")
      # Some versions of srun don't inherit --cpus-per-task from the job. NCCL needs each rank to
      # see its peers' GPUs.
      options+=("--cpus-per-task=${SLURM_CPUS_PER_TASK:-1}" --gpu-bind=none)
      [[ -z $ranks ]] || options+=("--nodes=$(((ranks - 1) / $(ranks_per_node) + 1))")
      ;;
    mpirun* | mpiexec*)
      # By default a rank's threads could all be bound to one core.
      options=(--bind-to none)
      for word in "${words[@]:at}"; do
        [[ ! $word =~ ^--?(bind-to|map-by) ]] || options=()
      done
      ;;
    *) export SRUN_CPUS_PER_TASK=${SLURM_CPUS_PER_TASK:-1} ;; # It may wrap srun.
  esac
  launcher=("${words[@]:0:at+1}" "${options[@]}" "${words[@]:at+1}")
  [[ -z $ranks ]] || launcher+=(-n "$ranks")
}

# launch [-n RANKS] COMMAND... runs a lockstep command, and returns its status.
#
# SLURM warns only this shell, since mpirun's ranks on this node belong to no job step. Both
# launchers pass SIGUSR1 on at once, whereas SIGTERM makes them kill the ranks.
launch() {
  local ranks='' pid='' interrupted status pipe errors
  if [[ ${1:-} == -n ]]; then
    ranks=$2
    shift 2
  fi
  (($# > 0)) || refuse "give a lockstep command, such as: gauge run --output run.h5"
  choose_launcher "$ranks"
  # Left to choose, the program could take the CPU, and the job's GPUs would be paid for in vain.
  local command=("$@")
  read_command "$@"
  if has_gpus && ! names_backend; then add_flags --backend cuda; fi

  if is_long "$@"; then
    trap 'warned=1 interrupted=1; kill -USR1 "$pid" 2>/dev/null || true' USR1
    trap 'terminated=1 interrupted=1; kill -USR1 "$pid" 2>/dev/null || true' TERM
    [[ -z $warned ]] || { say "warned before the run began" && return "$stopped"; }
  else
    # This command has no checkpoint to save, so it may run until the time limit.
    trap 'interrupted=1' USR1
    trap 'terminated=1 interrupted=1; kill -TERM "$pid" 2>/dev/null || true' TERM
  fi
  [[ -z $terminated ]] || return 1

  say "running$(printf ' %q' "${launcher[@]}" "$program" "${command[@]}")"
  # This opens both ends of a pipe that needs no file.
  exec {pipe}<> <(:)
  exec {errors}<"/dev/fd/$pipe"
  # A trap can't run during a foreground command, but it does interrupt `read` and `wait`.
  "${launcher[@]}" "$program" "${command[@]}" 2>&"$pipe" {pipe}>&- {errors}<&- &
  pid=$!
  exec {pipe}>&-
  relay_errors "$errors" "$pid"
  while true; do
    interrupted='' status=0
    wait "$pid" || status=$?
    [[ -n $interrupted ]] || break
  done
  exec {errors}<&-
  trap 'warned=1' USR1
  trap 'terminated=1' TERM
  # Ranks that get SIGUSR1 before they have installed a handler die of the signal, with no work
  # lost.
  if [[ -n $warned ]] && ((status == 128 + $(kill -l USR1))); then status=$stopped; fi
  if reported_loss && is_loss "$status"; then status=$lost_contact; fi
  return "$status"
}

# Prints a field of this job, named as in squeue's --format.
job_field() { squeue --noheader --states=all --jobs="$SLURM_JOB_ID" --format="$1"; }

# Prints the seconds in [[D-]H:]MM:SS.
seconds_in() {
  [[ $1 =~ ^(([0-9]+)-)?(([0-9]+):)?([0-9]+):([0-9]+)$ ]] || return 1
  local part=("${BASH_REMATCH[@]}")
  echo $((((10#0${part[2]} * 24 + 10#0${part[4]}) * 60 + 10#${part[5]}) * 60 + 10#${part[6]}))
}
