/* Joining completions to their calls, and finding each device's clock offset. */
#include "trace/reader.h"
#include "script.h"

#define GAP 10000

typedef struct {
  guint64 id;
  gint64 queued, begin, end;
  guint64 call_distance;
} Seen;

static void note_command(const TraceRecord *event, gpointer commands) {
  Seen seen = {.id = event->id,
               .queued = event->queued,
               .begin = event->begin,
               .end = event->end,
               .call_distance = event->call_distance};
  if (event->kind == RECORD_COMMAND)
    g_array_append_val(commands, seen);
}

static GArray *read_commands(TraceReader *reader) {
  GArray *commands = g_array_new(FALSE, FALSE, sizeof(Seen));
  while (trace_reader_step(reader, note_command, commands)) {
  }
  return commands;
}

/* Command `id` runs for 2,000 ns, from 1,000 ns after its call. */
static ScriptedCommand nth_command(gint64 id, gint64 clock, gint64 queued_after) {
  return (ScriptedCommand){.id = id,
                           .called = id * GAP,
                           .queued_after = queued_after,
                           .begin = id * GAP + 1000,
                           .end = id * GAP + 3000,
                           .clock_at_start = clock};
}

static void assert_placed_within(const GArray *commands, guint count, gint64 tolerance) {
  g_assert_cmpuint(commands->len, ==, count);
  for (guint i = 0; i < commands->len; i++) {
    const Seen *seen = &g_array_index(commands, Seen, i);
    gint64 called = (gint64)seen->id * GAP;
    g_assert_cmpint(ABS(seen->begin - (called + 1000)), <=, tolerance);
    g_assert_cmpint(seen->end - seen->begin, ==, 2000);
    g_assert_true(seen->queued >= called && seen->queued <= called + CALL_NANOSECONDS);
  }
}

static void test_brackets_narrow_each_devices_offset(void) {
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  for (gint64 id = 1; id <= 100; id++) {
    guint32 device = id % 2;
    ScriptedCommand command = nth_command(id, device ? EPOCH_CLOCK : 777, id / 2 == 20 ? 3 : 90);
    command.device = device;
    script_command(trace, command);
  }
  g_autoptr(TraceReader) reader = trace_reader_new(trace);
  g_autoptr(GArray) commands = read_commands(reader);
  assert_placed_within(commands, 100, 3);
}

static void test_offset_follows_drift(void) {
  for (gint64 drift = -40; drift <= 40; drift += 80) {
    g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
    g_autoptr(TraceReader) reader = trace_reader_new(trace);
    for (gint64 id = 1; id <= 200; id++) {
      script_command(trace, nth_command(id, EPOCH_CLOCK + id * drift, 50));
      g_autoptr(GArray) commands = read_commands(reader);
      assert_placed_within(commands, 1, CALL_NANOSECONDS);
    }
  }
}

static void test_completions_come_late_and_in_any_order(void) {
  const int count = 5000;
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  for (int step = 1; step <= 2 * count; step++) {
    ScriptedCommand command = nth_command(step <= count ? step : 2 * count + 1 - step, EPOCH_CLOCK, 0);
    (step <= count ? script_call : script_completion)(trace, &command);
  }
  g_autoptr(TraceReader) reader = trace_reader_new(trace);
  g_autoptr(GArray) commands = read_commands(reader);
  assert_placed_within(commands, count, 0);
}

static void test_completions_without_a_call_or_stamps_are_left_out(void) {
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  ScriptedCommand orphan = nth_command(1, EPOCH_CLOCK, 0);
  script_completion(trace, &orphan);
  ScriptedCommand unstamped = nth_command(2, EPOCH_CLOCK, 0);
  script_call(trace, &unstamped);
  trace_append(trace, &(TraceRecord){.kind = RECORD_COMPLETION, .id = 2});
  script_command(trace, nth_command(3, EPOCH_CLOCK, 0));
  g_autoptr(TraceReader) reader = trace_reader_new(trace);
  g_autoptr(GArray) commands = read_commands(reader);
  assert_placed_within(commands, 1, 0);
}

static void test_a_command_is_an_instant(gconstpointer completion) {
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  ScriptedCommand command = nth_command(2, EPOCH_CLOCK, 0);
  script_call(trace, &command);
  trace_append(trace, completion);
  g_autoptr(TraceReader) reader = trace_reader_new(trace);
  g_autoptr(GArray) commands = read_commands(reader);
  g_assert_cmpuint(commands->len, ==, 1);
  g_assert_cmpint(g_array_index(commands, Seen, 0).begin, ==, command.called + CALL_NANOSECONDS);
  g_assert_cmpint(g_array_index(commands, Seen, 0).end, ==, command.called + CALL_NANOSECONDS);
}

/* A reader that worked out the clock for itself would see all the brackets at once, and place the early commands
 * elsewhere. */
static void test_a_late_reader_sees_the_times_that_a_live_one_saw(void) {
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  g_autoptr(TraceReader) live = trace_reader_new(trace);
  g_autoptr(GArray) seen_live = g_array_new(FALSE, FALSE, sizeof(Seen));
  for (gint64 id = 1; id <= 9; id++) {
    script_command(trace, nth_command(id, EPOCH_CLOCK, 100 - 10 * id));
    trace_reader_catch_up(live, note_command, seen_live);
  }
  g_autoptr(TraceReader) late = trace_reader_new(trace);
  g_autoptr(GArray) seen_late = read_commands(late);
  assert_placed_within(seen_late, 9, CALL_NANOSECONDS);
  g_assert_cmpmem(seen_late->data, seen_late->len * sizeof(Seen), seen_live->data, seen_live->len * sizeof(Seen));
}

static void test_a_command_points_only_to_a_call_that_the_reader_saw(void) {
  g_autoptr(Trace) trace = trace_new(5);
  g_autoptr(TraceReader) live = trace_reader_new(trace);
  ScriptedCommand first = nth_command(1, EPOCH_CLOCK, 0), second = nth_command(2, EPOCH_CLOCK, 0);
  script_call(trace, &first);
  trace_reader_catch_up(live, note_command, NULL);
  script_call(trace, &second);
  /* A sample is not an event, so it adds nothing to the distance. */
  script_span(trace, RECORD_CORE_WAIT, CORE_WAIT_NAME, 0, 0);
  script_span(trace, RECORD_WORK, "stage", 0, 1);
  script_completion(trace, &second);
  script_completion(trace, &first);

  g_autoptr(GArray) seen_live = read_commands(live);
  g_assert_cmpuint(g_array_index(seen_live, Seen, 0).call_distance, ==, 2);
  g_assert_cmpuint(g_array_index(seen_live, Seen, 1).call_distance, ==, 4);
  g_autoptr(TraceReader) late = trace_reader_new(trace);
  g_autoptr(GArray) seen_late = read_commands(late);
  g_assert_cmpuint(g_array_index(seen_late, Seen, 0).call_distance, ==, 2);
  g_assert_cmpuint(g_array_index(seen_late, Seen, 1).call_distance, ==, 0);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/reader/brackets-narrow-each-devices-offset", test_brackets_narrow_each_devices_offset);
  g_test_add_func("/reader/offset-follows-drift", test_offset_follows_drift);
  g_test_add_func("/reader/completions-come-late-and-in-any-order", test_completions_come_late_and_in_any_order);
  g_test_add_func("/reader/completions-without-a-call-or-stamps",
                  test_completions_without_a_call_or_stamps_are_left_out);
  g_test_add_func("/reader/a-late-reader-sees-the-same-times", test_a_late_reader_sees_the_times_that_a_live_one_saw);
  g_test_add_func("/reader/a-command-points-to-its-call", test_a_command_points_only_to_a_call_that_the_reader_saw);
  const TraceRecord failed = {.kind = RECORD_COMPLETION, .id = 2, .status = -5};
  const TraceRecord half_stamped = {.kind = RECORD_COMPLETION, .id = 2, .stamps = {0, 0, EPOCH_CLOCK, EPOCH_CLOCK + 9}};
  g_test_add_data_func("/reader/a-failed-command-is-an-instant", &failed, test_a_command_is_an_instant);
  g_test_add_data_func("/reader/a-half-stamped-command-is-an-instant", &half_stamped, test_a_command_is_an_instant);
  return g_test_run();
}
