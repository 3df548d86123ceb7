#!/bin/bash
# The files of --update-rows and --update-records.
# shellcheck source=tests/cli/common.sh
. "$RIFFLE_SOURCE/tests/cli/common.sh"

update=("${search[@]}" --threshold 0 --update-records probes.npy --update-rows)
update_all=("${search[@]}" --threshold 256 --host-memory 200K --update-rows rows --update-records other.npy)
update_vector=(riffle match g.npy u.npy --metric l2 -k 1 --update-rows rows --update-records u.npy)

numpy() {
  /usr/bin/python3 -c "import numpy as np; rows = np.arange(20) * 6 + 7; $1"
}

# Each probe finds itself in the row that the file gave it.
updates_the_rows_of() {
  succeeds '' "${update[@]}" "$1" >found
  assert_equal "$(tail -n +2 found | cut -f 3)" "$(seq 7 6 121)"
}

test_rows_by_savetxt() {
  numpy "np.savetxt('rows.txt', rows, header='row')"
  updates_the_rows_of rows.txt
}

test_rows_by_savetxt_packed() {
  numpy "np.savetxt('rows.gz', rows, '%.1f')"
  updates_the_rows_of rows.gz
}

test_rows_by_save() {
  numpy "np.save('rows.npy', rows)"
  updates_the_rows_of rows.npy
}

test_rows_in_a_column() {
  numpy "np.save('rows.npy', rows.astype('>u2')[:, None])"
  updates_the_rows_of <(cat rows.npy)
}

test_row_with_a_fraction() {
  printf '%s\n' {1..19} 2.5 >rows
  fails 2 "line 20: '2.5' is not a row number" "${update[@]}" rows
}

test_two_rows_on_a_line() {
  echo 1 2 >rows
  fails 2 "'1 2' is not a row number" "${update[@]}" rows
}

test_row_that_is_no_number() {
  printf '%s\n' nan {1..19} >rows
  fails 2 "line 1: 'nan' is not a row number" "${update[@]}" rows
}

test_too_many_rows() {
  seq 9000 >rows
  fails 2 'names 9,000 rows' "${update[@]}" rows
}

test_negative_row() {
  numpy "np.save('rows.npy', -rows.astype('i1'))"
  fails 2 'names row -7' "${update[@]}" rows.npy
}

test_mask_for_rows() {
  numpy "np.save('rows.npy', rows > 0)"
  fails 2 'not a list of row numbers' "${update[@]}" rows.npy
}

# finds_ids EXPECTED ARGUMENT...: each bird and its nearest, after rows 1, 0 and 1 are updated.
finds_ids() {
  printf '%s\n' name,hash wren,a00000000000000f rook,b0000000000000f0 kite,c000000000000f00 >birds.csv
  printf '%s\n' name,hash lark,d00000000000f000 swan,a00000000000000e tern,c000000000000f01 >new.csv
  tail -n +2 birds.csv | cut -d , -f 2 >birds.hex
  tail -n +2 new.csv | cut -d , -f 2 >new.hex
  seq 3 >ids
  printf '%s\n' 1 0 1 >rows
  succeeds '' riffle match --self -k 1 --update-rows rows "${@:2}" >found
  assert_equal "$(cut -f 5,6 found | tr '\t\n' ': ')" "probe_id:record_id $1 "
}

run_case new_ids finds_ids 'swan:kite tern:kite kite:tern' birds.csv --update-records new.csv
run_case new_ids_over_labels finds_ids 'swan:3 tern:3 3:tern' birds.csv --record-ids ids --update-records new.csv
run_case new_ids_alone finds_ids 'swan: tern: :tern' birds.hex --update-records new.csv
run_case no_new_ids finds_ids 'wren:kite rook:kite kite:rook' birds.csv --update-records new.hex

# write_vectors GALLERY_TYPE UPDATE_TYPE VALUES
write_vectors() {
  numpy "np.save('g.npy', np.ones((3, 2), '$1')); np.save('u.npy', np.array([[$3]], '$2'))"
  echo 2 >rows
}

finds_the_new_vector() {
  succeeds '' "$@" >found
  assert_equal "$(tail -n 1 found)" $'0\t1\t2\t0'
}

converts() {
  write_vectors "$@"
  finds_the_new_vector "${update_vector[@]}"
}

refuses() {
  write_vectors "$@"
  fails 2 "$4" "${update_vector[@]}"
}

run_case whole_floats_as_bytes converts i1 f4 '-128, 127'
run_case floats_as_halves converts f2 f4 '-65504, 3 * 2**-24'
run_case bytes_as_floats converts f4 u1 '0, 255'
run_case fraction_as_a_byte refuses u1 f4 '3, 4.5' 'holds 4.5, which uint8 cannot hold exactly'
run_case double_as_a_float refuses f4 f8 '0.1, 2' 'holds 0.1, which float32 cannot hold exactly'
run_case negative_as_unsigned refuses u1 i1 '3, -1' 'holds -1, which'
run_case long_float_as_a_half refuses f2 f4 '2049, 0' 'holds 2049, which'

test_text_as_doubles() {
  write_vectors f8 f8 '0.1, 0.7'
  echo 0.1,0.7 >u.csv
  finds_the_new_vector riffle match g.npy u.npy -k 1 --update-rows rows --update-records u.csv
}

test_beyond_the_budget() {
  local peak
  seq 9999 -1 0 >rows
  succeeds '' "${update_all[@]}" --stats stats.json | cut -f 1,3,4 | sort >found
  riffle match other.npy probes.npy --metric hamming --threshold 256 |
    awk -v OFS='\t' '{ print $1, (NR > 1 ? 9999 - $3 : $3), $4 }' | sort | cmp - found
  peak=$(sed -n 's/.*host_bytes_peak": \([0-9]*\).*/\1/p' stats.json)
  test "$peak" -le $((200 * 1024))
}

test_beyond_the_budget_with_no_disk() {
  seq 9999 -1 0 >rows
  fails 1 'the updates outgrew' env TMPDIR="$PWD/none" "${update_all[@]}"
}

run_tests
