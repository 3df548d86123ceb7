#!/bin/bash
# Groups, subsets, clusters and rotations on the command line: their files, their outputs and their refusals.
# shellcheck source=tests/tap.sh
. "$RIFFLE_SOURCE/tests/tap.sh"

make_files() {
  printf '%s\n' 0000000a 0000000b ffffff0a >a.hex
  printf '%s\n' ffffffff 000000fa >b.hex
  printf '%s\n' 0000000a ffffff0f >p.hex
  printf '%s\n' 000000fb >q.hex
}

search=(riffle match a.hex b.hex --probes p.hex --probes q.hex)

# prints EXPECTED COMMAND...: lines are joined by | and cells by spaces.
prints() {
  assert_equal "$("${@:2}" | tr '\t\n' ' |')" "$1|"
}

needs_sample() {
  [[ -e $RIFFLE_SAMPLES/$1 ]] || skip "no sample $1 under RIFFLE_SAMPLES"
  ln -s "$RIFFLE_SAMPLES/$1" .
}

# write_npy FILE TYPE FORMAT VALUE...: FORMAT is that of Python's struct.
write_npy() {
  /usr/bin/python3 -c 'import struct, sys
path, kind, code, *values = sys.argv[1:]
header = str({"descr": kind, "fortran_order": False, "shape": (len(values),)}).ljust(117) + "\n"
open(path, "wb").write(b"\x93NUMPY\1\0v\0" + header.encode() + struct.pack(f"<{len(values)}{code}", *map(int, values)))' "$@"
}

test_scores_of_groups() {
  local head='probe_group rank record_group score' files=(--record-groups files --probe-groups FILES)
  prints "$head|p.hex 1 a.hex 0|p.hex 2 b.hex 4|q.hex 1 b.hex 1|q.hex 2 a.hex 4" "${search[@]}" "${files[@]}"
  prints "$head|p.hex 1 a.hex 2|q.hex 1 b.hex 1" "${search[@]}" "${files[@]}" --group-score votes
  prints "$head reverse_score|p.hex 1 a.hex 1 1|q.hex 1 b.hex 1 0.5" "${search[@]}" "${files[@]}" \
    --group-score coverage --threshold 3
  prints "$head|0 1 0 0|1 1 1 2|2 1 2 1" "${search[@]}" --record-groups every:2 -k 1
}

test_a_file_for_each_subject() {
  local i probes=()
  [[ $(ulimit -Hn) -ge 2000 ]] || skip 'too few files may be open'
  for i in {1..600}; do
    printf '%04d' "$i" >"$i.raw"
    probes+=(--probes "$i.raw")
  done
  local search=(riffle match ./*.raw "${probes[@]}" --record-bytes 4 --type bits -k 1 --record-groups files)
  (ulimit -Sn 1024 && "${search[@]}" >found)
  assert_equal "$(tail -n 1 found)" $'599\t1\t./600.raw\t0'
  (ulimit -n 1024 && exits 2 'too many files are open' "${search[@]}")
}

test_files_of_labels() {
  local expected='probe_group rank record_group score|0 1 7 0|1 1 -3 2|2 1 7 1'
  printf '%s\n' 7 7 -3 -3 7 >labels.txt
  prints "$expected" "${search[@]}" --record-groups labels.txt -k 1
  printf '\xef\xbb\xbf7\r\n7 \r\n\r\n-3\r\n-3\r\n7' >saved.txt
  prints "$expected" "${search[@]}" --record-groups saved.txt -k 1
  write_npy labels.npy '<i2' h 7 7 -3 -3 7
  prints "$expected" "${search[@]}" --record-groups labels.npy -k 1
  prints "$expected" "${search[@]}" --record-groups ids --record-ids labels.txt -k 1
  prints 'probe_group rank record_group score|0 1 7 0|1 1 7 25|2 1 7 4' "${search[@]}" --record-groups labels.npy --limit 2
}

test_labels_as_tables_save_them() {
  local head='probe_group rank record_group score'
  printf '%s\n' '"a,""b"""' '"a,""b"""' c '"c"' '"d" e"' >quoted.csv
  prints "$head"'|0 1 a,"b" 0|1 1 c 2|2 1 "d" e" 1' "${search[@]}" --record-groups quoted.csv -k 1
  printf '%s\n' 1,1 1,1 1,2 1,2 2,1 >tiles.txt
  prints "$head|0 1 1,1 0|1 1 1,2 2|2 1 2,1 1" "${search[@]}" --record-groups tiles.txt -k 1
  printf '%s, J\n' A B C D E >names.txt
  prints "$head|0 1 A, J 0|1 1 C, J 2|2 1 E, J 1" "${search[@]}" --record-groups names.txt -k 1
  write_npy hashes.npy '<u8' Q 7 7 18446744073709551615 18446744073709551615 7
  prints "$head|0 1 7 0|1 1 18446744073709551615 2|2 1 7 1" "${search[@]}" --record-groups hashes.npy -k 1
}

test_labels_that_are_numbers() {
  local head='probe_group rank record_group score' file
  printf '%.18e\n' 100000 100000 -3 -3 100000 >numpy.txt
  printf '%s\n' 1e+05 100000.0 -3 -3.0 100000 >mixed.txt
  printf '%s;;\r\n' 100000 100000 -3 -3 100000 >padded.csv
  for file in numpy.txt mixed.txt padded.csv; do
    prints "$head|0 1 100000 0|1 1 -3 2|2 1 100000 1" "${search[@]}" --record-groups $file -k 1
  done
  printf '%s\n' 007 007 7 7 07 >codes.txt
  prints "$head|0 1 007 0|1 1 7 2|2 1 07 1" "${search[@]}" --record-groups codes.txt -k 1
  printf '%s\n' 1.0 1.0 1.1 1.1 NA >versions.txt
  prints "$head|0 1 1.0 0|1 1 1.1 2|2 1 NA 1" "${search[@]}" --record-groups versions.txt -k 1
}

test_labels_stay_text() {
  printf '%s\n' $'=a"\tb\\' 1 1 1 1 >labels.txt
  riffle match a.hex b.hex --probes q.hex --record-groups labels.txt >out.tsv
  assert_equal "$(tail -n 1 out.tsv)" $'0\t2\t=a"\\tb\\\\\t5'
  riffle match a.hex b.hex --probes q.hex --record-groups labels.txt -o out.csv
  assert_equal "$(tail -n 1 out.csv)" $'"0",2,"\'=a""\tb\\",5'
  riffle match a.hex b.hex --probes q.hex --record-groups labels.txt -o out.json
  grep -F '{"probe_group": "0", "rank": 2, "record_group": "=a\"\tb\\", "score": 5}' out.json
  printf '%s\n' $'Jos\xe9' $'Jos\xe8' 1 1 1 >labels.txt
  riffle match a.hex b.hex --probes q.hex --record-groups labels.txt >out.tsv
  assert_equal "$(grep -ac $'^0\t.*Jos' out.tsv)" 2
}

test_files_of_subsets() {
  local expected='probe rank record score|0 1 1 1|1 1 3 4|2 1 1 4' file
  printf '%s\n' row 3 '' 1.0 >rows.txt
  printf '%s\r\n' FALSE true False True false >words.txt
  printf '%s\n' 0 1 0 1 0 >digits.txt
  write_npy flags.npy '|b1' B 0 1 0 1 0
  write_npy rows.npy '<i8' q 1 3 3
  printf '"%s";;\r\n' x 1 3 >cells.csv
  for file in rows.txt cells.csv words.txt digits.txt flags.npy rows.npy; do
    prints "$expected" "${search[@]}" --only $file -k 1
  done
  printf '%s\n' 0 2 4 >others.txt
  prints "$expected" "${search[@]}" --except others.txt -k 1
  prints 'probe rank record score' "${search[@]}" --only rows.txt --except flags.npy
  prints 'probe rank record score' "${search[@]}" --only /dev/null
  prints 'probe rank record score|0 1 1 1|1 1 1 25|2 1 1 4' "${search[@]}" --only rows.txt --limit 2
}

test_clusters() {
  printf '%s\n' v w x y z >ids.txt
  prints 'record cluster|0 0|1 0|4 0' riffle match a.hex b.hex --self --threshold 4 --clusters
  prints 'record cluster record_id|0 0 v|1 0 w|2 2 x|3 2 y|4 0 z' riffle match a.hex b.hex --self --threshold 6 \
    --clusters --record-ids ids.txt
  riffle match a.hex --self --threshold 1 --clusters -o out.json
  grep -F '{"record": 1, "cluster": 0}' out.json
}

test_shifts() {
  echo 000000a0 >turned.hex
  prints 'probe rank record score shift|0 1 0 0 2' riffle match a.hex turned.hex --shifts 2 --shift-bits 2 -k 1
  echo 0000a000 >turned.hex
  prints 'probe rank record score shift|0 1 0 0 -1' riffle match a.hex turned.hex --shifts 1 --shift-bits 4 --row-bits 16 -k 1
}

# The device does not exist, so each of these is refused before the gallery is placed.
refuses() {
  exits 2 "$1" riffle match a.hex b.hex --device absent "${@:2}"
}

test_bad_files() {
  printf '%s\n' a b c d >short.txt
  refuses 'short.txt: has 4 labels for 5 records' --probes p.hex --record-groups short.txt
  refuses 'short.txt: has 4 labels for 2 records' --probes p.hex --probe-groups short.txt
  write_npy long.npy '<i4' i 1 2 3 4 5 6
  refuses 'long.npy: has 6 labels for 5 records' --self --record-groups long.npy
  printf '%s\n' a b '' d e >gap.txt
  refuses 'gap.txt: row 2 has no label' --self --record-groups gap.txt
  printf '%s\n' a b '""' d '""' >missing.csv
  refuses 'missing.csv: row 2 has no label' --self --record-groups missing.csv
  printf '%s\n' 0,a 1,a '2,"b, c"' 3,d 4,d >indexed.csv
  refuses "indexed.csv: has several columns, as in '4,d'" --self --record-groups indexed.csv
  printf '%s\n' 1 5 >rows.txt
  refuses 'rows.txt: entry 2 names row 5, but the gallery has 5 rows' --self --except rows.txt
  echo cat.jpg >id.txt
  refuses 'id.txt: has one line, which is not a row number' --self --except id.txt
  printf '%s\n' l2 3 >damaged.txt
  refuses "damaged.txt: line 1: 'l2' is not a row number" --self --only damaged.txt
  write_npy flags.npy '|b1' B 0 1
  refuses 'flags.npy: has 2 flags for 5 records' --self --only flags.npy
  refuses 'would overwrite the input' --self --only rows.txt -o rows.txt
}

# refuses_lines MESSAGE OPTION LINE...
refuses_lines() {
  printf '%s\n' "${@:3}" >lines.txt
  refuses "$1" --self "$2" lines.txt
}

test_files_that_would_be_misread() {
  refuses_lines 'row 0 has no label' --record-groups '' '' '' '' ''
  refuses_lines "row 1 has no label, but only 'nan'" --record-groups 1.0 nan 1.0 2.0 nan
  refuses_lines "row 4 has no label, but only 'NA'" --record-groups '"a"' '"NA"' '"b"' '"b"' NA
  refuses_lines "'1.23457E+11', has been rounded" --record-groups 1 1 1.23457E+11 2 2
  refuses_lines 'has been rounded' --record-groups 1 1 9.007199254740992000e+15 2 2
  refuses_lines 'has several columns' --record-groups '"1" "a"' '"2" "a"' '"3" "b"' '"4" "b"' '"5" "b"'
  refuses_lines 'has several columns' --record-groups '0 a' '1 a' '2 b' '3 b' '4 b'
  refuses_lines 'looks like a header, and a later line is empty' --record-groups name a '' b b b
  refuses_lines 'save with header=False' --only 0 True False True False True
  refuses_lines 'with index=False' --only ,0 0,3 1,4
  refuses_lines "line 1: 'NA' is not a row number" --only NA 3
  refuses_lines 'has been rounded' --only 1.23457e+06
}

test_labels_and_flags_under_a_limit() {
  local raw=(riffle match five.raw --self --record-bytes 4 --device absent)
  printf '%s' aaaa bbbb cccc dddd eeee >five.raw
  printf '%s\n' 0 7 7 8 8 9 >headed.txt
  exits 2 'has 6 labels for 5 records' "${raw[@]}" --limit 3 --record-groups headed.txt
  exits 2 'has 6 labels for 5 records' "${raw[@]}" --limit 3 --record-ids headed.txt
  printf '%s\n' 0 7 7 8 >headed.txt
  exits 2 'has 4 labels for 3 records' "${raw[@]}" --limit 3 --record-groups headed.txt
  printf '%s\n' 0 1 0 1 1 0 >flags.txt
  exits 2 'has 6 flags for 5 records' "${raw[@]}" --limit 5 --only flags.txt
  exits 2 'has 6 flags for 5 records' "${raw[@]}" --limit 3 --only flags.txt
  printf '%s\n' 0 1 0 1 >flags.txt
  exits 2 'has 4 flags for 3 records' "${raw[@]}" --limit 3 --only flags.txt
  printf '%s\n' 4 5 >rows.txt
  exits 2 'names row 5, but the gallery has 5 rows' "${raw[@]}" --limit 3 --only rows.txt
  printf '%s\n' eye 7 7 8 8 9 >headed.txt
  refuses 'line 1: looks like a header' --self --limit 3 --record-groups headed.txt
  printf '%s\n' Person a a b b c >headed.txt
  refuses 'line 1: looks like a header' --self --limit 3 --record-groups headed.txt
  printf '"%s"\n' x a a b b c >headed.txt
  refuses 'line 1: is empty or looks like a header' --self --limit 3 --record-groups headed.txt
}

test_options_without_meaning() {
  refuses 'needs --self and --threshold' --self --clusters
  refuses 'drop -k' --self --threshold 1 --clusters -k 2
  refuses 'drop --record-groups' --self --threshold 1 --clusters --record-groups files
  refuses 'drop --scores' --self --threshold 1 --clusters --scores s.npy
  refuses 'votes needs groups' --self --group-score votes
  refuses 'coverage needs --threshold' --self --record-groups files --group-score coverage
  refuses '--mutual keeps only the best' --self --record-groups files --group-score coverage --threshold 1 --mutual
  refuses 'drop --probe-groups' --self --probe-groups files
  refuses 'has no ids to group by' --self --record-groups ids
  refuses 'the N of every:N' --self --record-groups every:0
  refuses 'tanimoto gives similarities' --self --ratio 0.75 --metric tanimoto
  refuses 'at most 1' --self --ratio 75
  refuses 'needs --shifts' --self --row-bits 8
  refuses '--row-bits 5 does not divide the 32 bits' --self --shifts 1 --row-bits 5
  refuses 'give --record-masks' --self --metric masked-hamming
  refuses 'the results are groups' --self --record-groups files --truth q.hex
}

# Repeated hashes and those of a quality under 50 are left out by a subset, so they count on neither side.
test_vpdq() {
  needs_sample vpdq
  local videos=(vpdq/*.txt)
  awk -F, 'FNR == 1 { delete seen } seen[$3]++ || $2 < 50 { print NR - 1 }' "${videos[@]}" >poor.txt
  riffle match "${videos[@]}" --column 3 --self --except poor.txt --threshold 31 --record-groups files \
    --group-score coverage | sed 's|vpdq/||g; s|\.txt||g' >found
  awk 'FNR == 1 { next }
    NR == FNR { share[$1, $3] = $4; reverse[$1, $3] = $5; next }
    share[$1, $2] != $5 / $3 || reverse[$1, $2] != $6 / $4 { print; exit 1 }
    { pairs++ }
    END { if (pairs != 28) exit 1 }' found vpdq/expected.tsv
}

test_iris() {
  needs_sample iris
  local line=0 name
  for name in a-code a-mask b-code b-mask; do
    line=$((line + 1))
    sed -n "${line}p" iris/random_codes.txt | base64 -d >$name.raw
  done
  local pair=(riffle match b-code.raw a-code.raw --record-masks b-mask.raw --probe-masks a-mask.raw --record-bytes 1600 --type bits)
  prints "probe rank record score|0 1 0 $(sed -n 5p iris/random_codes.txt)" "${pair[@]}"
  prints "probe rank record score shift|0 1 0 $(sed -n 6p iris/random_codes.txt) 9" "${pair[@]}" --shifts 15 \
    --shift-bits 4 --row-bits 800
}

test_orb_ratio() {
  needs_sample orb
  riffle match orb/gallery.npy orb/probes.npy --metric hamming --ratio 0.75 | tail -n +2 >found
  awk '$2 == 1 { best = $0; distance = $4 } $2 == 2 && distance < 0.75 * $4 { print best }' orb/opencv_top10.tsv >expected
  test "$(wc -l <expected)" -gt 50
  cmp found expected
}

set_up make_files
run_tests
