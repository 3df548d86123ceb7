#!/bin/bash
# Under any limit on its address space, a command gives the right result, or fails and names memory.
# shellcheck source=tests/cli/common.sh
. "$RIFFLE_SOURCE/tests/cli/common.sh"

# sweep LOW STEP HIGH EXPECTED COMMAND...: tries those limits, in MiB, and then an ample one. Some limit must be too
# low, and where the command passes, out.tsv must equal the file EXPECTED.
sweep() {
  local limit status expected=$4 refused=no
  skip_if_sanitized "a sanitizer reserves more address space than any limit"
  for limit in $(seq "$1" "$2" "$3") 1000000; do
    echo earlier >out.tsv
    echo "under $limit MiB:" >&2
    status=0
    (ulimit -c 0 -v $((limit * 1024)) && "${@:5}") 2>said || status=$?
    cat said >&2
    case $status in
    0) cmp out.tsv "$expected" ;;
    1)
      refused=yes
      is_earlier out.tsv
      grep -qE 'memory|ulimit -v' said
      ;;
    # 127 is the dynamic loader's, before Riffle starts, and 134 that of a driver that aborts as it loads.
    127 | 134)
      is_earlier out.tsv
      test -s said
      lacks GLib said
      ;;
    *) fail "exit code $status" ;;
    esac
    is_tidy
  done
  assert_equal "$refused" yes
  cmp out.tsv "$expected"
}

# Only a command that succeeds replaces out.tsv.
printing() {
  "$@" >printed && mv printed out.tsv
}

with_no_cache() {
  rm -rf cache
  "$@"
}

test_starting() {
  sweep 8 2 40 right.tsv "${match[@]}"
}

test_match() {
  sweep 200 20 700 right.tsv "${match[@]}"
}

test_compiling() {
  use_cold_cache
  sweep 300 60 1200 right.tsv with_no_cache "${match[@]}"
}

test_coverage() {
  skip_if_sanitized "a sanitizer reserves more address space than any limit"
  riffle generate other.npy --records 10000 --probes many.npy --probe-count 1000
  { seq 999 && echo 1; } >scattered.txt
  local many=(riffle match other.npy many.npy --metric hamming --probe-groups scattered.txt --group-score coverage)
  "${many[@]}" --threshold 0 >few.tsv
  ulimit -c 0 -v 800000
  "${many[@]}" --threshold 0 >few.tsv || skip "the driver needs more address space"
  exits 1 'memory' "${many[@]}" --threshold 256
  lacks GLib errors
}

test_decoding() {
  repeat 1500000 00ff00ff00ff00ff >long.txt
  riffle info long.txt >long
  sweep 20 10 80 long printing riffle info long.txt
}

test_generate() {
  sweep 8 4 80 gallery.npy riffle generate out.tsv --records 10000
}

test_diagnose() {
  riffle diagnose "$stored_trace" >report
  sweep 8 3 80 report printing riffle diagnose "$stored_trace"
}

run_tests
