#!/bin/bash
# The shared library as other programs meet it: its symbols, and the examples of this release and of an earlier one.
# shellcheck source=tests/tap.sh
. "$RIFFLE_SOURCE/tests/tap.sh"

examples=$RIFFLE_SOURCE/docs/examples
release=$RIFFLE_TEST_DATA/release-9f49e3b
lacks_runtime='a program without the sanitizer cannot load the library'

list_names() {
  grep -o 'riffle_[a-z_]*' | sort -u
}

test_symbols() {
  list_names <"$RIFFLE_SOURCE/src/riffle.map" >listed
  nm -D --defined-only "$RIFFLE_BUILD/src/libriffle.so" | awk '$2 != "A" { print $3 }' | cut -d @ -f 1 | sort >exported
  diff exported listed >&2
  grep -o 'riffle_[a-z_]*(' "$RIFFLE_SOURCE/src/riffle.h" | list_names | diff - listed >&2
}

finds_the_planted_records() {
  riffle generate g.npy --records 5000 --probes p.npy --probe-count 9 --truth truth.tsv
  "$1" g.npy p.npy hamming >found
  assert_equal "$(cut -d ' ' -f 1,2 found | tr ' ' '\t')" "$(tail -n +2 truth.tsv)"
}

finds_its_own_rows() {
  skip_if_sanitized "$lacks_runtime"
  LD_LIBRARY_PATH=$RIFFLE_BUILD/src "$1" >found
  assert_equal "$(<found)" '[   7 4242]'
}

run_case c_example finds_the_planted_records "$RIFFLE_BUILD/docs/examples/nearest"
run_case released_c_example finds_the_planted_records "$RIFFLE_BUILD/tests/api/released-nearest"
run_case released_python_example finds_its_own_rows "$release/nearest.py"

# The copies stand for programs that users already have, so no change of the library may be matched by one in them.
test_released_files_are_unchanged() {
  cd "$release" || return
  sha256sum --check SHA256SUMS >&2
}

test_installed() {
  local program folder flags
  skip_if_sanitized "$lacks_runtime"
  meson install -C "$RIFFLE_BUILD" --no-rebuild --quiet --destdir "$PWD/root"
  program=$(find "$PWD/root" -path '*/bin/riffle')
  folder=$(dirname "$(find "$PWD/root" -name riffle.pc)")
  read -ra flags <<<"$(PKG_CONFIG_PATH=$folder pkg-config --cflags --libs riffle)"
  cc "$examples/nearest.c" -o nearest "${flags[@]}" -I"${program%/bin/riffle}/include" -L"$folder/.." -Wl,-rpath,"$folder/.."
  "$program" generate g.npy --records 50
  "$program" trace -o trace.json -- ./nearest g.npy g.npy hamming >found
  assert_equal "$(tail -n 1 found)" '49 49 0'
  grep -q NDRange trace.json
}

run_tests
