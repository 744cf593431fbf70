# shellcheck shell=bash
# submit finds where sbatch's options end, as sbatch would.

# passes PARSED OPTION... expects sbatch to read the options so, after the settings.
passes() {
  submit "${@:2}" one-node gauge run
  ran 'gauge|run|'
  recorded sbatch "'B:USR1@120' $1 -- '${jobscripts:?}/one-node.sbatch' 'gauge' 'run'"
}

passes "--time '12:00:00' -N '2'" --time 12:00:00 -N 2
passes "--time '12:00:00' -N '2'" --time=12:00:00 -N2
passes "-Q -v -N '2'" -QvN 2
passes "--comment 'two words' -J '-x'" --comment 'two words' -J -x
passes "--nice '' --exclusive '' -k '' --parsable" --nice --exclusive -k --parsable
passes "--wait-all-nodes '1' --wait" --wait-all-nodes 1 --wait
passes "--exclude 'n1' --exclusive ''" --exclud n1 --exclus
passes "--account 'gauge' -p 'scan' --job-name 'chain' --output 'logs/scan'" \
  --account gauge -p scan --job chain --output logs/scan
passes "--site-value '3' --site-switch" --site-value 3 --site-switch
passes "--time '5'" --time 5 --

submit --parsable one-nod gauge run
refused "no script is named 'one-nod'"
submit --time
refused usage
submit -N 2 chain
refused usage

mkdir elsewhere
echo 'output = "run.h5"' >elsewhere/in.toml
echo 'beta = 6' >in.toml
for form in '-D elsewhere' -Delsewhere '--chdir elsewhere' --chdir=elsewhere; do
  read -ra words <<<"$form"
  submit "${words[@]}" chain gauge run --input in.toml --max-time 1h
  ran 'gauge|run|--input|in.toml|--max-time|1h|--resume-or-start|'
done

submit gauge 'my input.toml' 'my run.h5' --updates 5
ran 'gauge|run|--input|my input.toml|--output|my run.h5|--updates|5|--resume-or-start|'
attempt sbatch "$jobscripts/gauge.sbatch" in.toml a/b.sbatch
ran 'gauge|run|--input|in.toml|--output|a/b.sbatch|--resume-or-start|'
submit gauge in.toml --updates 5
refused usage
submit gauge in.toml run.h5 --overwrite
refused "can't take --overwrite"

# The sweep's own sizes would lose to this one, and its table would be wrong.
submit scaling gauge results --size=8,8,8,8
expect status "${status:?}" 2
recorded log "the sweep sets --size"
