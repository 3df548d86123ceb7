#!/bin/bash
# Control characters in names, ids and traces are shown, and never reach a terminal.
# shellcheck source=tests/cli/common.sh
. "$RIFFLE_SOURCE/tests/cli/common.sh"

# It clears the screen in two ways, and rings the bell.
nasty=$'a\033[2J\302\2332J\007z'
shown='a\u001b[2J\u009b2J\u0007z'

is_shown() {
  grep -qF "$shown" "$1"
  LC_ALL=C lacks $'\\[2J\302\\|\007' "$1"
}

on_terminal() {
  script -qec "$1" /dev/null >screen
}

test_error() {
  fails 2 '' riffle match "$nasty" --self
  is_shown errors
}

test_unknown_option() {
  fails 2 '' riffle devices "--$nasty"
  is_shown errors
}

test_info() {
  cp probes.npy "$nasty.npy"
  succeeds '' riffle info "$nasty.npy" | cat >said
  is_shown said
}

test_diagnosis() {
  local text
  "${match[@]}" -q --trace trace.json
  text=$(sed '/riffle_device/s/"args":.*"name":"/&@@/' trace.json)
  echo "${text//@@/"$shown"}" >trace.json
  succeeds '' riffle diagnose trace.json >said
  grep -qF u009b2J said
  LC_ALL=C lacks $'\033\\|\302\233' said
}

test_ids_on_a_terminal() {
  repeat 20 "$nasty" >ids
  succeeds '' on_terminal "${search[*]} -q --probe-ids ids"
  is_shown screen
}

test_ids_on_a_named_terminal() {
  repeat 20 "$nasty" >ids
  succeeds '' on_terminal "${search[*]} -q --probe-ids ids -o /dev/tty >/dev/null"
  is_shown screen
}

test_ids_in_a_pipe_stay_as_they_are() {
  repeat 20 "$nasty" >ids
  succeeds '' "${search[@]}" -k 1 --probe-ids ids | tail -n +2 | cut -f 5 >piped
  cmp piped ids
}

test_suggested_command() {
  riffle generate "$nasty.npy" --records 3 >said
  succeeds '' eval "$(<said)" >found
  assert_equal "$(wc -l <found)" 7
  LC_ALL=C lacks '[^ -~]' said
}

run_tests
