/* A captured trace, read back from its JSON. */
#include "recording.h"
#include "trace/import/import.h"

static char *dup_summary(const TraceRecord *call) {
  const guint64 numbers[] = {call->activity, call->memory,   call->traffic,          call->blocking, call->wait_count,
                             call->status,   call->process,  call->thread,           call->device,   call->queue,
                             call->flags,    call->buffer,   call->other_buffer,     call->bytes,    call->host_address,
                             call->waits[0], call->waits[1], call->end - call->begin};
  GString *summary = g_string_new(NULL);
  g_string_printf(summary, "%s %s", call->name, call->label ? call->label : "");
  for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
    g_string_append_printf(summary, " %" G_GUINT64_FORMAT, numbers[i]);
  return g_string_free(summary, FALSE);
}

static void compare_with_recording(const TraceRecord *stored, gpointer data) {
  CapturedRun *recording = data;
  if (stored->kind == RECORD_COMMAND) {
    const TraceRecord *completion = find_completion(recording, stored);
    g_assert_cmpmem(stored->stamps, sizeof stored->stamps, completion->stamps, sizeof stored->stamps);
    g_assert_cmpint(stored->status, ==, completion->status);
    recording->report.commands--;
  }
  if (stored->kind != RECORD_CALL)
    return;
  const TraceRecord *call = (const TraceRecord *)recording->records->data;
  while (call->id != stored->id)
    call++;
  g_autofree char *expected = dup_summary(call);
  g_autofree char *found = dup_summary(stored);
  g_assert_cmpstr(found, ==, expected);
  recording->report.calls--;
}

static void test_the_json_holds_every_record(void) {
  const char *const lines[] = {"subject buffers",       "subject kernels",
                               "subject failures",      "subject children",
                               "simcard subject waits", "'POCL_DEVICES=pthread pthread' subject threads 5"};
  for (gsize i = 0; i < G_N_ELEMENTS(lines); i++) {
    g_autoptr(CapturedRun) recording = record(lines[i]);
    g_assert_cmpuint(recording->report.commands, >, 0);
    TraceFacts facts;
    g_autoptr(SideTables) tables = side_tables_new();
    g_assert_true(trace_import(RECORDING_JSON, compare_with_recording, recording, &facts, tables, NULL, NULL, NULL));
    g_assert_cmpuint(recording->report.calls, ==, 0);
    g_assert_cmpuint(recording->report.commands, ==, 0);
  }
}

static void add_uploaded_bytes(const TraceRecord *event, gpointer bytes) {
  if (event->kind == RECORD_COMMAND && event->traffic == TRAFFIC_UPLOAD && event->memory == MEMORY_VENDOR_PINNED)
    *(guint64 *)bytes += event->bytes;
}

/* Recorded on an NVIDIA H200. */
static void test_format_1_still_loads(void) {
  g_autofree char *path = harness_dup_data("trace-format-1-captured.json");
  guint64 bytes = 0;
  TraceFacts facts;
  g_autoptr(SideTables) tables = side_tables_new();
  g_assert_true(trace_import(path, add_uploaded_bytes, &bytes, &facts, tables, NULL, NULL, NULL));
  g_assert_cmpstr(facts.program, ==, "capture-subject");
  g_assert_cmpuint(bytes, ==, 4096 + 100);
}

static void note_times(const TraceRecord *record, gpointer times) {
  if (record->kind == RECORD_COMMAND)
    g_array_append_vals(times, (gint64[]){record->queued, record->submitted, record->begin, record->end}, 4);
}

/* The window loads a file, and the command line imports it. Neither may work the times out again from the stamps. */
static void test_a_loaded_command_keeps_the_times_of_its_file(void) {
  harness_write("t.json",
                "[{\"ph\":\"M\",\"name\":\"riffle_trace\",\"args\":{\"format\":1}},\n"
                "{\"ph\":\"X\",\"cat\":\"call\",\"name\":\"clEnqueueTask\",\"ts\":1,\"dur\":5,\"args\":{\"id\":1}},\n"
                "{\"ph\":\"X\",\"cat\":\"command\",\"name\":\"clEnqueueTask\",\"ts\":7,\"dur\":2,\"args\":{\"id\":1,"
                "\"queued\":4,\"submitted\":5,\"stamps\":[\"1000\",\"2000\",\"4000\",\"6000\"]}}]",
                -1);
  g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(gint64));
  TraceFacts facts;
  g_autoptr(SideTables) tables = side_tables_new();
  g_assert_true(trace_import("t.json", note_times, times, &facts, tables, NULL, NULL, NULL));
  g_autoptr(Trace) trace = trace_load("t.json", TRACE_DEFAULT_CAPACITY, NULL, NULL, NULL);
  g_autoptr(TraceReader) reader = trace_reader_new(trace);
  trace_reader_catch_up(reader, note_times, times);
  const gint64 expected[] = {4000, 5000, 7000, 9000, 4000, 5000, 7000, 9000};
  g_assert_cmpmem(times->data, times->len * sizeof(gint64), expected, sizeof expected);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/stored/the-json-holds-every-record", test_the_json_holds_every_record);
  g_test_add_func("/stored/format-1-still-loads", test_format_1_still_loads);
  g_test_add_func("/stored/a-loaded-command-keeps-its-times", test_a_loaded_command_keeps_the_times_of_its_file);
  return harness_run();
}
