#!/bin/bash
# SIGINT and SIGTERM at each stage. A FIFO or the gate holds the command there, so nothing rests on timing.
# shellcheck source=tests/cli/common.sh
. "$RIFFLE_SOURCE/tests/cli/common.sh"

traced=("${endless_match[@]}" --trace trace.json)
hash=00ff00ff00ff00ff

# Returns once the command, which is $!, has opened the FIFO `in`. Descriptor 3 feeds it.
start_reading() {
  mkfifo in
  "$@" &
  exec 3>in
}

# Returns once the command, which is $!, has written to the FIFO `pipe`, which has no room for the rest.
start_writing() {
  mkfifo pipe
  "$@" &
  exec 3<pipe
  head -c 1 <&3 >/dev/null
}

drain() {
  cat <&3 >drained
  wait $!
}

feed_for_ever() {
  yes "$hash" >&3 2>/dev/null
  wait $!
}

# interrupt COMMAND...: signals $!, and then runs the command, which waits for it.
interrupt() {
  kill "-$signal" $!
  fails $((128 + $(kill -l "$signal"))) 'riffle: interrupted' "$@"
}

stage_match_opening() {
  mkfifo in never
  riffle match in never -o out.tsv &
  repeat 9 "$hash" >in
  interrupt wait $!
}

stage_match_reading() {
  start_reading riffle match in probes.npy -o out.tsv --trace trace.json
  head -c 9000 gallery.npy >&3
  interrupt wait $!
  is_earlier trace.json
}

stage_match_decoding() {
  start_reading riffle match in --self -o out.tsv
  repeat 99999 "$hash" >&3
  interrupt feed_for_ever
}

stage_match_opening_the_device() {
  hold clGetDeviceIDs 1 "${traced[@]}"
  interrupt release
  has_traced place
}

stage_match_placing() {
  hold clCreateBuffer 1 "${traced[@]}" --transfer pageable
  interrupt release
  has_traced clCreateBuffer
}

stage_match_compiling() {
  use_cold_cache
  hold clBuildProgram 1 "${traced[@]}"
  interrupt release
  has_traced clBuildProgram
}

stage_match_stuck_compiling() {
  hold clBuildProgram 1 "${match[@]}"
  interrupt wait $!
}

stage_match_searching() {
  hold clEnqueueNDRangeKernel 30 "${traced[@]}"
  interrupt release
  has_traced '"scan"'
}

stage_match_stuck_searching() {
  hold clEnqueueNDRangeKernel 30 "${endless_match[@]}"
  interrupt wait $!
}

stage_match_spilling() {
  hold clEnqueueNDRangeKernel 200 "${traced[@]}" --threshold 256 --host-memory 256K --chunk 4K
  find "/proc/$!/fd" -lname '*riffle-matches*' >held || true
  interrupt release
  test -s held
  has_traced '"scan"'
}

stage_match_writing() {
  start_writing "${search[@]}" --repeat 1e15 -k 5000 -o pipe --stats out.tsv --trace trace.json
  interrupt drain
  has_traced '"scan"'
}

stage_match_stuck_writing() {
  start_writing "${search[@]}" -k 5000 -o pipe --stats out.tsv
  interrupt wait $!
}

stage_generate() {
  start_writing riffle generate out.tsv --records 9 --probes p.npy --probe-count 1e5 --truth pipe
  interrupt wait $!
  test ! -e p.npy
}

stage_info() {
  start_reading riffle info in
  head -c 9000 gallery.npy >&3
  interrupt wait $!
}

stage_diagnose() {
  start_reading riffle diagnose in
  head -c 9000 "$stored_trace" >&3
  interrupt wait $!
}

stage_devices() {
  hold clGetDeviceIDs 1 riffle devices
  interrupt wait $!
}

stage_bench_measuring() {
  hold clCreateBuffer 1 riffle bench --json >figures
  interrupt release
  test ! -s figures
}

stage_bench_stuck() {
  hold clCreateBuffer 1 riffle bench
  interrupt wait $!
}

stage_trace_running() {
  hold clEnqueueNDRangeKernel 30 riffle trace -o trace.json "${endless_match[@]}"
  interrupt release
  has_traced clEnqueueNDRangeKernel
}

for signal in INT TERM; do
  for stage in $(compgen -A function stage_); do
    run_case "$signal/${stage#stage_}" "$stage"
  done
done

test_a_finished_search_saves_its_trace() {
  start_writing "${match[@]}" --repeat 200 --trace pipe
  kill -INT $!
  succeeds '' drain
  is_right
  grep riffle_end drained
}

test_a_second_signal_does_not_wait() {
  start_writing "${match[@]}" --repeat 200 --trace pipe
  while kill -INT $! 2>/dev/null; do
    sleep 0.05
  done
  fails 130 '' wait $!
}

test_killed_outright() {
  hold clEnqueueNDRangeKernel 30 "${traced[@]}"
  [[ $(ls -A) != *riffle-* ]] || skip 'no nameless files here'
  kill -KILL $!
  fails 137 '' wait $!
  is_earlier trace.json
}

run_tests
