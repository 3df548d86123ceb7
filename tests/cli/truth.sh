#!/bin/bash
# Recall against the known answers of --truth.
# shellcheck source=tests/cli/common.sh
. "$RIFFLE_SOURCE/tests/cli/common.sh"

numpy() {
  /usr/bin/python3 -c "import numpy as np; $1"
}

# recalls TEXT COMMAND...
recalls() {
  local text=$1
  shift
  : >errors
  exits 0 "Recall   $text" "$@" >/dev/null
}

# refuses FILE MESSAGE
refuses() {
  : >errors
  fails 2 "$2" "${match[@]}" --truth "$1"
}

# Records 1 to 3 lie one bit from the probe, and record 4 lies two bits from it.
write_ties() {
  printf '#FPS1\n00\ta\n01\tb\n02\tc\n04\td\n03\te\n' >ties.fps
  printf '#FPS1\n00\tp\n' >probe.fps
  tie=(riffle match ties.fps probe.fps --metric hamming --truth t.csv)
}

test_planted_records_are_recalled() {
  riffle generate g.npy --records 1000 --probes p.npy --probe-count 8 --truth t.tsv
  recalls '100% at k = 10: 8 of 8 known answers' riffle match g.npy p.npy --metric hamming --truth t.tsv --repeat 2
  recalls '0% within the threshold: 0 of 8' riffle match g.npy p.npy --metric hamming --truth t.tsv --threshold 0
}

test_ibin_is_written_and_read() {
  "${search[@]}" -k 3 --threshold 60 -o t.ibin --scores scores.npy
  "${search[@]}" -k 3 --threshold 60 -o t.npy
  numpy "t = np.fromfile('t.ibin', '<i4')
records, scores = np.load('t.npy'), np.load('scores.npy')
assert list(t[:2]) == [20, 3] and records.min() == -1 and records.max() > 0
np.testing.assert_array_equal(t[2:62].reshape(20, 3), records)
np.testing.assert_array_equal(t[62:].view('<f4').reshape(20, 3), scores)"
  recalls '100% at k = 10' "${search[@]}" --truth t.ibin
  head -c 248 t.ibin >without-scores.bin
  recalls '100% at k = 10' "${search[@]}" --truth without-scores.bin
  head -c 300 t.ibin >cut.ibin
  refuses cut.ibin 'claims 3 answers for each of 20 probes'
}

test_arrays_give_their_first_k() {
  "${search[@]}" -o t.ivecs
  recalls '100% at k = 3: 60 of 60' "${search[@]}" -k 3 --truth t.ivecs
  numpy "t = np.fromfile('t.ivecs', '<i4').reshape(20, 11)[:, 1:]
np.save('flat.npy', t[:, 0].astype('>u2'))
t[:5, 0] = t[:5, 9]
t[19] = -1
np.save('t.npy', np.asfortranarray(t.astype('i8')))"
  recalls '100% at k = 10: 20 of 20' "${search[@]}" --truth flat.npy
  recalls '73.68% at k = 1: 14 of 19' "${search[@]}" -k 1 --truth t.npy --stats s.json
  /usr/bin/python3 -c "import json; s = json.load(open('s.json'))
assert abs(s['recall'] - 14 / 19) < 1e-8 and (s['found_answers'], s['known_answers']) == (14, 19)"
}

test_only_a_true_tie_counts_as_right() {
  write_ties
  printf '\xef\xbb\xbf"Record";"Probe"\r\n0;0\r\n3;0\r\n;\r\n' >t.csv
  recalls '100% at k = 2: 2 of 2' "${tie[@]}" -k 2
  printf 'probe,record\n0,0\n0,4\n' >t.csv
  recalls '50% at k = 2: 1 of 2' "${tie[@]}" -k 2
  printf 'probe,record\n0,2\n0,3\n' >t.csv
  recalls '50% at k = 2: 1 of 2' "${tie[@]}" -k 2
}

test_a_table_is_ranked_only_by_a_column() {
  write_ties
  printf 'probe,record\n0,4\n0,0\n' >t.csv
  recalls '100% at k = 1: 1 of 1' "${tie[@]}" -k 1
  printf 'probe,rank,record\n0,2,0\n0,1,4\n' >t.csv
  recalls '0% at k = 1: 0 of 1' "${tie[@]}" -k 1
}

test_ties_see_updates() {
  write_ties
  printf 'probe,record\n0,0\n0,4\n' >t.csv
  echo 4 >rows
  printf '#FPS1\n08\tnew\n' >new.fps
  recalls '100% at k = 2: 2 of 2' "${tie[@]}" -k 2 --update-rows rows --update-records new.fps
}

test_self_and_limit_leave_answers_out() {
  write_ties
  printf 'probe,record\n0,0\n0,1\n1,0\n1,4\n4,1\n' >t.csv
  recalls '100% within the threshold: 2 of 2' riffle match ties.fps --self --metric hamming --threshold 1 --truth t.csv
  recalls '100% at k = 1: 2 of 2' riffle match ties.fps --self --metric hamming -k 1 --limit 3 --truth t.csv
}

test_answers_for_other_files_are_refused() {
  numpy "np.save('short.npy', np.zeros((19, 3), int)); np.save('scores.npy', np.zeros((20, 3)))"
  refuses short.npy 'answers for 19 probes, but there are 20'
  refuses scores.npy 'does not hold integers'
  printf 'probe\trecord\n3\t10000\n' >t.tsv
  refuses t.tsv 'the record 10000, but the gallery has 10,000'
  printf 'probe\trecord\n20\t1\n' >t.tsv
  refuses t.tsv 'line 2: names probe 20'
  printf 'probe\trecord\n1\tcat\n' >t.tsv
  refuses t.tsv "line 2: 'cat' is not a whole number"
  printf '0\t1\n' >t.tsv
  refuses t.tsv 'line 1: is no header'
  printf '\1\0\0\0\1\0\0\0' >t.bin
  refuses t.bin 'is in another format'
  refuses out.tsv 'out.tsv'
}

test_samples() {
  local bigann=$RIFFLE_SAMPLES/bigann/bigann10k orb=$RIFFLE_SAMPLES/orb
  [[ -d $orb ]] || skip 'no samples'
  recalls '100% at k = 100: 10,000 of 10,000' \
    riffle match "${bigann}_base.u8bin" "${bigann}_query.u8bin" -k 100 --truth "${bigann}_groundtruth.ivecs"
  recalls '100% at k = 10: 5,000 of 5,000' \
    riffle match "$orb/gallery.npy" "$orb/probes.npy" --metric hamming --truth "$orb/opencv_top10.tsv"
}

run_tests
