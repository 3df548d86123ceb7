#!/bin/bash
# Inputs that change under a run give the results of the files as they were opened, or an error.
# shellcheck source=tests/cli/common.sh
. "$RIFFLE_SOURCE/tests/cli/common.sh"

changed='gallery.npy: was changed while in use'

# Holds a search that has read the first part of its 79 chunks.
hold_in_mid_scan() {
  hold clEnqueueNDRangeKernel 30 "$@" --transfer staged --chunk 4K
}

hold_before_the_search() {
  hold clBuildProgram 1 "$@"
}

rewrite_in_place() {
  dd if=other.npy of=gallery.npy conv=notrunc status=none
}

test_renamed_over() {
  hold_in_mid_scan "${match[@]}"
  mv other.npy gallery.npy
  succeeds '' release
  is_right
}

test_deleted() {
  hold_in_mid_scan "${match[@]}"
  rm gallery.npy probes.npy
  succeeds '' release
  is_right
}

test_linked_and_protected() {
  hold_in_mid_scan "${match[@]}"
  ln gallery.npy backup
  chmod a-w backup
  succeeds '' release
  is_right
}

test_cut_short() {
  hold_in_mid_scan "${match[@]}" --trace trace.json
  truncate -s 1000 gallery.npy
  fails 2 'gallery.npy: was cut short while in use' release
  has_traced clEnqueueNDRangeKernel
}

test_rewritten_in_place() {
  hold_in_mid_scan "${match[@]}"
  rewrite_in_place
  fails 2 "$changed" release
}

test_cut_and_grown_again() {
  hold_in_mid_scan "${match[@]}"
  cp other.npy gallery.npy
  fails 2 "$changed" release
}

test_copied_over_with_its_time() {
  hold_in_mid_scan "${match[@]}"
  touch -d 2001-01-01 other.npy
  cp -p other.npy gallery.npy
  fails 2 "$changed" release
}

test_rewritten_while_placing() {
  hold clCreateBuffer 1 "${match[@]}" --transfer pageable
  rewrite_in_place
  fails 2 "$changed" release
}

test_rewritten_once_placed() {
  hold_before_the_search "${match[@]}" --transfer pageable
  rewrite_in_place
  succeeds '' release
  is_right
}

test_rewritten_under_self() {
  hold_before_the_search riffle match gallery.npy --self --metric hamming --transfer pageable -o out.tsv
  rewrite_in_place
  fails 2 "$changed" release
}

test_probes_rewritten() {
  hold_before_the_search "${match[@]}"
  dd if=other.npy of=probes.npy bs=128 skip=1 seek=1 count=1 conv=notrunc status=none
  fails 2 'probes.npy: was changed while in use' release
}

test_one_of_several_rewritten() {
  hold_in_mid_scan riffle match other.npy gallery.npy --probes probes.npy --metric hamming -o out.tsv
  rewrite_in_place
  fails 2 "$changed" release
}

test_one_of_several_renamed_over() {
  local several=(riffle match gallery.npy last.npy --probes probes.npy --metric hamming)
  cp other.npy last.npy
  "${several[@]}" >both.tsv
  hold_in_mid_scan "${several[@]}" -o new.tsv
  mv probes.npy last.npy
  succeeds '' release
  cmp new.tsv both.tsv
}

run_tests
