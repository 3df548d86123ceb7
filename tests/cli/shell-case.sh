# shellcheck shell=bash
# What the lines of a case may use; see shell-case.h.

export TMPDIR=$PWD/tmp

skip() {
  echo "$1" >&2
  exit 77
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

# Whether trace.json is whole, and holds this call.
has_traced() {
  is_json trace.json && grep -q riffle_end trace.json && grep -q "$1" trace.json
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
  riffle devices | grep -q 'Portable Computing Language' || skip "PoCL is not installed"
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

# on_small_disk SIZE LINE: runs shell with a file system of that size at disk/, then copies what it holds to left/.
on_small_disk() {
  mkdir disk
  unshare -rm mount -t tmpfs none disk 2>/dev/null || skip "no file system can be mounted in a namespace"
  unshare -rm bash -c "mount -t tmpfs -o size=$1 none disk; cp out.tsv trace.json disk; $2; status=\$?; cp -r disk left; exit \$status"
}
