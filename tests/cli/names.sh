#!/bin/bash
# Any bytes may name a file, in any locale, and every JSON that quotes a name stays valid.
# shellcheck source=tests/cli/common.sh
. "$RIFFLE_SOURCE/tests/cli/common.sh"

# One name with each difficulty: a leading dash, spaces, quotes, a format, accents, a newline, and invalid UTF-8.
name=$'-a b\'"%s$x\\\xc3\xa9\n\xe9\xff'

in_locale() {
  export LC_ALL=$1
  "$2"
  is_tidy
  is_earlier out.tsv
}

try_generate() {
  local next
  next=$(riffle generate --records 10000 --probes "$name.p" --probe-count 20 --truth "$name.t" -- "$name.npy")
  test -s "./$name.t"
  eval "$next" | cmp - right.tsv
}

try_match() {
  cp -- gallery.npy "$name.npy"
  gzip <probes.npy >"$name.gz"
  riffle match --metric hamming -o "$name.tsv" --scores "$name-s.npy" --stats "$name.stats" --trace "$name.json" \
    -- "$name.npy" "$name.gz"
  cmp -- "$name.tsv" right.tsv
  test -s "./$name-s.npy"
  is_json "$name.stats" "$name.json"
}

try_match_options() {
  cp -- probes.npy "$name.npy"
  seq 0 19 >"$name.rows"
  printf '\xe9 "%d\n' {1..20} >"$name.ids"
  succeeds 'is not UTF-8' riffle match gallery.npy --metric hamming --probes "$name.npy" --update-rows "$name.rows" \
    --update-records "$name.npy" --probe-ids "$name.ids" --threshold 0 -o "$name.json"
  is_json "$name.json"
  assert_equal "$(grep -c probe_id "./$name.json")" 20
}

try_info() {
  printf 'A title\n\n1.5,2.5,3\n' >"$name.csv"
  riffle info -- "$name.csv" | grep 'a b.*é'
  riffle info --json -- "$name.csv" >info.json
  is_json info.json
  grep 'é.*as a title' info.json
}

try_trace_and_diagnose() {
  local said
  ln -s "$RIFFLE_PROGRAM" "./$name"
  mkdir "x$name"
  TMPDIR=$PWD/x$name riffle trace -o "$name.json" "./$name" "${search[@]:1}" -q -o "$name.tsv" 2>said
  cmp -- "$name.tsv" right.tsv
  is_json "$name.json"
  said=$(<said)
  eval "${said#*next: } --json" >report.json
  is_json report.json
}

try_bench_and_diagnose() {
  XDG_CACHE_HOME=$PWD/$name.cache riffle bench link --size 64K --repeat 1 --json >"$name.json"
  rm -r "./$name.cache"
  sed -i 's/^{/{"link": {"upload_bytes_per_second": 1e9, "download_bytes_per_second": 1e9},/' "./$name.json"
  riffle diagnose --link "$name.json" "$stored_trace"
}

names_the_missing_file() {
  if riffle "$@" -- "$name" 2>said; then
    fail "riffle $1 found a file that does not exist"
  fi
  grep -q 'a b.*é' said
  iconv -f UTF-8 -t UTF-8 said
}

try_messages() {
  names_the_missing_file match --self
  names_the_missing_file info
  names_the_missing_file diagnose
  names_the_missing_file trace -o t.json
}

for locale in C C.UTF-8; do
  for function in $(compgen -A function try_); do
    run_case "$locale/${function#try_}" in_locale "$locale" "$function"
  done
done

test_a_programs_own_separator() {
  succeeds '' riffle trace -o trace.json echo a -- b -- -c >said
  assert_equal "$(<said)" 'a -- b -- -c'
}

run_tests
