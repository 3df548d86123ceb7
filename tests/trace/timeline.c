#include "timeline/timeline.h"
#include "script.h"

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

  static const char *const names[] = {"Host", "Upload", "Compute", "Phase"};
  static const gint64 busy[] = {700, 1200, 2400, 4400};
  g_assert_cmpuint(timeline_get_lane_count(timeline), ==, G_N_ELEMENTS(names));
  for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
    g_assert_cmpstr(timeline_get_lane(timeline, i)->name, ==, names[i]);
    g_assert_cmpint(lane_busy_between(timeline_get_lane(timeline, i), 0, 5000), ==, busy[i]);
  }
  g_assert_cmpfloat(lane_bytes_between(timeline_get_traffic(timeline, TRAFFIC_UPLOAD), 0, 5000), ==, 3 * 4096);
  g_assert_cmpint(timeline_get_end(timeline), ==, 4400);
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
    g_assert_cmpuint(lane_count_between(lane, 0, G_MAXINT32), <, most);
    g_assert_nonnull(timeline_get_event(timeline, lane_find_nearest(lane, 0)));
  }
  g_assert_cmpuint(lane_count_between(timeline_get_traffic(timeline, TRAFFIC_UPLOAD), 9900000, 10000000), ==, 100);
}

static Timeline *read_all(Trace *trace) {
  Timeline *timeline = timeline_new(trace, G_MAXUINT);
  catch_up(timeline);
  return timeline;
}

static void test_a_call_and_its_command_find_each_other(void) {
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  script_chunks(trace, 1, 5000, 400);
  g_autoptr(Timeline) timeline = read_all(trace);
  EventNumber number = event_log_find_id(timeline_get_log(timeline), 6, G_MAXUINT64);
  const Event *command = timeline_get_event(timeline, number);
  g_assert_cmpint(command->begin, ==, 3000);
  g_assert_cmpint(command->queued, ==, 2800);
  g_assert_cmpuint(timeline_get_event(timeline, command->partner)->partner, ==, number);
  const Lane *lane = timeline_get_lane(timeline, command->lane);
  g_assert_cmpuint(lane_find_nearest(lane, 3500), ==, number);
  g_assert_cmpint(timeline_get_event(timeline, lane_find_neighbour(lane, number, TRUE))->begin, ==, 4000);
  g_assert_cmpint(timeline_get_event(timeline, lane_find_neighbour(lane, number, FALSE))->begin, ==, 2000);
}

static void test_a_snapshot_outlives_what_is_forgotten(void) {
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  g_autoptr(Timeline) timeline = timeline_new(trace, 1000);
  script_chunks(trace, 1, 10, 400);
  catch_up(timeline);
  g_autoptr(EventLog) snapshot = event_log_snapshot(timeline_get_log(timeline));
  script_chunks(trace, 11, 5000, 400);
  catch_up(timeline);
  g_assert_null(timeline_get_event(timeline, 2));
  g_assert_cmpint(event_log_get(snapshot, 2)->begin, ==, 1000);
  g_assert_null(event_log_get(snapshot, 41));
}

static void test_devices_and_threads_keep_apart(void) {
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  trace_append(trace, &(TraceRecord){.kind = RECORD_DEVICE, .device = 1, .name = "Second"});
  for (guint32 device = 0; device < 2; device++)
    script_command(trace, (ScriptedCommand){1 + device, device, UPLOAD, TRAFFIC_UPLOAD, 4096, 100 + 200 * device,
                                            .begin = 1000, .end = 9000});
  trace_append(trace, &(TraceRecord){.kind = RECORD_WORK, .thread = G_MAXUINT32});
  g_autoptr(Timeline) timeline = read_all(trace);
  g_assert_cmpuint(timeline_get_lane_count(timeline), ==, 4);
  g_assert_cmpstr(timeline_get_lane(timeline, 2)->owner, ==, "Device 1: Second");
  g_assert_true(timeline_has_other_owners(timeline, timeline_get_lane(timeline, 2)));
  g_assert_cmpstr(timeline_get_lane(timeline, 3)->name, ==, "Thread 4294967295");
  g_assert_false(timeline_has_other_owners(timeline, timeline_get_lane(timeline, 3)));
  /* Both ran at once, so their rates add up. */
  g_assert_cmpfloat(lane_bytes_between(timeline_get_traffic(timeline, TRAFFIC_UPLOAD), 1000, 5000), ==, 4096);
}

static void test_memory_follows_buffers(void) {
  static const TraceRecord calls[] = {
      {.activity = ACTIVITY_ALLOCATE, .id = 1, .buffer = 1, .memory = MEMORY_DEVICE, .bytes = 100},
      {.activity = ACTIVITY_ALLOCATE, .id = 2, .buffer = 2, .memory = MEMORY_ALLOC_HOST, .bytes = 7},
      {.activity = ACTIVITY_ALLOCATE, .id = 3, .buffer = 1, .memory = MEMORY_DEVICE, .bytes = 50}, /* a sub-buffer */
      {.activity = ACTIVITY_ALLOCATE, .id = 4, .memory = MEMORY_DEVICE, .bytes = 9000, .status = -4},
      {.activity = ACTIVITY_RELEASE, .id = 5, .buffer = 99}, /* made before the trace began */
      {.activity = ACTIVITY_RELEASE, .id = 6, .buffer = 1},
  };
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  for (gsize i = 0; i < G_N_ELEMENTS(calls); i++) {
    TraceRecord call = calls[i];
    call.begin = call.end = trace_get_origin(trace) + 100 * (gint64)call.id;
    trace_append(trace, &call);
  }
  g_autoptr(Timeline) timeline = read_all(trace);
  const MemoryUsage *memory_usage = timeline_get_memory_usage(timeline);
  g_assert_cmpuint(memory_usage_peak_between(memory_usage, POOL_DEVICE, 0, 50), ==, 0);
  g_assert_cmpuint(memory_usage_peak_between(memory_usage, POOL_DEVICE, 0, 900), ==, 100);
  g_assert_cmpuint(memory_usage_peak_between(memory_usage, POOL_DEVICE, 550, 560), ==, 100);
  g_assert_cmpuint(memory_usage_peak_between(memory_usage, POOL_DEVICE, 650, 900), ==, 0);
  g_assert_cmpuint(memory_usage_peak_between(memory_usage, POOL_PINNED, 650, 900), ==, 7);
  g_assert_cmpint(timeline_get_lane(timeline, 1)->kind, ==, LANE_FAILURES);
  g_assert_cmpuint(lane_find_nearest(timeline_get_lane(timeline, 1), 0), ==, 4);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/timeline/records-go-to-their-lanes", test_records_go_to_their_lanes);
  g_test_add_func("/timeline/long-run-forgets-its-start", test_long_run_forgets_its_start);
  g_test_add_func("/timeline/a-call-and-its-command-find-each-other", test_a_call_and_its_command_find_each_other);
  g_test_add_func("/timeline/a-snapshot-outlives-what-is-forgotten", test_a_snapshot_outlives_what_is_forgotten);
  g_test_add_func("/timeline/devices-and-threads-keep-apart", test_devices_and_threads_keep_apart);
  g_test_add_func("/timeline/memory-follows-buffers", test_memory_follows_buffers);
  return g_test_run();
}
