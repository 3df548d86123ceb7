#!/bin/bash
# A limit on the size of files stands in for a disk that fills. Where one may be mounted, a small disk does so too.
# shellcheck source=tests/cli/common.sh
. "$RIFFLE_SOURCE/tests/cli/common.sh"

long_results=(-k 10000)
long_trace=(--repeat 500)
spilled=(--threshold 256 --host-memory 256K)
no_space='No space left on device'

# The limit is in KiB, and leaves room for what a driver writes to its cache.
limited() (
  ulimit -S -f 1000
  "$@"
)

# record_into TRACE: only the recorder is limited, and not the program that it runs.
record_into() {
  limited riffle trace -o "$1" bash -c 'ulimit -f hard; "$@"' bash "${search[@]}" "${long_trace[@]}" -q >/dev/null
}

on_small_disk() {
  mkdir disk
  unshare -rm mount -t tmpfs none disk 2>/dev/null || skip "no file system can be mounted in a namespace"
  unshare -rm "$RIFFLE_SOURCE/tests/cli/small-disk.sh" "$@"
}

# fills_the_disk STATUS MESSAGE COMMAND...
fills_the_disk() {
  fails "$1" "$2" on_small_disk 100k "${@:3}"
  assert_equal "$(ls -A left)" $'out.tsv\ntrace.json'
  is_earlier left/out.tsv
  is_earlier left/trace.json
}

test_results() {
  fails 1 'cannot write out.tsv' limited "${match[@]}" "${long_results[@]}" --trace trace.json
  has_traced clEnqueueNDRangeKernel
}

test_scores() {
  fails 1 'cannot write s.npy' limited "${search[@]}" "${long_results[@]}" -o /dev/null --scores s.npy --stats out.tsv
  test ! -e s.npy
}

test_standard_output() {
  fails 1 "standard output: $no_space" "${search[@]}" >/dev/full
}

test_stats() {
  fails 1 ": $no_space" "${match[@]}" --stats /dev/full
}

test_trace() {
  fails 1 'cannot write trace.json' limited "${match[@]}" "${long_trace[@]}" --trace trace.json
  is_earlier trace.json
}

test_spill() {
  fails 1 'set TMPDIR' limited "${match[@]}" "${spilled[@]}"
}

test_no_folder_to_spill_in() {
  fails 1 'set TMPDIR' env TMPDIR=none/such "${match[@]}" "${spilled[@]}"
}

test_generate() {
  fails 1 'cannot write out.tsv' limited riffle generate out.tsv --records 1e6
}

test_recording() {
  fails 125 'cannot write trace.json' record_into trace.json
  is_earlier trace.json
}

test_first_recording() {
  fails 125 'cannot write new.json' record_into new.json
  riffle diagnose new.json | grep Verdict
}

test_real_results() {
  fills_the_disk 1 "disk/out.tsv: $no_space" "${search[@]}" "${long_results[@]}" -o disk/out.tsv
}

test_real_trace() {
  fills_the_disk 1 "disk/trace.json: $no_space" "${search[@]}" "${long_trace[@]}" -o disk/out.tsv --trace disk/trace.json
}

test_real_recording() {
  fills_the_disk 125 "disk/trace.json: $no_space" riffle trace -o disk/trace.json "${search[@]}" "${long_trace[@]}" -q
}

test_real_spill() {
  fills_the_disk 1 ": $no_space; set TMPDIR" env TMPDIR=disk "${match[@]}" "${spilled[@]}"
}

test_real_generate() {
  fills_the_disk 1 'its disk has' riffle generate disk/out.tsv --records 1e6
}

test_real_cache() {
  use_cold_cache
  succeeds '' on_small_disk 8k env XDG_CACHE_HOME="$PWD/disk" "${match[@]}"
  is_right
  assert_equal "$(find left -path 'left/riffle/*' -type f)" ''
}

# The driver's compiler calls exit in the middle of its work.
test_real_drivers_cache() {
  skip_leak_check
  needs_pocl
  fails 1 ": $no_space; set XDG_CACHE_HOME" \
    on_small_disk 64k env XDG_CACHE_HOME="$PWD/disk" "${match[@]}" --device cpu --kernel portable
}

run_tests
