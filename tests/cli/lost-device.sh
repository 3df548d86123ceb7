#!/bin/bash
# The simulated card fails for good at its Nth call, under the real command line.
# shellcheck source=tests/cli/common.sh
. "$RIFFLE_SOURCE/tests/cli/common.sh"

failed='failed with CL_OUT_OF_RESOURCES (-5)'
traced=("${endless_match[@]}" --trace trace.json)

# lost_at CALL COMMAND...
lost_at() {
  OPENCL_LAYERS=$RIFFLE_SIMCARD RIFFLE_SIMCARD_SETTINGS=pose=nvidia,fail_for_good=$1 "${@:2}"
}

kept_the_scans() {
  has_traced '"scan"'
  riffle diagnose trace.json | grep Verdict
}

test_while_listing() {
  fails 1 "$failed" lost_at 3 "${traced[@]}"
}

test_while_setting_up() {
  fails 1 "$failed" lost_at 30 "${traced[@]}"
  has_traced place
}

test_while_resident() {
  fails 1 "$failed" lost_at 2000 "${traced[@]}" --transfer resident
  kept_the_scans
}

test_while_streaming() {
  fails 1 "$failed" lost_at 2001 "${traced[@]}" --transfer staged --chunk 4K
  kept_the_scans
}

test_while_mapping() {
  fails 1 "$failed" lost_at 2002 "${traced[@]}" --transfer map --chunk 4K
  kept_the_scans
}

test_with_two_devices() {
  export POCL_DEVICES='pthread pthread'
  fails 1 "$failed" lost_at 2003 "${traced[@]}" --device all --transfer staged --chunk 4K
  kept_the_scans
}

test_as_not_available() {
  fails 1 "CL_DEVICE_NOT_AVAILABLE (-2); check the device's driver" lost_at 2000,fail_status=-2 "${traced[@]}"
  kept_the_scans
}

test_under_bench() {
  fails 1 CL_DEVICE_NOT_AVAILABLE lost_at 200,fail_status=-2 riffle bench link --quick --json >figures
  test ! -s figures
}

run_tests
