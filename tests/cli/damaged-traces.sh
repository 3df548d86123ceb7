#!/bin/bash
# Traces that are damaged, plain and in gzip. tests/diagnose/files.c has each refusal of the plain reader.
# shellcheck source=tests/cli/common.sh
. "$RIFFLE_SOURCE/tests/cli/common.sh"

too_deep='nested more than 32 deep'

many() {
  repeat 300000 "$1" | tr -d '\n'
}

# is_refused MESSAGE: of t.gz.
is_refused() {
  fails 2 "$1" riffle diagnose t.gz
}

is_read_with_a_warning() {
  succeeds 'warning: the trace' riffle diagnose t.gz >report
  grep Verdict report
}

spoil_at() {
  printf spoilt | dd of=t.gz bs=1 seek="$1" conv=notrunc status=none
}

test_deep_arrays() {
  many '[' | gzip >t.gz
  is_refused "$too_deep"
}

test_deep_objects() {
  many '{"a":' | gzip >t.gz
  is_refused "$too_deep"
}

test_deep_within_an_event() {
  {
    head -n 20 "$stored_trace"
    printf '{"args":'
    many '['
    many ']'
    echo '}]'
  } | gzip >t.gz
  is_refused "line 21: the JSON is $too_deep"
}

test_deep_figures() {
  many '[' >link.json
  fails 2 link.json riffle diagnose "$stored_trace" --link link.json
}

test_a_lost_brace() {
  sed '20s/{//' "$stored_trace" | gzip >t.gz
  is_refused 't.gz, line 20'
}

test_zeros_within() {
  {
    head -n 20 "$stored_trace"
    head -c 4096 /dev/zero
    tail -n +21 "$stored_trace"
  } | gzip >t.gz
  is_refused 't.gz, line 21'
}

test_a_gallery() {
  gzip <gallery.npy >t.gz
  is_refused 'not Chrome trace JSON'
}

test_gzip_spoilt_within() {
  gzip <"$stored_trace" >t.gz
  spoil_at 900
  is_refused t.gz
}

test_gzip_with_a_wrong_sum() {
  gzip <"$stored_trace" >t.gz
  spoil_at $(($(wc -c <t.gz) - 8))
  is_refused 'its gzip data is damaged'
}

test_gzip_cut_off() {
  gzip <"$stored_trace" | head -c -500 >t.gz
  is_read_with_a_warning
}

test_gzip_cut_between_events() {
  head -n 200 "$stored_trace" | gzip | head -c -8 >t.gz
  is_read_with_a_warning
}

test_gzip_cut_at_its_start() {
  gzip <"$stored_trace" >t.gz
  truncate -s 12 t.gz
  is_refused t.gz
}

run_tests
