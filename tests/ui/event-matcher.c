/* The filters that pick events out, with no display. */
#include "harness.h"

#include "support/units.h"
#include "trace-view/event-matcher.h"

static void test_filters(void) {
  /* 8 MiB in 5.3 ms is 1.58 GB/s. */
  const Event upload = {.kind = EVENT_COMMAND,
                        .activity = ACTIVITY_WRITE,
                        .name = "clEnqueueWriteBuffer",
                        .label = "chunk",
                        .begin = 2000000000,
                        .end = 2005300000,
                        .bytes = 8 * MIB,
                        .chunk = {.first_record = 3000, .records = 1000, .buffer = 2, .number = 3, .load = 9}};
  const Event call = {.name = "clFinish", .label = "<b>x", .end = 40};
  static const struct {
    const char *text;
    gboolean takes_upload, takes_call;
  } cases[] = {
      {"  ", TRUE, TRUE},
      {"duration > 5 ms", TRUE, FALSE},
      {"Duration>5.3MS", FALSE, FALSE},
      {"duration >= 5,300 µs", TRUE, FALSE},
      {"duration = 5.3 ms", TRUE, FALSE},
      {"duration != 40 ns", TRUE, FALSE},
      {"start < 1.5 s finish", FALSE, TRUE},
      {"write bytes == 8 MiB upload", TRUE, FALSE},
      {"bytes = 8 MB", FALSE, FALSE},
      {"bytes < 1e9", TRUE, FALSE},
      {"rate > 1.5 GB/s rate < 1.6 GB/s", TRUE, FALSE},
      {"chunk", TRUE, FALSE},
      {"chunk 3", TRUE, FALSE},
      {"chunk 0", FALSE, FALSE},
      {"record 3,999", TRUE, FALSE},
      {"record = 4000", FALSE, FALSE},
      {"record < 3000", FALSE, FALSE},
      {"buffer B", TRUE, FALSE},
      {"buffer = a", FALSE, FALSE},
      {"call <b>x", FALSE, TRUE},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_test_message("%s", cases[i].text);
    g_autoptr(GError) error = NULL;
    g_autoptr(EventMatcher) matcher = event_matcher_new(cases[i].text, &error);
    g_assert_no_error(error);
    g_assert_cmpint(event_matcher_passes(matcher, &upload, "Upload"), ==, cases[i].takes_upload);
    g_assert_cmpint(event_matcher_passes(matcher, &call, "Host"), ==, cases[i].takes_call);
  }
}

static void test_a_faulty_condition_gets_an_example(void) {
  static const char *const cases[][2] = {
      {"duration > 5", "duration > 5 ms"}, {"duration >", "duration > 5 ms"},
      {"duration > 1,5 ms", "5 ms"},       {"duration > 5 MiB", "duration > 5 ms"},
      {"bytes > 1.2.3", "1 MiB"},          {"length > 5 ms", "Try duration > 5 ms"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(event_matcher_new(cases[i][0], &error));
    assert_contains(error->message, cases[i][1]);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/event-matcher/filters", test_filters);
  g_test_add_func("/event-matcher/a-faulty-condition-gets-an-example", test_a_faulty_condition_gets_an_example);
  return g_test_run();
}
