#!/bin/bash
# Each failure gives its message and exit code, and damages no file.
# shellcheck source=tests/cli/common.sh
. "$RIFFLE_SOURCE/tests/cli/common.sh"

make_inputs() {
  mkdir none
  head -c 5000 gallery.npy >cut.npy
  riffle generate narrow.npy --records 5 --bits 128
  echo 00ff00ff00ff00ff >hash.txt
  echo 1 >one-row.txt
  seq 9990 10009 >late-rows.txt
}

set_up make_inputs

run_case no_platform fails 1 'no OpenCL platform was found; install' env OCL_ICD_VENDORS=none "${match[@]}"
run_case no_platform_to_list fails 1 'no OpenCL platform' env OCL_ICD_VENDORS=none riffle devices
run_case missing_file fails 2 gone.npy riffle match gone.npy probes.npy -o out.tsv
run_case cut_off_file fails 2 cut.npy riffle match cut.npy probes.npy --metric hamming
run_case other_width fails 2 '128 bits' riffle match gallery.npy narrow.npy --metric hamming -o out.tsv
run_case no_metric fails 2 'give --metric' riffle match gallery.npy probes.npy -o out.tsv
run_case metric_for_vectors fails 2 'compares vectors' riffle match hash.txt hash.txt --metric l2
run_case lacking_mode fails 1 'These would work: auto, pageable, staged' "${match[@]}" --device cpu --transfer persistent
run_case lacking_kernel fails 1 NVIDIA "${match[@]}" --device cpu --kernel tensor
run_case lacking_update fails 1 scatter "${match[@]}" --device cpu --update persistent
run_case unknown_mode fails 2 'choose from auto, pageable' "${match[@]}" --transfer warp
run_case unknown_device fails 2 'choose from 0 (' "${match[@]}" --device nonesuch
run_case unknown_option fails 2 --fast "${match[@]}" --fast
run_case unknown_command fails 2 'choose from match' riffle mtach
run_case zero_k fails 2 -k "${match[@]}" -k 0
run_case huge_k fails 2 'above the limit' "${match[@]}" -k 9223372036854775807
run_case decimal_comma fails 2 'decimal point' "${match[@]}" --threshold 0,7
run_case chunk_below_a_record fails 2 'smaller than one record' "${match[@]}" --chunk 31
run_case device_budget fails 1 'raise --device-memory' "${match[@]}" --device-memory 1K
run_case chunk_over_budget fails 1 'or lower --chunk' "${match[@]}" --device-memory 100K --chunk 200K --transfer staged
run_case host_budget fails 1 '--transfer staged would work' "${match[@]}" --host-memory 200K --transfer pageable
run_case no_probes fails 2 --self riffle match gallery.npy --metric hamming
run_case three_files fails 2 --probes "${match[@]}" gallery.npy
run_case self_and_probes fails 2 'its own probes' riffle match gallery.npy --probes probes.npy --self
run_case output_over_input fails 2 gallery.npy "${match[@]}" --stats gallery.npy
run_case missing_folder fails 1 stats.json "${match[@]}" --stats none/such/stats.json
run_case rows_without_records fails 2 'give both' "${match[@]}" --update-rows rows.txt

update=("${match[@]}" --update-records probes.npy --update-rows)
run_case update_count fails 2 'as many' "${update[@]}" one-row.txt
run_case update_rows_not_a_list fails 2 'not a list of row numbers' "${update[@]}" probes.npy
run_case update_past_end fails 2 'names row 10000' "${update[@]}" late-rows.txt

into_head() {
  "$@" | head -n 1
}

test_closed_pipe() {
  fails 141 '' into_head "${search[@]}" -k 9000 --stats out.tsv
  test ! -s errors
}

test_closed_pipe_under_other_commands() {
  mkfifo pipe
  exec 4<>pipe
  exec 5>pipe 4<&-
  fails 141 '' riffle devices >&5
  fails 141 '' riffle info gallery.npy >&5
  fails 141 '' riffle diagnose "$stored_trace" >&5
  fails 141 '' riffle bench link --size 4K --repeat 1 >&5
  test ! -s errors
}

run_tests
