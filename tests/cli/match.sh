#!/bin/bash
# riffle match, as scripts use it.
# shellcheck source=tests/cli/common.sh
. "$RIFFLE_SOURCE/tests/cli/common.sh"

# has_rows FILE ROW...: the file is exactly the header and these rows, which are written with spaces for tabs.
has_rows() {
  assert_equal "$(<"$1")" "$(printf '%s\n' 'probe rank record score' "${@:2}" | tr ' ' '\t')"
}

test_planted_probes() {
  riffle generate gallery.npy --records 10000 --probes probes.npy --probe-count 20 --truth truth.tsv
  "${search[@]}" -k1 | cut -f 1,3 | cmp - truth.tsv
}

test_summary() {
  succeeds '200 matches for 20 probes in 10,000 records' "${search[@]}"
  grep -F '(auto: ' errors
  lacks $'\r' errors
  "${search[@]}" --quiet 2>said
  test ! -s said
}

test_progress_on_a_terminal() {
  script -qec "timeout --foreground 60 ${endless_match[*]} & echo \$! >pid; wait" /dev/null | {
    grep -a -m 1 -z -o 'Searching \[' <(stdbuf -o0 tr '\r' '\0') >screen
    kill "$(<pid)"
    cat >/dev/null
  }
  assert_equal "$(tr -d '\0' <screen)" 'Searching ['
}

# The last mention of row 100 wins, so probe 0 has no twin.
updates_rows_100_to_118() {
  sha256sum gallery.npy >sum
  "${search[@]}" --update-rows rows.txt --update-records probes.npy --threshold 0 | sed -n '1,2p;$p' >found
  has_rows found '1 1 101 0' '19 1 100 0'
  sha256sum --check sum
}

test_updates() {
  printf '%s\n' {100..118} 100 >rows.txt
  updates_rows_100_to_118
}

test_updates_from_a_spreadsheet() {
  printf '%s\r\n' $'\xef\xbb\xbfrow' {100..118} '' >rows.txt
  printf 100 >>rows.txt
  updates_rows_100_to_118
}

test_self_sees_updates() {
  printf '%s\n' 00000000000000ff 000000000000ff00 0000000000ff0000 >g.txt
  echo 2 >rows.txt
  echo 00000000000000ff >new.txt
  riffle match g.txt --self --threshold 0 --update-rows rows.txt --update-records new.txt >found
  has_rows found '0 1 2 0'
}

test_cosine_of_a_huge_probe() {
  printf '%s\n' 1,0,0 1,1,0 >g.csv
  printf '%s\n' 1e20,0.5,0 3,0,0 >p.csv
  riffle match g.csv p.csv --format table --metric cosine -k 1 >found
  has_rows found '0 1 0 1' '1 1 0 1'
}

test_several_files() {
  riffle match probes.npy gallery.npy probes.npy --probes probes.npy --metric hamming --threshold 0 >found
  assert_equal "$(tail -n 2 found)" $'19\t1\t19\t0\n19\t2\t10039\t0'
}

test_record_above_32_bits() {
  truncate -s 4294967400 sparse.raw
  printf '\xff' >probe.raw
  dd if=probe.raw of=sparse.raw bs=1 seek=4294967350 conv=notrunc status=none
  riffle match sparse.raw probe.raw --format raw --record-bytes 1 -k 2 >found
  has_rows found '0 1 4294967350 0' '0 2 0 8'
}

run_tests
