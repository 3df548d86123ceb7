#!/bin/bash
# A quick share of the random programs. `tools/check cures` runs any number.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../../tap.sh"

# A sanitizer on a busy machine makes a program slow, and that must not count as a hang.
compare() {
  "$RIFFLE_RANDOM_PROGRAMS" --patience 200 "$@" >&2
}

test_on_the_card() {
  OPENCL_LAYERS=$RIFFLE_SIMCARD RIFFLE_SIMCARD_SETTINGS=pose=nvidia,bad_calls=1,reuse_handles=1,hold=1000 \
    compare --seeds 2-61 --must-act
}

test_on_the_default_device() {
  compare --seeds 66-79
}

run_tests
