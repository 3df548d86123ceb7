#!/bin/bash
# A quick share of the random programs. `tools/check cures` runs any number.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../../tap.sh"

# The seeds are many, and a sanitizer makes each slow, so this patience is only for a program that has truly hung.
compare() {
  "$RIFFLE_RANDOM_PROGRAMS" --must-act --patience 200 "$@" >&2
}

test_on_the_card() {
  OPENCL_LAYERS=$RIFFLE_SIMCARD RIFFLE_SIMCARD_SETTINGS=pose=nvidia,bad_calls=1,reuse_handles=1,hold=1000 compare --seeds 1-100
}

test_on_the_default_device() {
  compare --seeds 101-160
}

run_tests
