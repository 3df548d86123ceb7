/* What `riffle` reports of itself: a search's stats, the devices and the options. */
#include "api/options.h"
#include "harness.h"
#include "support/json.h"

#define MATCH "riffle match gallery.npy probes.npy --metric hamming "

static char *dup_output(const char *line) {
  g_autoptr(Outcome) outcome = harness_shell("set -e -o pipefail; %s", line);
  assert_outcome(outcome, 0, "");
  return g_steal_pointer(&outcome->out);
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
  g_autofree char *line_count = dup_output("wc -l <r.tsv");
  g_assert_cmpstr(line_count, ==, "201\n");

  g_autofree char *path = harness_dup_data("stats-1.json");
  g_autoptr(json_object) stored = json_object_from_file(path);
  json_object_object_foreach(stored, key, value) {
    g_assert_cmpint(json_object_get_type(json_object_object_get(stats, key)), ==, json_object_get_type(value));
  }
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
  g_free(dup_output("riffle generate gallery.npy --records 10000 --probes probes.npy --probe-count 20"));
  g_test_add_func("/reports/stats", test_stats);
  g_test_add_func("/reports/devices", test_devices);
  g_test_add_func("/reports/help", test_help);
  return harness_run();
}
