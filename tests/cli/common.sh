# shellcheck shell=bash
# What the tests of the command line share. Each case starts with:
#
#   gallery.npy, probes.npy   10,000 and 20 records
#   other.npy                 another gallery of the same size
#   right.tsv                 what `search` prints
#   out.tsv, trace.json       files of an earlier run

# shellcheck source=tests/tap.sh
. "$RIFFLE_SOURCE/tests/tap.sh"

# These are arrays, since a function in the background would leave $! naming a shell, and setpriv cannot run one.
search=(riffle match gallery.npy probes.npy --metric hamming)
match=("${search[@]}" -o out.tsv)
# shellcheck disable=SC2034 # The test files use it.
endless_match=("${match[@]}" --repeat 1e15)
# shellcheck disable=SC2034
stored_trace=$RIFFLE_TEST_DATA/trace-format-1.json

make_files() {
  riffle generate other.npy --records 10000 --seed 1
  riffle generate gallery.npy --records 10000 --probes probes.npy --probe-count 20
  "${search[@]}" >right.tsv
  echo earlier | tee out.tsv >trace.json
  touch -d yesterday ./*
}

# succeeds MESSAGE COMMAND...: it leaves no temporary file, and out.tsv is the right one or the earlier one.
succeeds() {
  exits 0 "$@"
  is_tidy
  is_right || is_earlier out.tsv
}

# fails STATUS MESSAGE COMMAND...: it says at most two lines, leaves no temporary file, and keeps the earlier out.tsv.
fails() {
  local lines
  exits "$@"
  lines=$(grep -ac '' errors || true)
  ((lines <= 2)) || fail "more than two lines on standard error"
  is_tidy
  is_earlier out.tsv
}

is_right() {
  cmp -s out.tsv right.tsv
}

is_earlier() {
  [[ $(<"$1") == earlier ]]
}

is_tidy() {
  [[ -z $(find . -name '.riffle-*' -o -path './tmp/riffle*') ]]
}

is_json() {
  /usr/bin/python3 -c 'import json, sys; [json.load(open(path, encoding="utf-8")) for path in sys.argv[1:]]' "$@"
}

# trace.json is whole, and holds this call.
has_traced() {
  is_json trace.json
  grep -q riffle_end trace.json
  grep -q "$1" trace.json
}

# hold CALL N COMMAND...: returns once the command, which is $!, has come to that OpenCL call.
hold() {
  mkfifo gate
  GATE="$1 $2" OPENCL_LAYERS=$RIFFLE_GATE "${@:3}" &
  exec 3>gate
}

# Lets the held command go on, and gives its exit code.
release() {
  exec 3>&-
  wait $!
}

# Gives Riffle an empty cache, and leaves the driver its own.
use_cold_cache() {
  export POCL_CACHE_DIR=$XDG_CACHE_HOME/pocl/kcache
  export XDG_CACHE_HOME=$PWD/cache
}

needs_pocl() {
  [[ $(riffle devices) == *'Portable Computing Language'* ]] || skip "PoCL is not installed"
}

# Runs a command that file permissions bind, even as root.
unprivileged() {
  if ((EUID == 0)); then
    setpriv --bounding-set=-dac_override sh -c '! test -w /proc/self/status' 2>/dev/null || skip "root keeps its powers"
    setpriv --bounding-set=-dac_override "$@"
  else
    "$@"
  fi
}

skip_leak_check() {
  export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0
}

# repeat COUNT LINE: the closed pipe that ends `yes` is no failure.
repeat() {
  { yes "$2" || true; } | head -n "$1"
}

set_up make_files
