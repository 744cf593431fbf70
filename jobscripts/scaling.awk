# Tabulates the JSON of `lockstep bench`, which has one key on a line. Awk, unlike jq, is on every
# cluster. On the command line, kind=, ranks= and size= precede each file, and the first file of
# each kind (strong or weak) is from one rank.

function value(text) {
  text = $0
  sub(/^[^:]*: "?/, "", text)
  sub(/"?,?$/, "", text)
  return text
}

function complain(text) {
  complaints = complaints text "\n"
}

FNR == 1 { step = 0 }
/^  "/ { in_steps = /^  "steps":/ }

/^  "ranks":/ && value() != ranks {
  complain(FILENAME " is from " value() " ranks, not " ranks ": check the launcher's MPI plug-in")
}

/^  "digest":/ && kind == "strong" {
  if (ranks == 1) digest = value()
  if (value() != digest) complain("the digest on " ranks " ranks is " value() ", not " digest)
}

in_steps && /^      "/ {
  split($0, quoted, "\"")
  field[quoted[2]] = value()
}

in_steps && /^    }/ {
  if (++step > steps) steps = step
  if (ranks == 1) {
    title[step] = field["name"] ": " field["step"]
    alone[step] = field["time_ms"]
  }
  ideal = kind == "strong" ? alone[step] / ranks : alone[step]
  rows[step] = rows[step] sprintf("%-7s %6d %16s %10.4g %11.4g %17.4g %9.0f%%\n", kind, ranks, size,
    field["time_ms"], field["compute_ms"], field["communication_ms"], 100 * ideal / field["time_ms"])
}

END {
  for (step = 1; step <= steps; step++) {
    printf "%s\n%-7s %6s %16s %10s %11s %17s %10s\n%s\n", title[step], "scaling", "ranks", "size",
      "time_ms", "compute_ms", "communication_ms", "efficiency", rows[step]
  }
  if (!steps || digest == "") complain("the results hold no steps or no digest")
  if (complaints) {
    printf "%s", complaints
    exit 1
  }
  print "strong scaling: every digest is " digest
}
