# shellcheck shell=bash
# A chain reads its command as words, wherever an option is given.

# The mock job has 1-02:03:04 left, and the margin is 120 s.
added='--resume-or-start|--max-time|93664s|'

for name in 'a --overwrite b.h5' 'a --max-time 5.h5' 'a --resume b.h5' '*' $'a\n--overwrite'; do
  submit chain gauge run --output "$name"
  ran "gauge|run|--output|$name|$added"
done
submit chain md run 'a --output b.xml' 'a --input b.pdb'
refused "needs --output"
submit chain gauge flow --output=run.h5 -- --overwrite
ran "gauge|flow|--output=run.h5|$added--|--overwrite|"
submit chain potts fit --list families.txt --scores 'out/{}.mat' --output run.h5
ran "potts|fit|--list|families.txt|--scores|out/{}.mat|--output|run.h5|$added"
submit chain sparse triangles a.mtx --output a.txt
refused "takes --resume"

submit chain gauge run --output run.h5 --overwrite
refused "can't take --overwrite"
submit chain gauge run --output run.h5 --overwrite=false
ran "gauge|run|--output|run.h5|--overwrite=false|$added"
submit chain gauge run --output Mistyped.h5 --resume --max-time=2h
ran 'gauge|run|--output|Mistyped.h5|--resume|--max-time=2h|'

echo 'beta = 6 # output = "run.h5"' >in.toml
submit chain gauge run --input in.toml
refused "needs --output"
printf 'output = "run.h5"\noverwrite = true' >in.toml
submit chain gauge run --input in.toml
refused "can't take --overwrite"
submit chain gauge run --input written-by-an-earlier-job.toml
ran "gauge|run|--input|written-by-an-earlier-job.toml|$added"

# Every form of input file that the program reads.
printf 'output = "run.h5"\nmax-time = "2h"\noverwrite = false\n' >plain.toml
printf '\xef\xbb\xbf"Output"="é.h5"\r\n\t MAX_TIME = 02:00:00 # a = b\r\n' >windows.toml
tr '\n' '\r' <plain.toml >old-mac.toml
iconv -t UTF-16 plain.toml >little.toml
{ printf '\xfe\xff' && iconv -t UTF-16BE plain.toml; } >big.toml
gzip <little.toml >packed.toml
for form in plain windows old-mac little big packed; do
  submit chain gauge run --input "$form.toml"
  ran "gauge|run|--input|$form.toml|--resume-or-start|"
done

# ends STATUS CALL expects a part with that status to make that call of scontrol.
ends() {
  PROGRAM_STATUS=$1 submit chain gauge run --output run.h5
  expect status "${status:?}" "$1"
  expect scontrol "$(<"$RECORDS/scontrol")" "$2"
}

ends 3 'requeue 77'
ends 0 ''
ends 2 ''
JOB_STATE=COMPLETING ends 3 ''
SLURM_RESTART_COUNT=100 ends 3 ''
