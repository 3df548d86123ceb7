# shellcheck shell=bash
# The runner of the tests that are written in shell. A test file sources this, defines a function test_NAME for each
# case, and ends with `run_tests`. It prints TAP. Any arguments of the file name the only cases to run.
#
# A case runs in a folder of its own, with `riffle` on its PATH, and fails at the first command that fails. Its standard
# error goes to the file `errors` there, and its TMPDIR is `tmp`.

PATH=${RIFFLE_PROGRAM%/*}:$PATH
chosen_cases=("$@")
case_count=0
failure_count=0
skipped_status=77
scratch=$(mktemp -d -t riffle-test-XXXXXX)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
mkdir "$scratch/start"

skip() {
  echo "$1" >"$scratch/reason"
  exit "$skipped_status"
}

skip_if_sanitized() {
  [[ $RIFFLE_SANITIZER == none ]] || skip "$1"
}

# Ends the case, and notes why and which lines led here.
fail() {
  local frame=0
  {
    echo "$1"
    while caller $((frame++)); do :; done
  } >>"$scratch/trouble"
  exit 1
}

assert_equal() {
  [[ $1 == "$2" ]] || fail "expected '$2', got '$1'"
}

# lacks GREP_ARGUMENT...: stands for `! grep`, which never ends a script.
lacks() {
  local status=0
  grep "$@" >>"$scratch/trouble" || status=$?
  ((status == 1)) || fail "grep $* should have found nothing"
}

# exits STATUS MESSAGE COMMAND...: the command gives that exit code, and the message is on standard error.
exits() {
  local status=0
  "${@:3}" || status=$?
  ((status == $1)) || fail "expected exit code $1, got $status"
  [[ $(<errors) == *"$2"* ]] || fail "expected '$2' on standard error"
}

# Bash ignores `set -e` within a condition, so this must never be called in one.
run_strictly() (
  cd "$1" || exit
  export TMPDIR=$PWD/tmp
  mkdir -p tmp
  set -eE -o pipefail
  trap 'fail "exit code $? from: $BASH_COMMAND"' ERR
  trap 'jobs -rp | xargs -r kill 2>/dev/null || true' EXIT
  : >"$scratch/trouble"
  exec </dev/null >"$scratch/output" 2>errors
  "${@:2}"
)

print_trouble() {
  cat -v "$scratch/trouble" "$1/errors" | sed 's/^/# /'
}

# set_up COMMAND...: makes files that every case starts with a copy of.
set_up() {
  local status
  run_strictly "$scratch/start" "$@"
  status=$?
  if ((status != 0)); then
    print_trouble "$scratch/start"
    echo "Bail out! $1 failed"
    exit 1
  fi
}

# run_case NAME COMMAND...: for cases that a loop makes.
run_case() {
  local case_name=$1 case_folder=$scratch/$((case_count + 1))
  ((${#chosen_cases[@]} == 0)) || [[ " ${chosen_cases[*]} " == *" $case_name "* ]] || return 0
  ((++case_count))
  cp -a "$scratch/start" "$case_folder"
  run_strictly "$case_folder" "${@:2}"
  case $? in
  0) echo "ok $case_count $case_name" ;;
  "$skipped_status") echo "ok $case_count $case_name # SKIP $(<"$scratch/reason")" ;;
  *)
    echo "not ok $case_count $case_name"
    print_trouble "$case_folder" >&2
    ((++failure_count))
    ;;
  esac
}

run_tests() {
  local function
  for function in $(compgen -A function test_); do
    run_case "${function#test_}" "$function"
  done
  echo "1..$case_count"
  ((case_count > 0 && failure_count == 0))
}
