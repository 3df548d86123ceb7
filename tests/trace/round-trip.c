/* Whatever a trace holds comes back from its file, and a file that lies about its side tables does no harm. */
#include "harness.h"
#include "timeline/timeline.h"
#include "trace/chrome.h"
#include "trace/import/import.h"

#include <signal.h>
#include <string.h>

#define ODD_TEXT "a \"b\" \\ <c>\t\n\x01 é"
#define HEADER "[{\"ph\":\"M\",\"name\":\"riffle_trace\",\"args\":{\"format\":1}}"
#define ENTRY(name, arguments) ",\n{\"ph\":\"M\",\"name\":\"riffle_" name "\",\"args\":{" arguments "}}"
#define CALL(arguments) ",\n{\"ph\":\"X\",\"cat\":\"call\",\"name\":\"c\",\"ts\":1,\"dur\":1,\"args\":{" arguments "}}"

static const DeviceLink narrow_link = {.upload = 6e9,
                                       .download = 6.5e9,
                                       .generation = 4,
                                       .lanes = 4,
                                       .card_generation = 5,
                                       .card_lanes = 16,
                                       .card_node = 1,
                                       .memory_node = 2,
                                       .address = "0000:3b:00.0"};

static guint32 add_stack(SideTables *tables, guint32 site) {
  g_autofree Stack *stack = g_malloc0(stack_size(3));
  stack->count = 3;
  stack->site = site;
  stack->frames[0] = (StackFrame){.module = g_intern_string("libbinding.so"), .offset = 0x1234};
  stack->frames[1] =
      (StackFrame){.function = g_intern_string(ODD_TEXT), .file = g_intern_string("/src/a.py"), .line = 9};
  stack->frames[2] = (StackFrame){.function = g_intern_string("main"), .module = g_intern_string("app"), .offset = 77};
  return side_tables_add_stack(tables, stack);
}

static guint32 add_launch(SideTables *tables) {
  g_autofree KernelLaunch *launch = g_malloc0(kernel_launch_size(2));
  *launch = (KernelLaunch){.global_size = {1ULL << 40, 3}, .local_size = {64, 1}, .reaches_more = TRUE, .count = 2};
  launch->arguments[0] = (BufferArgument){.buffer = 2, .offset = 256, .bytes = 512, .access = ARGUMENT_MAY_READ};
  launch->arguments[1] = (BufferArgument){.buffer = 2, .bytes = 4096, .access = ARGUMENT_MAY_WRITE};
  return side_tables_add_launch(tables, launch);
}

/* Its first stack is never used, so that the indices of a file differ from those that it is loaded with. */
static Trace *make_rich_trace(void) {
  Trace *trace = trace_new(TRACE_DEFAULT_CAPACITY);
  SideTables *tables = trace_get_side_tables(trace);
  add_stack(tables, 2);
  guint32 stack = add_stack(tables, 1), siteless = add_stack(tables, STACK_NO_SITE);
  const TraceRecord records[] = {
      {.kind = RECORD_DEVICE, .name = "Card"},
      {.kind = RECORD_QUEUE, .queue = 1, .name = "Queue 1"},
      {.kind = RECORD_DEVICE, .name = "Card", .link = narrow_link},
      {.activity = ACTIVITY_SETUP, .name = "clCreateContext", .id = 1, .stack = siteless},
      {.activity = ACTIVITY_ALLOCATE, .name = "clCreateBuffer", .id = 2, .buffer = 2, .bytes = 4096, .content = 5},
      {.activity = ACTIVITY_BUILD,
       .name = "clBuildProgram",
       .id = 3,
       .status = -11,
       .content = G_MAXUINT64,
       .log = side_tables_add_log(tables, ODD_TEXT)},
      {.activity = ACTIVITY_READ,
       .name = "clEnqueueReadBufferRect",
       .id = 4,
       .queue = 1,
       .buffer = 2,
       .bytes = 64,
       .enqueued = TRUE,
       .offset = 1ULL << 33,
       .row_bytes = 16,
       .stack = stack},
      {.kind = RECORD_COMMAND, .name = "", .id = 4, .content = (1ULL << 63) + 1},
      {.activity = ACTIVITY_KERNEL,
       .name = "clEnqueueNDRangeKernel",
       .label = "blur",
       .id = 5,
       .queue = 1,
       .enqueued = TRUE,
       .stack = stack,
       .launch = add_launch(tables)},
      {.kind = RECORD_COMMAND, .name = "", .id = 5},
      {.activity = ACTIVITY_POLL, .name = "clGetEventInfo", .id = 6, .flags = TRACE_POLL_SAW_END, .waits = {5}},
      {.activity = ACTIVITY_USER_EVENT, .name = "clCreateUserEvent", .id = 7},
      {.activity = ACTIVITY_SET_EVENT, .name = "clSetUserEventStatus", .id = 8, .waits = {7, 5}},
      {.activity = ACTIVITY_READ,
       .name = "clEnqueueReadBuffer",
       .id = 9,
       .queue = 1,
       .buffer = 2,
       .blocking = TRUE,
       .unreturned = TRUE,
       .stack = stack}};
  for (gsize i = 0; i < G_N_ELEMENTS(records); i++) {
    TraceRecord record = records[i];
    record.process = 7;
    record.name = g_intern_string(record.name);
    record.label = g_intern_string(record.label);
    if (!record_is_object(&record)) {
      record.thread = 8;
      record.begin = 1000 * (gint64)i;
      record.end = record.begin + 500;
    }
    trace_append_imported(trace, &record);
  }
  trace_set_program(trace, "app");
  trace_set_recorded(trace, TRUE, TRUE);
  trace_set_ending(trace, SIGSEGV, TRUE);
  trace_set_end(trace, 20000);
  return trace;
}

static void save(Trace *trace, const char *path) {
  g_assert_true(trace_save(trace, path, NULL));
}

static Trace *load(const char *path) {
  g_autoptr(GError) error = NULL;
  Trace *trace = trace_load(path, TRACE_DEFAULT_CAPACITY, NULL, NULL, &error);
  g_assert_no_error(error);
  return trace;
}

static void keep(const TraceRecord *record, gpointer records) {
  g_array_append_vals(records, record, 1);
}

static GArray *dup_records(Trace *trace) {
  GArray *records = g_array_new(FALSE, FALSE, sizeof(TraceRecord));
  g_autoptr(TraceReader) reader = trace_reader_new(trace);
  trace_reader_catch_up(reader, keep, records);
  return records;
}

static void assert_same_entries(SideTables *tables, const TraceRecord *call, SideTables *others,
                                const TraceRecord *other) {
  const Stack *stack = side_tables_get_stack(tables, call->stack);
  g_assert_cmpint(!call->stack, ==, !other->stack);
  if (stack)
    g_assert_cmpmem(stack, stack_size(3), side_tables_get_stack(others, other->stack), stack_size(3));
  if (call->activity == ACTIVITY_KERNEL)
    g_assert_cmpmem(side_tables_get_launch(tables, call->launch), kernel_launch_size(2),
                    side_tables_get_launch(others, other->launch), kernel_launch_size(2));
  else if (call->activity == ACTIVITY_BUILD)
    g_assert_cmpstr(side_tables_get_log(others, other->log), ==, ODD_TEXT);
  else
    g_assert_cmpuint(call->row_bytes, ==, other->row_bytes);
}

static char *dup_summary(const TraceRecord *record) {
  const guint64 numbers[] = {record->kind,     record->activity, record->blocking, record->enqueued, record->unreturned,
                             record->status,   record->id,       record->flags,    record->buffer,   record->bytes,
                             record->content,  record->begin,    record->end,      record->queue,    record->waits[0],
                             record->waits[1], record->offset};
  GString *summary = g_string_new(record->name);
  for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
    g_string_append_printf(summary, " %" G_GUINT64_FORMAT, numbers[i]);
  return g_string_free(summary, FALSE);
}

static void assert_is_the_rich_trace(Trace *loaded) {
  g_autoptr(Trace) trace = make_rich_trace();
  g_autoptr(GArray) expected = dup_records(trace);
  g_autoptr(GArray) found = dup_records(loaded);
  g_assert_cmpuint(found->len, ==, expected->len);
  for (guint i = 0; i < expected->len; i++) {
    const TraceRecord *record = &g_array_index(expected, TraceRecord, i),
                      *other = &g_array_index(found, TraceRecord, i);
    g_autofree char *summary = dup_summary(record), *other_summary = dup_summary(other);
    g_assert_cmpstr(other_summary, ==, summary);
    if (record->kind == RECORD_CALL)
      assert_same_entries(trace_get_side_tables(trace), record, trace_get_side_tables(loaded), other);
    if (record->kind == RECORD_DEVICE)
      g_assert_cmpmem(&record->link, sizeof record->link, &other->link, sizeof other->link);
  }
  TraceFacts facts = trace_get_facts(loaded);
  g_assert_true(facts.has_details && facts.has_contents && facts.was_stopped);
  g_assert_cmpint(facts.signal, ==, SIGSEGV);
  g_assert_cmpint(facts.end, ==, 20000);
}

static void test_every_member_comes_back(void) {
  g_autoptr(Trace) trace = make_rich_trace();
  save(trace, "first.json");
  g_autoptr(Trace) loaded = load("first.json");
  assert_is_the_rich_trace(loaded);
  save(loaded, "second.json.gz");
  g_autoptr(Trace) loaded_again = load("second.json.gz");
  assert_is_the_rich_trace(loaded_again);
  g_autoptr(Outcome) check = harness_shell("gzip -t second.json.gz");
  assert_outcome(check, 0, "");
}

/* As when the launcher is killed. */
static void test_an_unfinished_gzip_file_has_every_step(void) {
  g_autoptr(Trace) trace = make_rich_trace();
  FILE *stream = fopen("t.json.gz", "w");
  ChromeWriter *writer = chrome_writer_new(trace, stream, "t.json.gz");
  chrome_writer_step(writer);
  g_assert_no_errno(fflush(stream));
  g_autoptr(Trace) loaded = load("t.json.gz");
  g_assert_cmpuint(trace_get_length(loaded), ==, trace_get_length(trace));
  g_assert_true(trace_get_facts(loaded).was_cut);
  chrome_writer_finish(writer);
  g_assert_no_errno(fclose(stream));
}

static void test_the_stored_sample_still_loads(void) {
  g_autofree char *path = harness_dup_data("trace-format-1-details.json");
  g_autoptr(Trace) trace = load(path);
  assert_is_the_rich_trace(trace);
}

static void test_an_entry_is_written_once_and_a_call_shows_its_site(void) {
  g_autoptr(Trace) trace = make_rich_trace();
  save(trace, "t.json");
  g_autofree char *text = harness_dup_contents("t.json");
  g_auto(GStrv) stacks = g_strsplit(text, "riffle_stack", -1), sites = g_strsplit(text, "\"site\":\"a.py:9\"", -1);
  g_assert_cmpuint(g_strv_length(stacks) - 1, ==, 2);
  g_assert_cmpuint(g_strv_length(sites) - 1, ==, 3);
}

static void test_what_another_tool_cannot_know_is_kept(void) {
  g_autoptr(Trace) trace = trace_new(1);
  TraceFacts facts = {.lacks = TRACE_LACKS_IDS | TRACE_LACKS_STATUSES, .timing_advice = "-cdt", .was_cut = TRUE};
  trace_set_facts(trace, &facts);
  save(trace, "t.json");
  g_autoptr(Trace) loaded = load("t.json");
  g_assert_cmpuint(trace_get_facts(loaded).lacks, ==, facts.lacks);
  g_assert_cmpstr(trace_get_facts(loaded).timing_advice, ==, "-cdt");
  g_assert_true(trace_get_facts(loaded).was_cut);
}

static void test_damaged_entries_are_unknown(void) {
  const char *const events[] = {
      CALL("\"stack\":1") ENTRY("stack", "\"index\":1,\"frames\":[{}]"),
      ENTRY("stack", "\"index\":1,\"frames\":[{}]") CALL("\"stack\":4294967297"),
      ENTRY("stack", "\"index\":4294967297,\"frames\":[{}]") CALL("\"stack\":1"),
      ENTRY("stack", "\"index\":0,\"frames\":[{}]") CALL(""),
      ENTRY("stack", "\"index\":1,\"frames\":7") CALL("\"stack\":1"),
      ENTRY("launch", "\"index\":1,\"buffers\":{}") CALL("\"activity\":\"kernel\",\"launch\":1"),
      ENTRY("log", "\"index\":1,\"text\":\"a\"") CALL("\"activity\":\"kernel\",\"launch\":1,\"stack\":[1]"),
      ",{\"ph\":\"M\",\"name\":\"riffle_launch\",\"args\":[1]}" CALL("\"activity\":\"build\",\"log\":-1")};
  for (gsize i = 0; i < G_N_ELEMENTS(events); i++) {
    g_autofree char *text = g_strconcat(HEADER, events[i], "]", NULL);
    harness_write("t.json", text, -1);
    g_autoptr(Trace) trace = load("t.json");
    g_autoptr(GArray) records = dup_records(trace);
    g_assert_cmpuint(records->len, ==, 1);
    g_assert_cmpuint(g_array_index(records, TraceRecord, 0).stack, ==, 0);
    g_assert_cmpuint(g_array_index(records, TraceRecord, 0).launch, ==, 0);
  }
}

static void test_a_site_outside_its_stack_is_none(void) {
  harness_write("t.json",
                HEADER ENTRY("stack", "\"index\":9,\"site\":2,\"frames\":[3,{\"function\":\"\xff\",\"file\":5}]")
                    CALL("\"stack\":9"),
                -1);
  g_autoptr(Trace) trace = load("t.json");
  g_autoptr(GArray) records = dup_records(trace);
  const Stack *stack =
      side_tables_get_stack(trace_get_side_tables(trace), g_array_index(records, TraceRecord, 0).stack);
  g_assert_cmpuint(stack->count, ==, 2);
  g_assert_null(stack_get_site(stack));
  g_assert_cmpstr(stack->frames[1].function, ==, "\uFFFD");
  g_assert_null(stack->frames[1].file);
}

static void test_a_timeline_has_the_details(void) {
  g_autoptr(Trace) trace = make_rich_trace();
  g_autoptr(Timeline) timeline = timeline_new(trace, 100);
  timeline_step(timeline);
  SideTables *tables = trace_get_side_tables(trace);
  g_assert_cmpstr(side_tables_get_log(tables, timeline_get_event(timeline, 3)->log), ==, ODD_TEXT);
  const Event *kernel = timeline_get_event(timeline, 7), *last = timeline_get_event(timeline, 11);
  g_assert_cmpint(kernel->kind, ==, EVENT_COMMAND);
  g_assert_cmpuint(stack_get_site(side_tables_get_stack(tables, kernel->stack))->line, ==, 9);
  g_assert_cmpuint(side_tables_get_launch(tables, kernel->launch)->local_size[0], ==, 64);
  g_assert_true(last->unreturned);
  g_assert_cmpuint(last->buffer, ==, 2);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/round-trip/every-member-comes-back", test_every_member_comes_back);
  g_test_add_func("/round-trip/entries-and-sites", test_an_entry_is_written_once_and_a_call_shows_its_site);
  g_test_add_func("/round-trip/an-unfinished-gzip-file", test_an_unfinished_gzip_file_has_every_step);
  g_test_add_func("/round-trip/the-stored-sample-still-loads", test_the_stored_sample_still_loads);
  g_test_add_func("/round-trip/what-another-tool-cannot-know", test_what_another_tool_cannot_know_is_kept);
  g_test_add_func("/round-trip/damaged-entries-are-unknown", test_damaged_entries_are_unknown);
  g_test_add_func("/round-trip/a-site-outside-its-stack-is-none", test_a_site_outside_its_stack_is_none);
  g_test_add_func("/round-trip/a-timeline-has-the-details", test_a_timeline_has_the_details);
  return harness_run();
}
