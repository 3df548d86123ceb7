#!/bin/bash
# What is installed beside the programs keeps up with them. tools/check-install tries a real installation.
# shellcheck source=tests/tap.sh
. "$RIFFLE_SOURCE/tests/tap.sh"

# shellcheck source=data/riffle.bash
. "$RIFFLE_SOURCE/data/riffle.bash"
export LC_ALL=C
PATH=$RIFFLE_BUILD/ui:$PATH
desktop=data/desktop/local.riffle.Workbench
read -ra programs <<<"$RIFFLE_PROGRAMS"

# Open MPI leaks even under --help.
riffle-mpi() {
  ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 command riffle-mpi "$@"
}

# Prints a line for each program that was built, and one for each of its commands.
list_commands() {
  local program
  for program in "${programs[@]}"; do
    echo "$program"
    if [[ $program != *-workbench ]]; then
      "$program" --help | awk -v program="$program" '/^  [a-z]/ { print program, $1 }'
    fi
  done
}

pick_flags() {
  { grep -oE -- '(^|[ [{])--?[a-z][a-z-]*' || true; } | tr -d ' [{' | sort -u
}

offered_flags() {
  "$@" --help </dev/null | sed -n '/^  -/ { s/^  //; s/  .*//; p }' | pick_flags
}

man_page() {
  sed 's/\\f[BIR]//g; s/\\-/-/g' "$RIFFLE_BUILD/data/$1.1"
}

# The parts of riffle(1) that hold a command's options.
man_section() {
  man_page riffle | awk -v name="$1" '
    /^\.S[HS] / { is_wanted = /^\.SH OPTIONS/ || $0 == ".SS " name || /Reading options/ && name ~ /match|info/ }
    is_wanted'
}

# Prints what the Tab key offers after these words. As in a user's shell, a failure within does not end the completion.
tab() {
  COMP_WORDS=("$@")
  COMP_CWORD=$(($# - 1))
  COMPREPLY=()
  _riffle "$1" "${@: -1}" "${@: -2:1}" </dev/null || true
  printf '%s\n' "${COMPREPLY[@]}"
}

# all_are_in FILE WHAT: each sorted line of standard input is in the sorted file.
all_are_in() {
  local missing
  missing=$(comm -23 - "$1")
  [[ -z $missing ]] || fail "$2 lacks $missing"
}

# The other pages leave the options of `match` to riffle(1).
test_man_pages_have_every_flag() {
  local words
  offered_flags riffle match | grep -x -- --transfer
  list_commands >commands
  while read -ra words; do
    if [[ ${words[0]} == riffle ]]; then
      man_section "riffle ${words[1]}"
    else
      man_page "${words[0]}"
      man_section 'riffle match'
    fi | pick_flags >documented
    offered_flags "${words[@]}" | all_are_in documented "the man page of ${words[*]}"
  done <commands
}

test_man_pages_have_no_other_flag() {
  local words program
  echo --version >real
  list_commands | while read -ra words; do offered_flags "${words[@]}"; done >>real
  sort -u -o real real
  for program in "${programs[@]}"; do
    man_page "$program" | grep -v mpirun | pick_flags | all_are_in real --help
  done
}

test_the_man_page_has_every_choice() {
  local option
  man_page riffle | tr -s ' ,.;' '\n' | sort -u >words
  {
    tab riffle ''
    tab riffle bench ''
    tab riffle cure --only '' | grep .
    for option in metric transfer readback update kernel format type; do
      tab riffle match "--$option" '' | grep .
    done
  } | sort -u | all_are_in words 'the man page'
}

test_every_flag_is_completed() {
  local words
  list_commands >commands
  while read -ra words; do
    tab "${words[@]}" - | sort >completed
    offered_flags "${words[@]}" | all_are_in completed "the completion of ${words[*]}"
  done <commands
}

# completes EXPECTED WORD...
completes() {
  assert_equal "$(tab riffle "${@:2}" | paste -s -d ' ')" "$1"
}

test_words_are_completed() {
  completes 'diagnose devices' d
  completes --fail-over compare --f
  completes match ma
  completes --version --v
  completes --threshold match --thr
  completes 'memory match' bench --quick m
  completes 'pageable pinned persistent' match --transfer p
  completes tanimoto match --metric = t
  completes 'batch builds' cure --only b
  completes stage,pool cure --only stage,p
  completes '--repeat --report' cure --re
  completes '' match --self h
  completes '' bench --device m
  completes '' trace -o trace.json -- program --
}

test_arrays_are_completed() {
  # shellcheck disable=SC2016 # The name must reach the file unexpanded.
  /usr/bin/python3 -c 'import numpy as np; np.savez("a.npz", **{name: [1] for name in ("train", "test", "$(>ran)", "ids")})'
  completes 'train test ids' match a.npz :
  completes 'train test' match a.npz : t
  completes '' match missing.npz :
  [[ ! -e ran ]]
}

# Copies riffle and the layers to where `meson install` would put them, under the folder root.
install_layers() {
  local built place
  /usr/bin/python3 -c 'import json, sys
for pair in json.load(sys.stdin).items(): print(*pair, sep="\t")' <"$RIFFLE_BUILD/meson-info/intro-installed.json" |
    grep -E '(/bin/riffle|/riffle/lib[a-z-]+\.so)$' |
    while IFS=$'\t' read -r built place; do install -D "$built" "root$place"; done
}

# A check with a trace loads all three.
test_an_installed_program_finds_its_layers() {
  install_layers
  "$(find root -type f -name riffle)" cure --check --repeat 1 -o trace.json -- \
    sh -c 'printenv OPENCL_LAYERS >>layers; riffle devices'
  grep 'exit codes were compared. They were the same' errors
  grep -q clGetDeviceIDs trace.json
  tr : '\n' <layers | sort -u >loaded
  find "$(pwd -P)/root" -name '*.so' | sort | diff - loaded
  assert_equal "$(wc -l <loaded)" 3
}

needs_validator() {
  if [[ -z $RIFFLE_WORKBENCH ]] || ! command -v "$1"; then
    skip "needs the window and $1"
  fi
}

test_the_desktop_file_is_valid() {
  needs_validator desktop-file-validate
  desktop-file-validate "$RIFFLE_BUILD/$desktop.desktop" | tee said >&2
  test ! -s said
}

# Riffle has no licence and no home page to name.
test_the_metainfo_is_valid() {
  needs_validator appstreamcli
  appstreamcli validate --no-net "$RIFFLE_SOURCE/$desktop.metainfo.xml" >said || true
  grep Validation said
  sed -i -E '/metadata-license-missing|url-homepage-missing/d' said
  lacks -E '^[EW]:' said
}

test_the_packages_have_this_version() {
  head -n 1 "$RIFFLE_SOURCE/debian/changelog" | grep -F "riffle ($RIFFLE_VERSION)"
}

run_tests
