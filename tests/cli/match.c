/* `riffle match` and `riffle devices`, as scripts use them. */
#include "api/options.h"
#include "harness.h"
#include "support/json.h"

#include <string.h>

#define MATCH "riffle match gallery.npy probes.npy --metric hamming "

static char *dup_output(const char *line) {
  g_autoptr(Outcome) outcome = harness_shell("set -e -o pipefail; %s", line);
  assert_outcome(outcome, 0, "");
  return g_steal_pointer(&outcome->out);
}

static void assert_output(const char *line, const char *expected) {
  g_autofree char *output = dup_output(line);
  g_assert_cmpstr(output, ==, expected);
}

static json_object *json_output(const char *line) {
  g_autofree char *output = dup_output(line);
  json_object *document = json_tokener_parse(output);
  g_assert_nonnull(document);
  return document;
}

static json_object *at(json_object *document, const char *pointer) {
  json_object *found = NULL;
  g_assert_cmpint(json_pointer_get(document, pointer, &found), ==, 0);
  return found;
}

static void test_planted_probes(void) {
  assert_output(MATCH "-k1 | cut -f 1,3 | cmp - truth.tsv", "");
}

static void test_stats(void) {
  g_autoptr(json_object) stats = json_output(
      MATCH "--transfer staged --chunk 64K --repeat 3 --device-memory 1M --stats s.json >r.tsv; cat s.json");
  g_assert_cmpstr(json_object_get_string(at(stats, "/transfer")), ==, "staged");
  g_assert_cmpint(json_object_get_int(at(stats, "/records")), ==, 10000);
  g_assert_cmpint(json_object_get_int(at(stats, "/probes")), ==, 20);
  g_assert_cmpint(json_object_get_int(at(stats, "/chunks")), ==, 5);
  g_assert_cmpint(json_object_get_int(at(stats, "/device_bytes_peak")), <=, 1 << 20);
  g_assert_cmpuint(json_object_array_length(at(stats, "/passes")), ==, 3);
  g_assert_cmpint(json_object_get_int(at(stats, "/passes/2/uploaded_bytes")), ==, 320000);
  assert_output("wc -l <r.tsv", "201\n");

  g_autofree char *path = harness_dup_data("stats-1.json");
  g_autoptr(json_object) stored = json_object_from_file(path);
  json_object_object_foreach(stored, key, value) {
    g_assert_cmpint(json_object_get_type(json_object_object_get(stats, key)), ==, json_object_get_type(value));
  }
}

static void test_summary(void) {
  g_autoptr(Outcome) plain = harness_shell(MATCH);
  assert_outcome(plain, 0, "200 matches for 20 probes in 10,000 records");
  assert_contains(plain->err, "(auto: ");
  g_assert_null(strchr(plain->err, '\r'));
  assert_output(MATCH "--quiet 2>&1 >/dev/null", "");
}

static void test_progress_on_a_terminal(void) {
  g_autofree char *screen =
      dup_output("script -qec 'timeout --foreground 60 " MATCH "--repeat 1000000000 -o r.tsv & echo $! >pid; wait' "
                 "/dev/null </dev/null | { grep -a -m 1 -z -o 'Searching \\[' <(stdbuf -o0 tr '\\r' '\\0'); "
                 "kill $(cat pid); cat >/dev/null; }");
  g_assert_cmpstr(screen, ==, "Searching [");
}

static void test_updates(void) {
  static const char *const rows[] = {"seq 100 118; echo 100", "printf '\\xef\\xbb\\xbfrow\\r\\n'; "
                                                              "seq 100 118 | sed 's/$/\\r/'; printf '\\r\\n100'"};
  for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
    g_autofree char *line = g_strdup_printf("(%s) >rows.txt; sha256sum gallery.npy >sum; " MATCH
                                            "--update-rows rows.txt --update-records probes.npy "
                                            "--threshold 0 | sed -n '2p;$p'; sha256sum --quiet -c sum",
                                            rows[i]);
    /* The last mention of row 100 wins, so probe 0 has no twin. */
    assert_output(line, "1\t1\t101\t0\n19\t1\t100\t0\n");
  }
}

static void test_self_sees_updates(void) {
  assert_output("printf '%s\\n' 00000000000000ff 000000000000ff00 0000000000ff0000 >g.txt; echo 2 >rows.txt; "
                "echo 00000000000000ff >new.txt; "
                "riffle match g.txt --self --threshold 0 --update-rows rows.txt --update-records new.txt",
                "probe\trank\trecord\tscore\n0\t1\t2\t0\n");
}

static void test_cosine_of_a_huge_probe(void) {
  assert_output("printf '%s\\n' 1,0,0 1,1,0 >g.csv; printf '%s\\n' 1e20,0.5,0 3,0,0 >p.csv; "
                "riffle match g.csv p.csv --format table --metric cosine -k 1",
                "probe\trank\trecord\tscore\n0\t1\t0\t1\n1\t1\t0\t1\n");
}

static void test_several_files(void) {
  assert_output("riffle match probes.npy gallery.npy probes.npy --probes probes.npy --metric hamming --threshold 0 | "
                "tail -n 2",
                "19\t1\t19\t0\n19\t2\t10039\t0\n");
}

static void test_record_above_32_bits(void) {
  assert_output("truncate -s 4294967400 sparse.raw; printf '\\xff' >probe.raw; "
                "dd if=probe.raw of=sparse.raw bs=1 seek=4294967350 conv=notrunc status=none; "
                "riffle match sparse.raw probe.raw --format raw --record-bytes 1 -k 2; rm sparse.raw",
                "probe\trank\trecord\tscore\n0\t1\t4294967350\t0\n0\t2\t0\t8\n");
}

static void test_devices(void) {
  g_autoptr(json_object) list = json_output("riffle devices --json");
  g_assert_cmpint(json_object_get_int(at(list, "/format")), ==, 1);
  g_assert_cmpint(json_object_get_int(at(list, "/devices/0/index")), ==, 0);
  g_assert_cmpstr(json_object_get_string(at(list, "/devices/0/transfers/0")), ==, "pageable");
  g_assert_cmpuint(json_object_array_length(at(list, "/devices/0/readbacks")), ==, 6);
  g_assert_cmpstr(json_object_get_string(at(list, "/devices/0/updates/0")), ==, "write");
  g_assert_cmpstr(json_object_get_string(at(list, "/devices/0/kernels/0")), ==, "portable");
  g_autofree char *text = dup_output("riffle devices");
  assert_contains(text, json_object_get_string(at(list, "/devices/0/name")));
}

static void test_help(void) {
  g_autofree char *help = dup_output("riffle match --help");
  for (gsize i = 0; i < option_choices.count; i++) {
    const Option *option = choices_get(&option_choices, i);
    assert_contains(help, option->choice.summary);
    for (gsize j = 0; option->choices && j < option->choices->count; j++)
      assert_contains(help, ((const Choice *)choices_get(option->choices, j))->name);
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_free(
      dup_output("riffle generate gallery.npy --records 10000 --probes probes.npy --probe-count 20 --truth truth.tsv"));
  g_test_add_func("/match/planted-probes", test_planted_probes);
  g_test_add_func("/match/stats", test_stats);
  g_test_add_func("/match/summary", test_summary);
  g_test_add_func("/match/progress-on-a-terminal", test_progress_on_a_terminal);
  g_test_add_func("/match/updates", test_updates);
  g_test_add_func("/match/self-sees-updates", test_self_sees_updates);
  g_test_add_func("/match/cosine-of-a-huge-probe", test_cosine_of_a_huge_probe);
  g_test_add_func("/match/several-files", test_several_files);
  g_test_add_func("/match/record-above-32-bits", test_record_above_32_bits);
  g_test_add_func("/match/devices", test_devices);
  g_test_add_func("/match/help", test_help);
  return harness_run();
}
