#!/bin/bash
# A trace whose name ends in .gz is compressed by every command that writes one.
# shellcheck source=tests/cli/common.sh
. "$RIFFLE_SOURCE/tests/cli/common.sh"

is_a_compressed_trace() {
  gzip -dc "$1" >plain.json
  grep riffle_end plain.json
  riffle diagnose "$1" --json >from-gzip
  riffle diagnose plain.json --json | cmp - from-gzip
}

test_trace() {
  riffle trace -o t.json.gz -- "$RIFFLE_SUBJECT" kernels
  is_a_compressed_trace t.json.gz
}

test_trace_over_an_earlier_file() {
  echo earlier >t.json.gz
  riffle trace -o t.json.gz -- "$RIFFLE_SUBJECT" kernels
  is_a_compressed_trace t.json.gz
}

test_match() {
  "${search[@]}" --trace t.json.gz >found
  is_a_compressed_trace t.json.gz
}

run_tests
