#include "script.h"

#include <unistd.h>

#define WRITERS 4
#define RECORDS_EACH 20000

static void append_numbered(Trace *trace, guint64 first, guint64 count) {
  for (guint64 id = first; id < first + count; id++)
    trace_append(trace, &(TraceRecord){.kind = RECORD_WORK, .id = id});
}

/* Reads to the end, in batches that divide nothing evenly. */
static void assert_reads(Trace *trace, TracePosition *position, guint64 first, guint64 count) {
  TraceRecord batch[97];
  guint64 next = first;
  for (gsize got = 0; (got = trace_read(trace, position, batch, G_N_ELEMENTS(batch))) > 0;) {
    for (gsize i = 0; i < got; i++, next++)
      g_assert_cmpuint(batch[i].id, ==, next);
  }
  g_assert_cmpuint(next, ==, first + count);
}

static void test_readers_resume(void) {
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  TracePosition early = {0};
  TracePosition late = {0};
  assert_reads(trace, &early, 0, 0);
  append_numbered(trace, 0, 5000);
  assert_reads(trace, &early, 0, 5000);
  append_numbered(trace, 5000, 5000);
  assert_reads(trace, &early, 5000, 5000);
  assert_reads(trace, &late, 0, 10000);
  g_assert_cmpuint(trace_get_length(trace), ==, 10000);
  g_assert_cmpuint(trace_get_dropped(trace), ==, 0);
}

static void test_full_trace_keeps_the_newest_and_the_names(void) {
  static const guint64 capacities[] = {1, 10, 4096, 5000};
  for (gsize i = 0; i < G_N_ELEMENTS(capacities); i++) {
    g_autoptr(Trace) trace = trace_new(capacities[i]);
    append_numbered(trace, 0, 3);
    script_queue(trace, 1, "Upload");
    append_numbered(trace, 3, 11997);
    TracePosition position = {0};
    TraceRecord first;
    g_assert_cmpuint(trace_read(trace, &position, &first, 1), ==, 1);
    g_assert_cmpstr(first.name, ==, "Upload");
    assert_reads(trace, &position, 12000 - capacities[i], capacities[i]);
    g_assert_cmpuint(trace_get_dropped(trace), ==, 12000 - capacities[i]);
  }
}

/* Every byte but those of its kind follows from its number. Most records repeat most of an earlier one. */
static TraceRecord make_varied_record(guint64 number) {
  TraceRecord record;
  guint8 *bytes = (guint8 *)&record;
  for (gsize i = 0; i < sizeof record; i++)
    bytes[i] = (guint8)(number % 100 == 0 || number % sizeof record == i ? number / 7 + i : 0);
  record.kind = number % 3 ? RECORD_WORK : RECORD_PHASE;
  return record;
}

/* The first reader has old records packed, and the second reads them so. */
static void test_packed_records_come_back_whole(void) {
  const guint64 capacity = 50000, length = 120000;
  g_autoptr(Trace) trace = trace_new(capacity);
  TracePosition first = {0}, second = {0};
  TraceRecord batch[777];
  for (guint64 number = 0; number < length; number++) {
    TraceRecord record = make_varied_record(number);
    trace_append_imported(trace, &record);
    if (number % 500 == 0)
      trace_read(trace, &first, batch, G_N_ELEMENTS(batch));
  }
  guint64 number = length - capacity;
  for (gsize got = 0; (got = trace_read(trace, &second, batch, G_N_ELEMENTS(batch))) > 0;) {
    for (gsize i = 0; i < got; i++) {
      TraceRecord expected = make_varied_record(number++);
      g_assert_cmpmem(&batch[i], sizeof expected, &expected, sizeof expected);
    }
  }
  g_assert_cmpuint(number, ==, length);
}

static void test_work_is_stamped(void) {
  trace_phase(NULL, "unrecorded", 0);
  g_autoptr(Trace) trace = trace_new(8);
  trace_work(trace, ACTIVITY_STAGE, "stage", trace_get_origin(trace), 64);
  trace_phase(trace, "search", trace_get_origin(trace));
  trace_append(trace, &(TraceRecord){.process = 7, .thread = 9});
  TraceRecord records[8];
  g_assert_cmpuint(trace_read(trace, &(TracePosition){0}, records, 8), ==, 3);
  g_assert_true(records[0].kind == RECORD_WORK && records[1].kind == RECORD_PHASE);
  g_assert_cmpuint(records[0].bytes, ==, 64);
  g_assert_cmpint(records[0].end, >=, records[0].begin);
  g_assert_cmpuint(records[0].process, ==, getpid());
  g_assert_cmpuint(records[0].thread, ==, gettid());
  g_assert_true(records[2].process == 7 && records[2].thread == 9);
}

static gpointer note_work(gpointer trace) {
  trace_phase(trace, "pass", 0);
  return NULL;
}

static void test_a_thread_takes_over_an_ended_ones_id(void) {
  g_autoptr(Trace) trace = trace_new(8);
  note_work(trace);
  for (int i = 0; i < 2; i++)
    g_thread_join(g_thread_new("pass", note_work, trace));
  TraceRecord records[3];
  g_assert_cmpuint(trace_read(trace, &(TracePosition){0}, records, 3), ==, 3);
  g_assert_cmpuint(records[1].thread, !=, records[0].thread);
  g_assert_cmpuint(records[2].thread, ==, records[1].thread);
}

static gpointer write_records(gpointer trace) {
  static gint writers;
  append_numbered(trace, (guint64)g_atomic_int_add(&writers, 1) * RECORDS_EACH, RECORDS_EACH);
  return NULL;
}

static void test_reading_while_threads_append(void) {
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  GThread *threads[WRITERS];
  for (gsize i = 0; i < WRITERS; i++)
    threads[i] = g_thread_new("writer", write_records, trace);
  guint64 seen[WRITERS] = {0};
  TracePosition position = {0};
  while (position.records < (guint64)WRITERS * RECORDS_EACH) {
    TraceRecord record;
    if (trace_read(trace, &position, &record, 1) == 0)
      continue;
    guint64 writer = record.id / RECORDS_EACH;
    g_assert_cmpuint(record.id % RECORDS_EACH, ==, seen[writer]);
    seen[writer]++;
  }
  for (gsize i = 0; i < WRITERS; i++) {
    g_thread_join(threads[i]);
    g_assert_cmpuint(seen[i], ==, RECORDS_EACH);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/store/readers-resume", test_readers_resume);
  g_test_add_func("/store/full-trace-keeps-the-newest-and-the-names", test_full_trace_keeps_the_newest_and_the_names);
  g_test_add_func("/store/packed-records-come-back-whole", test_packed_records_come_back_whole);
  g_test_add_func("/store/work-is-stamped", test_work_is_stamped);
  g_test_add_func("/store/a-thread-takes-over-an-ended-ones-id", test_a_thread_takes_over_an_ended_ones_id);
  g_test_add_func("/store/reading-while-threads-append", test_reading_while_threads_append);
  return g_test_run();
}
