#!/bin/bash
# Real files in other programs' formats, against those programs' answers.
# shellcheck source=tests/tap.sh
. "$RIFFLE_SOURCE/tests/tap.sh"

# Links each sample's folder into this one.
needs_samples() {
  local sample
  for sample in "$@"; do
    [[ -e $RIFFLE_SAMPLES/$sample ]] || skip "no sample $sample under RIFFLE_SAMPLES"
    ln -s "$RIFFLE_SAMPLES/$sample" .
  done
}

# has_hits_by_query THRESHOLD COUNTS
has_hits_by_query() {
  riffle match chebi/chebi_rdmaccs.fps chebi/chebi_queries.fps.gz --threshold "$1" >found
  assert_equal "$(awk 'NR > 1 { hits[$1]++ } END { for (i = 0; i < 10; i++) print hits[i] + 0 }' found | xargs)" "$2"
}

test_chebi() {
  needs_samples chebi
  has_hits_by_query 0.7 '4 179 40 32 1 3 28 11 46 7'
  has_hits_by_query 0.9 '0 97 7 1 0 1 1 0 1 1'
}

# has_pairs THRESHOLD COUNT
has_pairs() {
  riffle match pdq/haystack.txt pdq/needles.txt --threshold "$1" >found
  assert_equal "$(tail -n +2 found | wc -l)" "$2"
}

test_pdq() {
  needs_samples pdq
  has_pairs 0 50
  has_pairs 31 250
  has_pairs 64 352
}

test_faiss_bits() {
  needs_samples faiss orb
  riffle match orb/gallery.npy orb/probes.npy --metric hamming --limit 1000 >source.tsv
  riffle match faiss/binary_flat.index orb/probes.npy | cmp - source.tsv
  riffle match faiss/binary_idmap.index orb/probes.npy >ids.tsv
  cut -f 1-4 ids.tsv | cmp - source.tsv
  assert_equal "$(awk 'NR > 1 && $5 == 5000000000 + 7 * $3' ids.tsv | wc -l)" 5000
}

test_faiss_floats() {
  needs_samples faiss bigann
  riffle match bigann/bigann10k_base.u8bin bigann/bigann10k_query.u8bin --limit 200 >source.tsv
  riffle match faiss/flat_l2.index bigann/bigann10k_query.u8bin | cmp - source.tsv
  assert_equal "$(wc -l <source.tsv)" 1001
}

run_tests
