#!/bin/bash
# Traces, diagnoses and cures on the driver that RIFFLE_DRIVER names, `intel` or `rusticl`. tools/check-drivers runs this.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

diagnose_loop() {
  riffle trace --quiet -o trace.json -- "$RIFFLE_COPY_LOOP" "$1"
  riffle diagnose trace.json | tee report.txt >&2
}

has_no_stamps() {
  riffle devices >devices.txt
  grep -q 'rusticl 22\.' devices.txt
}

# A busy host may take the verdict away, but it can never give another.
is_bound_by_copies() {
  grep -qE '^Verdict +(link-bound|none: the host was too busy)' report.txt
  grep -qE "^upload +$1 +8 +256 MiB" report.txt
  grep -qE "^download +$1 +1 +32 MiB" report.txt
}

test_it_is_the_only_driver() {
  riffle devices >devices.txt
  assert_equal "$(grep -c '^ *Driver' devices.txt)" 1
  grep -qiE "^ *Driver +$RIFFLE_DRIVER" devices.txt
}

test_a_loop_of_writes() {
  diagnose_loop buffer
  if has_no_stamps; then
    grep -q '^Verdict  none: 9 of 9 transfers and kernels have no device times' report.txt
    lacks -e -bound report.txt
  else
    is_bound_by_copies heap
  fi
}

test_a_loop_of_usm_copies() {
  [[ $RIFFLE_DRIVER == intel ]] || skip "it needs Intel's USM"
  diagnose_loop usm
  is_bound_by_copies heap
  grep -q clSharedMemAllocINTEL report.txt
  lacks -e '^Note' -e '^Health' report.txt
  diagnose_loop pinned-usm
  is_bound_by_copies vendor-pinned
}

# The cures reuse buffers once a queue has finished, so under them clFinish must wait even where the driver's does not.
test_a_cured_finish_waits() {
  riffle cure -- "$RIFFLE_COPY_LOOP" flushed
}

test_a_traced_match() {
  riffle generate gallery.npy --records 100000 --probes probes.npy --probe-count 8
  riffle match gallery.npy probes.npy --metric hamming --kernel portable -o portable.tsv
  riffle match gallery.npy probes.npy --metric hamming --trace trace.json -o auto.tsv
  cmp portable.tsv auto.tsv
  riffle diagnose trace.json | tee report.txt >&2
  if has_no_stamps; then
    grep -q '^Verdict  none: .* no device times' report.txt
  else
    grep -qE '^Verdict +([a-z]+-bound|none: maps held)' report.txt
  fi
  lacks '^Health' report.txt
}

run_tests
