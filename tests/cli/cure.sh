#!/bin/bash
# The command `riffle cure`, and what its check can tell. The cures themselves are tested in tests/cure.
# shellcheck disable=SC2016 # The programs under test expand their own variables.
# shellcheck source=tests/tap.sh
. "$RIFFLE_SOURCE/tests/tap.sh"

export subject=$RIFFLE_CURE_SUBJECT
check=(riffle cure --check --report report.json)
# Each of these scenarios fetches the same 4,096 bytes in another way.
routes=(read finish wait poll callback rectangle image map svm)

# reports EXPRESSION...: each is true in Python, where the members of report.json are variables.
reports() {
  /usr/bin/python3 -c 'import json, sys
for claim in sys.argv[1:]: assert eval(claim, json.load(open("report.json"))), claim' "$@"
}

# Leaves a bundle whose cure layer is wrong, and makes `check` use it.
plant_wrong_cure() {
  mkdir -p bundle/{bin,lib}
  cp "$RIFFLE_PROGRAM" bundle/bin
  cp "$RIFFLE_DIGEST_LAYER" bundle/lib
  cp "$RIFFLE_WRONG_CURE" bundle/lib/libriffle-cure.so
  check[0]=bundle/bin/riffle
}

# counting SCRIPT: makes ./program, in which $run counts the runs from 1.
counting() {
  printf '#!/bin/sh\necho >>runs\nrun=$(wc -l <runs)\n%s\n' "$1" >program
  chmod +x program
}

test_a_run_passes_on_the_streams_and_the_exit_code() {
  echo in | exits 7 'stage' riffle cure --only stage --report report.json -- sh -c '"$subject" read; cat; exit 7' >out
  assert_equal "$(<out)" in
  lacks pool errors
  reports 'exit_code == 7' 'same_results is None' 'plain_seconds == []' 'len(cured_seconds) == 1' \
    '[cure["name"] for cure in cures] == ["stage"]'
}

test_a_check_warns_first_and_takes_turns() {
  counting 'case $OPENCL_LAYERS in *riffle-cure*) echo cured ;; *) echo plain ;; esac >&2; exec "$subject" read'
  exits 0 'The results were the same' "${check[@]}" -- ./program
  head -n 1 errors | grep 'repeats the side effects of ./program: it runs 6 times'
  assert_equal "$(grep -xE 'plain|cured' errors | xargs)" 'plain cured plain cured plain cured'
  grep -E 'times as fast \([0-9.]+ to [0-9.]+\)' errors
  reports 'same_results is True' 'len(plain_seconds) == len(cured_seconds) == 3' 'check["compared_bytes"] == 4096' \
    'check["least_gain"] <= check["gain"] <= check["most_gain"]'
  test -z "$(ls -A tmp)"
}

test_a_report_keeps_the_members_of_format_1() {
  "${check[@]}" --repeat 2 -- "$subject" read
  /usr/bin/python3 - "$RIFFLE_TEST_DATA/cure-report-1.json" report.json <<'PYTHON'
import json, sys

def covers(stored, made):
    if isinstance(stored, dict):
        return all(covers(value, made[key]) for key, value in stored.items())
    if isinstance(stored, list):
        return isinstance(made, list) and all(map(covers, stored, made))
    return type(stored) is type(made) or {type(stored), type(made)} == {int, float}

stored, made = (json.load(open(path)) for path in sys.argv[1:])
assert made["format"] == 1 and covers(stored, made)
PYTHON
}

test_every_route_is_compared() {
  exits 0 'the same' "${check[@]}" --repeat 1 -- sh -c 'for route; do "$subject" $route || exit; done' - "${routes[@]}"
  reports "processes == check['compared_reads'] == ${#routes[@]}" 'check["uncompared_reads"] == 0' \
    "check['compared_bytes'] == ${#routes[@]} * 4096"
}

test_a_wrong_cure_is_caught_on_every_route() {
  local route
  plant_wrong_cure
  for route in "${routes[@]}" threads; do
    exits 3 'The results changed under the cures' "${check[@]}" --repeat 1 -- "$subject" "$route"
    reports 'same_results is False' 'check["outcome"] == "changed"' '"other bytes in cured run 1" in check["difference"]'
  done
}

test_a_wrong_cure_is_caught_in_a_child() {
  plant_wrong_cure
  exits 3 'Read 1 of process 2 (clEnqueueReadBuffer, 4,096 bytes)' "${check[@]}" --repeat 1 --quiet -- \
    sh -c '"$subject" nothing; "$subject" read; true'
}

test_another_exit_code_is_a_change() {
  counting '"$subject" read; test $run != 4'
  exits 3 'The exit code was 1 in cured run 2, but 0 in plain run 1. Only 1 of 2' "${check[@]}" --repeat 2 -- ./program
  reports 'check["outcome"] == "changed"'
}

test_a_missing_read_is_a_change() {
  counting 'if [ $run = 2 ]; then "$subject" nothing; else "$subject" read; fi'
  exits 3 'of plain run 1 has no equal in cured run 1' "${check[@]}" --repeat 1 -- ./program
}

test_a_program_with_a_random_seed_is_not_blamed_on_the_cures() {
  local repeats
  counting 'exec "$subject" read $run'
  for repeats in 1 2; do
    exits 3 'varies by itself' "${check[@]}" --repeat "$repeats" -- ./program
    reports 'same_results is False' 'check["outcome"] == "varies"' "len(plain_seconds) == $repeats"
  done
}

# The simulated card's new buffers hold the same leftovers in every run, so the plain runs agree.
test_a_read_of_unwritten_memory_is_not_blamed_on_the_cures() {
  plant_wrong_cure
  export OPENCL_LAYERS=$RIFFLE_SIMCARD
  exits 3 'may read memory that it never wrote' "${check[@]}" --repeat 2 -- "$subject" unwritten
  reports 'check["outcome"] == "varies"' '"plain run 3" in check["difference"]'
}

test_staged_reads_compare_equal() {
  export OPENCL_LAYERS=$RIFFLE_SIMCARD RIFFLE_CURE_SETTINGS=eager=1,slot=1024
  exits 0 'stage: staged' "${check[@]}" --repeat 1 -- sh -c '"$subject" callback && "$subject" threads'
  reports 'same_results is True' 'check["compared_reads"] == 5'
  lacks simcard: errors
}

test_threads_and_processes_may_come_in_any_order() {
  counting '"$subject" turns $run && "$subject" threads'
  exits 0 'the same' "${check[@]}" --repeat 1 -- ./program
  reports 'check["compared_reads"] == 8'
  counting '"$subject" read $((run % 2)) && "$subject" read $((1 - run % 2))'
  exits 0 '2 reads' "${check[@]}" --repeat 1 -- ./program
}

test_what_was_not_compared_is_said() {
  exits 0 '1 read (4 KiB) could not be compared' "${check[@]}" --repeat 1 -- "$subject" overwritten
  reports 'check["uncompared_reads"] == 1'
  exits 0 'Nothing came back from a device' "${check[@]}" --repeat 1 -- "$subject" nothing
}

test_a_program_that_always_fails_keeps_its_code() {
  exits 9 'Every run exited with 9' "${check[@]}" --repeat 1 -- sh -c '"$subject" read; exit 9'
  reports 'same_results is True' 'exit_code == 9'
}

test_a_program_without_opencl_gets_no_verdict() {
  exits 0 'true did not use OpenCL' "${check[@]}" -- true
  lacks 'as fast' errors
  exits 1 'Every run exited with 1' "${check[@]}" -- false
  reports 'same_results is None' 'check["outcome"] == "no-opencl"'
}

test_each_run_reads_a_file_afresh_and_a_pipe_is_refused() {
  echo line >input
  "${check[@]}" --repeat 2 -- cat <input >out
  assert_equal "$(xargs <out)" 'line line line line'
  exits 125 'piped input can be read only once' "${check[@]}" -- touch ran < <(echo line)
  test ! -e ran
}

test_a_check_records_one_more_run() {
  counting 'exec "$subject" read'
  exits 0 'it runs 3 times' "${check[@]}" --repeat 1 -o trace.json -- ./program
  assert_equal "$(wc -l <runs)" 3
  grep -q clEnqueueReadBuffer trace.json
}

test_a_signal_ends_the_check() {
  # The signal comes from a child of the program, since the program's own would not be passed back to it.
  counting 'sh -c "kill -TERM $PPID"; exec sleep 600'
  echo earlier >report.json
  exits 143 '' "${check[@]}" -- ./program
  assert_equal "$(wc -l <runs) $(<report.json) $(ls -A tmp)" '1 earlier '
}

test_bad_usage_runs_nothing() {
  exits 125 'add --check' riffle cure --repeat 2 -- touch ran
  exits 125 '--repeat: ' riffle cure --check --repeat 0 -- touch ran
  exits 125 'stage, pool' riffle cure --only stage,magic -- touch ran
  exits 125 'stage, pool' riffle cure --only magic --only stage -- touch ran
  RIFFLE_CURE_SETTINGS=slot=4096,thread=4 exits 125 "holds 'thread=4'," riffle cure -- touch ran
  RIFFLE_CURE_SETTINGS=threads=65 exits 125 "holds 'threads=65'," riffle cure --check -- touch ran </dev/null
  exits 125 'name a file for the report' riffle cure --report - -- touch ran
  exits 125 'same.json' riffle cure --report same.json -o same.json -- touch ran
  exits 125 'nowhere/report.json' riffle cure --check --report nowhere/report.json -- touch ran
  exits 127 'cannot find the program no-such-program' "${check[@]}" -- no-such-program
  assert_equal "$(find . -type f)" ./errors
}

test_a_missing_layer_is_named() {
  plant_wrong_cure
  rm bundle/lib/libriffle-cure.so
  exits 125 'cannot find libriffle-cure.so' "${check[@]}" -- touch ran
  test ! -e ran
}

run_tests
