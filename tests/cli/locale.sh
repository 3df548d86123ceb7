#!/bin/bash
# A locale with a decimal comma changes nothing, in riffle or in a program that has taken its numbers from it.
# shellcheck source=tests/cli/common.sh
. "$RIFFLE_SOURCE/tests/cli/common.sh"

make_locale() {
  mkdir ../locales
  localedef -i de_DE -f ISO-8859-1 ../locales/de_DE.ISO-8859-1
}

set_up make_locale

# Under LOCPATH, each call of glibc's newlocale leaks.
in_german() {
  env ASAN_OPTIONS="$ASAN_OPTIONS:detect_leaks=0" LOCPATH="$scratch/locales" LC_ALL=de_DE.ISO-8859-1 "$@"
}

plain() {
  LC_ALL=C riffle "$@"
}

german() {
  in_german riffle "$@"
}

hosted() {
  in_german "$RIFFLE_LOCALISED" "$@"
}

# Calls the function in a folder for each of the three ways to run riffle, which is its argument. All must write the same.
all_agree() {
  local way
  for way in plain german hosted; do
    mkdir "$way"
    cd "$way" || return
    "$1" "$way"
    cd ..
  done
  diff -r plain german
  diff -r plain hosted
  is_tidy
}

has_no_decimal_comma() {
  lacks -E '[0-9],[0-9]+ ?([mnµ]?s|[kMG]i?B|%|times)' "$1"
}

write_results() {
  local kind
  for kind in tsv csv json npy ivecs; do
    "$1" match ../gallery.npy ../probes.npy --metric tanimoto -k 3 --threshold 0.45 --chunk 0.25M -q -o "r.$kind" \
      --scores "$kind.npy"
  done
}

test_results() {
  all_agree write_results
  grep -E $'\t0\\.[0-9]+$' hosted/r.tsv
  is_json hosted/r.json
}

read_inputs() {
  "$1" match ../points.csv ../commas.csv -q >r.tsv
  "$1" generate g.npy --records 1.5e3 --dim 2 >next
  "$1" info g.npy >info.txt
  "$1" info g.npy --json >info.json
  "$1" devices --json | grep -v bytes >devices.json
}

test_inputs() {
  printf '1.5,2.25\n0.5,1e-1\n' >points.csv
  printf '1,5;2,25\n0,5;0,1\n' >commas.csv
  all_agree read_inputs
  grep $'\t5.622' hosted/r.tsv
  grep '11.7 KiB' hosted/info.txt
}

test_a_comma_in_an_option() {
  fails 2 'write it with a decimal point' hosted match gallery.npy probes.npy --threshold 0,7
}

list_built_programs() {
  XDG_CACHE_HOME=$PWD/../cache-$1 "$1" match ../gallery.npy ../probes.npy --metric tanimoto -q >r.tsv
  ls "../cache-$1/riffle/kernels" >programs
}

test_build_options() {
  use_cold_cache
  all_agree list_built_programs
  test -s hosted/programs
}

test_stats_and_trace() {
  succeeds Verdict hosted "${match[@]:1}" --stats stats.json --trace trace.json
  is_right
  is_json stats.json
  has_traced '"dur":[0-9]*\.'
  grep '"seconds": [0-9]\.' stats.json
  has_no_decimal_comma errors
}

test_recording() {
  succeeds recorded german trace -o trace.json "$RIFFLE_LOCALISED" "${match[@]:1}"
  is_right
  has_traced '"dur":[0-9]*\.'
}

test_bench() {
  use_cold_cache
  succeeds '' hosted bench link --size 0.5M --repeat 1 --json >bench.json
  succeeds '' hosted bench link --size 0.5M --repeat 1 >table
  is_json bench.json
  grep '"median_seconds": [0-9]\.' bench.json
  has_no_decimal_comma table
}

write_reports() {
  "$1" diagnose "$stored_trace" --link ../link.json >report
  "$1" diagnose "$stored_trace" --link ../link.json --json >report.json
}

test_diagnose() {
  echo '{"format": 1, "device": "A", "results": [],
         "link": {"upload_bytes_per_second": 2.5e10, "download_bytes_per_second": 1.5e10}}' >link.json
  all_agree write_reports
  is_json hosted/report.json
  grep '"seconds_lost": [0-9]\.' hosted/report.json
}

run_tests
