#!/bin/bash
# Any number of ranks gives what one process gives.
# shellcheck source=tests/cli/common.sh
. "$RIFFLE_SOURCE/tests/cli/common.sh"

files=(gallery.npy probes.npy --metric hamming)

# All ranks are on this machine, and talk through shared memory. hwloc would try other tests' displays. Open MPI leaks
# from modules that it has unloaded, which no suppression can name.
mpirun=(env HWLOC_COMPONENTS=-gl "ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0" timeout 120
  mpirun -q --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl 'self,vader')

# is_same RANKS ARGUMENT...
is_same() {
  riffle match "${@:2}" >one.txt
  "${mpirun[@]}" -n "$1" riffle-mpi match "${@:2}" >many.txt
  cmp one.txt many.txt
  test "$(wc -l <one.txt)" -gt 1
}

test_same_results() {
  seq 4990 5009 >rows.txt
  is_same 1 "${files[@]}"
  is_same 2 "${files[@]}" --threshold 256 --host-memory 1M
  is_same 5 "${files[@]}" -k 3000 --transfer pinned --chunk 10K --repeat 2
  is_same 2 gallery.npy probes.npy --metric tanimoto -k 7
  is_same 5 gallery.npy --self --metric hamming --limit 700 --threshold 105
  # With so many probes, each rank's device selects.
  is_same 3 gallery.npy --self --metric hamming --limit 2000 --kernel portable -k 20
  is_same 2 "${files[@]}" --update-rows rows.txt --update-records probes.npy
}

test_subjects() {
  seq 0 3 9999 >rows.txt
  is_same 3 "${files[@]}" --record-groups every:4000 --probe-groups every:7 --except rows.txt
  is_same 2 "${files[@]}" --record-groups every:30 --group-score votes --ratio 0.99 --mutual
  is_same 3 gallery.npy --self --metric hamming --limit 700 --threshold 100 --clusters
}

# The second rank's only record is too far to score, which matters only where it is among the best of all.
test_float64() {
  printf '0.5,%s\n' 5411932.171 5411932.174 1e200 >far.csv
  echo 0.5,5411932.173 >near.csv
  is_same 2 far.csv near.csv -k 2
  "${mpirun[@]}" -n 2 riffle-mpi match far.csv near.csv -k 3 2>said || true
  grep 'record 2 overflows float64' said
}

test_ties_across_shares() {
  is_same 5 probes.npy probes.npy probes.npy probes.npy --probes probes.npy --metric hamming -k 6
  is_same 2 probes.npy probes.npy probes.npy --self --metric hamming -k 1
}

test_fewer_records_than_ranks() {
  is_same 5 "${files[@]}" --limit 3
}

print_stats() {
  /usr/bin/python3 -c 'import json
stats = json.load(open("stats.json"))
print(len(stats["devices"]), "devices,", stats["chunks"], "chunks,", stats["passes"][0]["uploaded_bytes"], "bytes")'
}

count_uploads_by_process() {
  grep '"command"' trace.json | grep WriteBuffer | grep '"label":"chunk"' | grep -o '"pid":[0-9]*' | sort | uniq -c |
    awk '{ print $1 }'
}

test_stats_and_trace() {
  exits 0 '200 matches for 20 probes in 10,000 records' "${mpirun[@]}" -n 2 riffle-mpi match "${files[@]}" \
    --transfer staged --chunk 32000 --stats stats.json --trace trace.json -o out.npy
  riffle diagnose trace.json
  assert_equal "$(print_stats)" '2 devices, 10 chunks, 320000 bytes'
  assert_equal "$(count_uploads_by_process)" $'5\n5'
  assert_equal "$(grep -o 'rank [0-9]' trace.json | sort -u)" $'rank 0\nrank 1'
}

# No rank may be in MPI_Finalize when another aborts, which can crash mpirun.
test_failure_on_one_rank() {
  local spied=("$RIFFLE_MPI_SPIED" "${match[@]:1}")
  mkdir none
  exits 1 'riffle: rank 2: no OpenCL platform' \
    "${mpirun[@]}" -n 2 "${spied[@]}" : -n 1 env OCL_ICD_VENDORS=none "${spied[@]}" >said
  test -e called-abort
  test ! -e called-finalize
  test ! -s said
  is_earlier out.tsv
}

# Only rank 0 is given standard input.
test_ranks_read_otherwise() {
  printf '%s\n' 00ff00ff00ff00fe 00ff00ff00ff00ff | tee gallery.txt >probes.txt
  exits 2 'rank 1 read 2 records and 0 probes, but rank 0 read 2 and 2' \
    "${mpirun[@]}" -n 2 riffle-mpi match gallery.txt - <probes.txt >said
  test ! -s said
}

test_failure_on_all() {
  exits 2 gone.npy "${mpirun[@]}" -n 3 riffle-mpi match gone.npy probes.npy >said
  assert_equal "$(grep -o 'riffle: ' errors)" 'riffle: '
  test ! -s said
}

# Rank 1 is stopped, so rank 0 comes to wait for a message that never arrives.
test_a_signal_ends_the_wait_for_a_rank() {
  echo "echo \$\$ >pid\$1; exec riffle-mpi match ${files[*]} --repeat 1000000 -o lost/out.tsv --trace lost/t.json" >rank.sh
  mkdir lost
  "${mpirun[@]}" -n 1 sh rank.sh 0 : -n 1 sh rank.sh 1 &
  until [[ -s pid0 && $(ls -l "/proc/$(<pid0)/fd" || true) == *lost/* ]]; do
    kill -0 $!
    sleep 0.05
  done
  kill -STOP "$(<pid1)"
  sleep 1
  kill "$(<pid0)"
  exits 143 interrupted wait $!
  assert_equal "$(ls -A lost)" t.json
}

run_tests
