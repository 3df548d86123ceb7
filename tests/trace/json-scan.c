/* The scanner of trace files, against json-c. */
#include "harness.h"
#include "support/json.h"
#include "trace/import/import.h"
#include "trace/import/members.h"

#define RICH_VALUE                                                                                                     \
  "{ \"a\" : [1, -2.5e+3, true, false, null, [], {}],\n\"\\u0062\\n\":\"\\\"\\\\\\/\\b\\f\\r\\t \\u00e9\\u20ac "       \
  "\\ud83d\\ude00 é\", \"c\":{\"d\":18446744073709551615,\"\":\"\"}}"

#define PADDING "\0\0\0\0\0\0\0\0"

static char *dup_padded(const char *text, gsize length) {
  return memcpy(g_malloc0(length + JSON_SCAN_PADDING), text, length);
}

static void assert_same(const JsonValue *value, json_object *expected) { /* NOLINT(misc-no-recursion) */
  gsize count = 0;
  FOR_EACH_JSON_VALUE(inner, value) {
    assert_same(inner,
                inner->key ? json_object_object_get(expected, inner->key) : json_object_array_get_idx(expected, count));
    count++;
  }
  if (value->type == JSON_OBJECT)
    g_assert_cmpuint(count, ==, json_object_object_length(expected));
  else if (value->type == JSON_ARRAY)
    g_assert_cmpuint(count, ==, json_object_array_length(expected));
  else if (value->type == JSON_STRING)
    g_assert_cmpstr(value->text, ==, json_object_get_string(expected));
  else if (value->type == JSON_NUMBER)
    g_assert_cmpuint(value_count(value), ==, json_object_get_uint64(expected));
  else if (value->type == JSON_NULL)
    g_assert_null(expected);
  else
    g_assert_cmpint(value->type == JSON_TRUE, ==, json_object_get_boolean(expected));
}

static void test_it_reads_what_json_c_reads(void) {
  char text[] = RICH_VALUE PADDING;
  JsonScan scan = {0};
  g_assert_cmpint(json_scan(&scan, text, text + strlen(text)), ==, JSON_SCAN_DONE);
  g_autoptr(json_object) expected = json_tokener_parse(RICH_VALUE);
  assert_same(scan.values, expected);
  g_assert_nonnull(member_find(scan.values, "b\n"));
  g_assert_cmpuint(scan.lines, ==, 1);
  json_scan_clear(&scan);
}

/* A block of a file may end anywhere, and the reader then scans the same text again. */
static void test_every_start_of_a_value_is_incomplete(void) {
  JsonScan scan = {0};
  for (gsize length = 0; length < strlen(RICH_VALUE); length++) {
    g_autofree char *start = dup_padded(RICH_VALUE, length);
    g_assert_cmpint(json_scan(&scan, start, start + length), ==, JSON_SCAN_INCOMPLETE);
    g_assert_cmpmem(start, length, RICH_VALUE, length);
  }
  json_scan_clear(&scan);
}

static void test_damage_is_refused(void) {
  const char *const texts[] = {"{\"a\" 1}", "{a:1}",       "[1 2]",    "[1}",       "[,]",
                               "[tru]",     "[-]",         "[1.]",     "[1e]",      "[\"\\x\"]",
                               "[0x1]",     "[\"\\u12\"]", "{\"a\":}", "[Infinit]", "[\"a\"b]"};
  JsonScan scan = {0};
  for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_autofree char *text = dup_padded(texts[i], strlen(texts[i]));
    g_assert_cmpint(json_scan(&scan, text, text + strlen(text)), ==, JSON_SCAN_DAMAGED);
  }
  json_scan_clear(&scan);
}

static void test_odd_values(void) {
  char text[] = "{\"half\":\"\\ud83dx\",\"late\":1800000000000000.123,\"short\":1.5,\"nan\":NaN,\"minus\":-7,"
                "\"huge\":99999999999999999999999,\"wide\":\"18446744073709551614\",}" PADDING;
  JsonScan scan = {0};
  g_assert_cmpint(json_scan(&scan, text, text + strlen(text)), ==, JSON_SCAN_DONE);
  g_assert_cmpstr(member_text(scan.values, "half"), ==, "\uFFFDx");
  gint64 time = 0;
  g_assert_true(member_time(scan.values, "late", &time));
  g_assert_cmpint(time, ==, 1800000000000000123);
  g_assert_true(member_time(scan.values, "short", &time));
  g_assert_cmpint(time, ==, 1500);
  g_assert_false(member_time(scan.values, "nan", &time));
  g_assert_cmpuint(member_count(scan.values, "nan") + member_count(scan.values, "minus"), ==, 0);
  g_assert_cmpint(value_integer(member_find(scan.values, "minus")), ==, -7);
  g_assert_cmpuint(member_count(scan.values, "huge"), ==, G_MAXUINT64);
  g_assert_cmpuint(member_count(scan.values, "wide"), ==, G_MAXUINT64 - 1);
  json_scan_clear(&scan);
}

static void test_events_may_span_blocks_and_lines(void) {
  g_autofree char *long_name = g_strnfill(3000000, 'a');
  g_autoptr(GString) text = g_string_new("[{\"ph\":\"M\",\"name\":\"riffle_trace\"}");
  for (int i = 0; i < 20000; i++)
    g_string_append_printf(text, ",{\"ph\": \"X\",\n\"cat\": \"work\", \"name\": \"\\n%s\", \"ts\": %d, \"dur\": 1}",
                           i == 10000 ? long_name : "", i);
  harness_write("t.json", text->str, -1);
  g_autoptr(Trace) trace = trace_load("t.json", TRACE_DEFAULT_CAPACITY, NULL, NULL, NULL);
  g_assert_cmpuint(trace_get_length(trace), ==, 20000);
  harness_write("t.json", g_string_append(text, ",\n{]")->str, -1);
  g_autoptr(GError) error = NULL;
  g_assert_null(trace_load("t.json", 1, NULL, NULL, &error));
  assert_contains(error->message, "t.json, line 20002: the JSON is damaged");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/json-scan/it-reads-what-json-c-reads", test_it_reads_what_json_c_reads);
  g_test_add_func("/json-scan/every-start-is-incomplete", test_every_start_of_a_value_is_incomplete);
  g_test_add_func("/json-scan/damage-is-refused", test_damage_is_refused);
  g_test_add_func("/json-scan/odd-values", test_odd_values);
  g_test_add_func("/json-scan/events-may-span-blocks-and-lines", test_events_may_span_blocks_and_lines);
  return harness_run();
}
