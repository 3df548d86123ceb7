#include "trace/timeline.h"
#include "script.h"

#include <math.h>

enum {
  UPLOAD = 1,
  COMPUTE
};

static void catch_up(Timeline *timeline) {
  while (timeline_step(timeline)) {
  }
}

/* Chunk n uploads from 1,000 n for 400 ns, and is scanned for 800 ns from `scan_delay` after that start. */
static void script_chunks(Trace *trace, gint64 first, gint64 count, gint64 scan_delay) {
  for (gint64 chunk = first; chunk < first + count; chunk++) {
    gint64 start = chunk * 1000;
    script_command(trace, (ScriptedCommand){2 * chunk, 0, UPLOAD, TRAFFIC_UPLOAD, 4096, .called = start - 200,
                                            .begin = start, .end = start + 400});
    script_command(trace, (ScriptedCommand){2 * chunk + 1, 0, COMPUTE, TRAFFIC_SCAN, 4096, .called = start - 100,
                                            .begin = start + scan_delay, .end = start + scan_delay + 800});
  }
}

static void test_records_go_to_their_lanes(void) {
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  g_autoptr(Timeline) timeline = timeline_new(trace, G_MAXUINT);
  script_queue(trace, UPLOAD, "Upload");
  script_queue(trace, COMPUTE, "Compute");
  script_chunks(trace, 1, 2, 400);
  catch_up(timeline);
  g_assert_cmpint(timeline_get_end(timeline), ==, 3200);
  script_chunks(trace, 3, 1, 400);
  script_span(trace, RECORD_WORK, "merge", 4200, 4300);
  script_span(trace, RECORD_PHASE, "search", 0, 4400);
  catch_up(timeline);

  static const char *const names[] = {"Host", "Upload", "Compute"};
  static const gint64 busy[] = {700, 1200, 2400};
  g_assert_cmpuint(timeline_get_lane_count(timeline), ==, G_N_ELEMENTS(names));
  for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
    g_assert_cmpstr(timeline_get_lane(timeline, i)->name, ==, names[i]);
    g_assert_cmpint(lane_busy_between(timeline_get_lane(timeline, i), 0, 5000), ==, busy[i]);
  }
  g_assert_cmpstr(lane_get(timeline_get_phases(timeline), 0)->name, ==, "search");
  g_assert_cmpfloat(lane_bytes_between(timeline_get_traffic(timeline, TRAFFIC_UPLOAD), 0, 5000), ==, 3 * 4096);
  g_assert_cmpint(timeline_get_end(timeline), ==, 4400);
}

static void test_overlap_is_a_share_of_the_shorter(void) {
  static const struct {
    gint64 scan_delay;
    double overlap;
  } cases[] = {{400, 0.5}, {600, 1}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
    g_autoptr(Timeline) timeline = timeline_new(trace, G_MAXUINT);
    g_assert_true(isnan(timeline_overlap_between(timeline, 0, 9000)));
    script_chunks(trace, 1, 10, cases[i].scan_delay);
    catch_up(timeline);
    g_assert_cmpfloat(timeline_overlap_between(timeline, 2000, 9000), ==, cases[i].overlap);
  }
}

static void test_long_run_forgets_its_start(void) {
  const guint most = 1000;
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  g_autoptr(Timeline) timeline = timeline_new(trace, most);
  script_chunks(trace, 1, 10000, 400);
  catch_up(timeline);
  g_assert_cmpint(timeline_get_begin(timeline), >, 9000000);
  for (guint i = 0; i < timeline_get_lane_count(timeline); i++) {
    const Lane *lane = timeline_get_lane(timeline, i);
    g_assert_cmpuint(lane->slices->len, <, most);
    g_assert_cmpint(lane_get(lane, 0)->end, >, timeline_get_begin(timeline));
  }
  g_assert_cmpfloat(timeline_overlap_between(timeline, 9900000, 10000000), ==, 0.5);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/timeline/records-go-to-their-lanes", test_records_go_to_their_lanes);
  g_test_add_func("/timeline/overlap-is-a-share-of-the-shorter", test_overlap_is_a_share_of_the_shorter);
  g_test_add_func("/timeline/long-run-forgets-its-start", test_long_run_forgets_its_start);
  return g_test_run();
}
