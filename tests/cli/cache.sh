#!/bin/bash
# No state of the kernel cache changes a result.
# shellcheck source=tests/cli/common.sh
. "$RIFFLE_SOURCE/tests/cli/common.sh"

warm_the_cache() {
  use_cold_cache
  "${search[@]}" >/dev/null
}

# The next run builds nothing from source.
is_mended() {
  "${search[@]}" --trace trace.json >/dev/null
  has_traced '"cached"'
  lacks '"source"' trace.json
}

# Runs the command with each entry of a warm cache as its last argument, and then searches.
survives() {
  local entry
  warm_the_cache
  for entry in cache/riffle/kernels/*; do
    "$@" "$entry"
  done
  succeeds '' "${match[@]}"
  is_right
}

overwrite_within() {
  dd if=other.npy of="$1" bs=100 seek=2 count=9 conv=notrunc status=none
}

write_junk_and_its_sum() {
  printf %sjunk "$(printf junk | sha256sum | cut -c 1-64)" >"$1"
}

replace_by_a_folder() {
  rm "$1"
  mkdir "$1"
}

test_cut_short() {
  survives truncate -s -100
  is_mended
}

test_emptied() {
  survives truncate -s 0
  is_mended
}

test_overwritten_within() {
  survives overwrite_within
  is_mended
}

test_no_program_under_a_right_sum() {
  survives write_junk_and_its_sum
  is_mended
}

test_folder_for_an_entry() {
  survives replace_by_a_folder
}

test_file_for_a_folder() {
  use_cold_cache
  mkdir cache
  touch cache/riffle
  succeeds '' "${match[@]}"
  is_right
}

test_read_only_and_cold() {
  use_cold_cache
  mkdir -m 555 cache
  succeeds '' unprivileged "${match[@]}"
  is_right
  test ! -e cache/riffle
}

test_read_only_and_warm() {
  warm_the_cache
  chmod -R a-w cache
  succeeds '' unprivileged "${match[@]}" --trace trace.json
  is_right
  has_traced '"cached"'
}

# Both have missed the cache before either fills it.
test_shared_while_cold() {
  use_cold_cache
  hold clBuildProgram 1 "${match[@]}"
  "${search[@]}" 3>&- >second.tsv
  succeeds '' release
  cmp second.tsv right.tsv
  is_right
  is_mended
}

test_shared_with_the_drivers_cold_too() {
  export XDG_CACHE_HOME=$PWD/cache
  "${search[@]}" >second.tsv &
  "${match[@]}"
  succeeds '' wait $!
  cmp second.tsv right.tsv
  is_right
}

test_drivers_read_only() {
  needs_pocl
  mkdir -m 555 cache
  export OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd XDG_CACHE_HOME=$PWD/cache
  fails 1 'cache: Permission denied; set XDG_CACHE_HOME' unprivileged "${match[@]}"
}

test_drivers_read_only_beside_another_driver() {
  use_cold_cache
  mkdir -m 555 cache
  fails 2 'cache: Permission denied; set XDG_CACHE_HOME' unprivileged "${match[@]}" --device vanished
}

test_drivers_damaged() {
  needs_pocl
  export XDG_CACHE_HOME=$PWD/cache
  "${search[@]}" --device cpu &>/dev/null
  find cache -type f -exec truncate -s 100 {} +
  ulimit -c 0
  if "${match[@]}" --device cpu; then
    is_right
  else
    is_earlier out.tsv
    grep 'delete .*/cache/pocl' errors
  fi
  is_tidy
}

run_tests
