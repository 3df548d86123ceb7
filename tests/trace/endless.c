/* A trace that never ends takes bounded memory in its store, its timeline and its writer, and counts what it drops. */
#include "script.h"
#include "timeline/timeline.h"
#include "trace/chrome.h"
#include "trace/heap.h"
#include "trace/reader.h"

#define CAPACITY 8192
#define STEP_ROUNDS 500
/* Enough to fill every table of names once. */
#define ROUNDS (2 * TRACE_MAX_OBJECTS)

/* The worst that a captured program does: a new process, thread, device and queue each time, and a command to which
 * the driver gives no stamps. */
static void add_round(Trace *trace, guint32 round) {
  gint64 now = trace_get_origin(trace) + (gint64)round * 1000;
  TraceRecord call = {.kind = RECORD_QUEUE,
                      .process = round,
                      .thread = round,
                      .device = round,
                      .queue = round,
                      .name = "Q",
                      .begin = now,
                      .end = now + 10};
  trace_append(trace, &call);
  call.kind = RECORD_CALL;
  call.enqueued = TRUE;
  call.id = round;
  trace_append(trace, &call);
  guint64 stamp = round % 2 ? (guint64)now : 0;
  trace_append(trace, &(TraceRecord){.kind = RECORD_COMPLETION, .id = round, .stamps = {stamp, stamp, stamp, stamp}});
}

/* Returns the most memory that was held. */
static gsize follow(Trace *trace, Timeline *timeline, ChromeWriter *writer, guint32 first) {
  gsize most = 0;
  for (guint32 round = first; round < first + ROUNDS; round++) {
    add_round(trace, round);
    if (round % STEP_ROUNDS != 0)
      continue;
    g_assert_false(timeline_step(timeline));
    g_assert_false(chrome_writer_step(writer));
    most = round % (8 * STEP_ROUNDS) == 0 ? MAX(most, heap_bytes()) : most;
  }
  return most;
}

static void test_memory_is_flat(void) {
  g_autoptr(Trace) trace = trace_new(CAPACITY);
  g_autoptr(Timeline) timeline = timeline_new(trace, CAPACITY);
  FILE *stream = fopen("/dev/null", "w");
  ChromeWriter *writer = chrome_writer_new(trace, stream, NULL);
  gsize early = follow(trace, timeline, writer, 1), late = follow(trace, timeline, writer, 1 + ROUNDS);
  /* The smallest block, lost in every other round, would come to 1 MB. */
  g_assert_cmpuint(late, <, early + 900000);
  g_assert_cmpuint(timeline_get_lane_count(timeline), ==, 1024 + 2);
  g_assert_cmpuint(trace_get_dropped(trace), ==, 4 * ROUNDS - CAPACITY);
  chrome_writer_finish(writer);
  g_assert_no_errno(fclose(stream));
}

static void add_work(Trace *trace, guint count) {
  for (guint i = 0; i < count; i++)
    script_span(trace, RECORD_WORK, "stage", 0, 1);
}

static void test_a_writer_counts_what_overtook_it(void) {
  g_autoptr(Trace) trace = trace_new(10);
  g_autofree char *text = NULL;
  gsize length = 0;
  FILE *stream = open_memstream(&text, &length);
  add_work(trace, 13);
  ChromeWriter *writer = chrome_writer_new(trace, stream, NULL);
  chrome_writer_step(writer);
  add_work(trace, 30);
  chrome_writer_finish(writer);
  g_assert_no_errno(fclose(stream));
  g_assert_true(g_str_has_suffix(text, "{\"dropped_records\":23}}\n]\n"));
}

static void add_more(const TraceRecord *record, gpointer trace) {
  add_work(trace, 2);
}

static void test_catching_up_ends(void) {
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  g_autoptr(TraceReader) reader = trace_reader_new(trace);
  add_work(trace, 10000);
  trace_reader_catch_up(reader, add_more, trace);
  g_assert_cmpuint(trace_get_length(trace), >=, 30000);
  g_assert_cmpuint(trace_get_length(trace), <, 40000);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/endless/memory-is-flat", test_memory_is_flat);
  g_test_add_func("/endless/a-writer-counts-what-overtook-it", test_a_writer_counts_what_overtook_it);
  g_test_add_func("/endless/catching-up-ends", test_catching_up_ends);
  return g_test_run();
}
