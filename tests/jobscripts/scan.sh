# shellcheck shell=bash
# A scan keeps each value whole, and its tasks share no output.

# scanned VALUE... expects a task for each, from --potential ... runs inflation passage.
scanned() {
  local value lines=()
  for value in "$@"; do
    lines+=("inflation|passage|--potential|$value|--output|runs/potential-${value//\//_}.h5|--resume-or-start|")
  done
  ran "${lines[@]}"
}

scan() { submit scan --potential "$@" runs inflation passage; }

scan $'a b\nc'
scanned a b c
awkward=('a b.txt' "it's" 'x/y z' '*' '&' -1 '{}' 'a --overwrite b' 'back\slash' 'é')
scan "${awkward[@]}"
scanned "${awkward[@]}"
scan "'a b.txt' \"c d\" e\\ f *"
scanned 'a b.txt' 'c d' 'e f' '*'
touch 'my table.txt'
scan my*.txt
scanned 'my table.txt'

scan "it's"
refused "quote that isn't closed"
scan ' '
refused "is empty"
scan a ''
refused "'' is no value"
scan a --plain b
refused "'--plain' is no value"
scan a b a
refused "give each value once"
scan a/b a_b
refused "'a/b' and 'a_b' would both write 'runs/potential-a_b.h5'"
scan
refused usage
submit scan --k 3 4 runs sparse truss a.mtx
refused usage
for mistake in '--output=a.h5:leave out --output' '--beta=6:the scan sets --beta' '--overwrite:--overwrite'; do
  submit scan --beta 5 6 runs gauge run "${mistake%:*}"
  refused "${mistake#*:}"
done

fit() { submit scan --identity 0.7 0.8 runs potts fit "$@"; }

# shares FILE SOURCE
shares() { refused "would both write '$1': put {}, for the value, into the name that the command line gives for $2"; }

for before in '' '-n 5' -n5 -A -AR '-An 5' --rescale --json '--iterations 5' '-d -1' '-r {}.raw' --; do
  read -ra words <<<"$before"
  fit a.aln "${words[@]}" scores
  shares scores SCORES
done
fit '{}.aln' 'my scores.txt'
shares 'my scores.txt' SCORES
fit a.aln '{}/../scores'
shares 0.8/../scores SCORES
fit a.aln
refused "takes an alignment and a scores file"
for form in '-r x' -rx -Arx '-Ar x' '--raw x' --raw=x '-r {} -r x'; do
  read -ra words <<<"$form"
  fit a.aln '{}.mat' "${words[@]}"
  shares x --raw
done
for name in --model --ranked --mutations; do
  fit a.aln /dev/null "$name" x
  shares x "$name"
done
# An input may be shared, whatever it is called.
fit alignment.mat '{} s' -i start.mat -r'{}.raw'
ran "potts|fit|alignment.mat|0.7 s|-i|start.mat|-r0.7.raw|--identity|0.7|--output|runs/identity-0.7.h5|--resume-or-start|" \
  "potts|fit|alignment.mat|0.8 s|-i|start.mat|-r0.8.raw|--identity|0.8|--output|runs/identity-0.8.h5|--resume-or-start|"
submit --hold scan --seed 1 2 runs inflation passage --model slow-roll
ran
submit --hold scan --identity 0.7 runs potts fit a.aln scores
ran

# Each alignment in a list has its own scores, which by default lie beside the run file.
printf 'x/a.aln\nb.fasta\n' >ab.txt
echo a.aln >a.txt
printf 'c.aln\n' >c.txt
printf 'd.aln\r\n\r\n"y/b.a3m.gz"\r\n' >db.txt
fit --list a.txt
shares runs/a.mat --scores
fit --list a.txt --scores 'out/{{}}.mat'
shares out/a.mat --scores
fit --list written-by-an-earlier-job.txt
refused "would both write"
fit --list a.txt --scores 'out/{}.mat' --ranked pairs.tsv
shares pairs.a.tsv --ranked
fit --list ab.txt a.aln '{}.mat'
refused "takes no alignment or scores file"
fit --list ab.txt --scores '{}/{{}}.mat'
ran "potts|fit|--list|ab.txt|--scores|0.7/{}.mat|--identity|0.7|--output|runs/identity-0.7.h5|--resume-or-start|" \
  "potts|fit|--list|ab.txt|--scores|0.8/{}.mat|--identity|0.8|--output|runs/identity-0.8.h5|--resume-or-start|"
submit --hold scan --list ab.txt c.txt runs potts fit --ranked pairs.tsv
ran
printf '%s/msa.a3m\n' e f >ef.txt
printf '%s/msa.a3m\n' g h >gh.txt
submit --hold scan --list ef.txt gh.txt runs potts fit
ran
submit scan --list ab.txt db.txt runs potts fit
shares runs/b.mat --scores

md() { submit --hold scan --seed 1 2 runs md run a.xml a.pdb "$@"; }

for name in state log trajectory; do
  md "--$name" x
  shares x "--$name"
  echo "${name^^} = 'my # {}' # a remark" >in.toml
  md --input in.toml
  shares 'my # {}' "--$name"
  md "--$name" '{}' --input in.toml
  ran
done

# With an input file for each task, it is the names within them that must differ.
echo 'log = "one.csv"' >1.toml
echo 'log = "two.csv"' >2.toml
md --input '{}.toml'
ran
echo 'state = "./one.csv"' >2.toml
md --input '{}.toml'
shares ./one.csv --state
submit scan --input 1.toml 2.toml runs md minimize a.xml a.pdb
shares ./one.csv --state

# By plain sbatch, each task makes the same checks.
attempt sbatch --array=0-1 "${jobscripts:?}/scan.sbatch" --identity '0.7 0.8' runs potts fit a.aln scores
expect status "${status:?}" 2
recorded log "would both write 'scores'"
attempt sbatch --array=2-2 "$jobscripts/scan.sbatch" --beta 5 6 runs gauge run
expect status "$status" 2
recorded log "need --array=0-1"
