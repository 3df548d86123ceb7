#include "trace/chrome.h"
#include "script.h"
#include "support/json.h"
#include "trace/import/stored-event.h"

#include <string.h>

static json_object *write_and_parse(Trace *trace) {
  char *text = NULL;
  size_t length = 0;
  FILE *stream = open_memstream(&text, &length);
  trace_write_chrome(trace, stream);
  g_assert_no_errno(fclose(stream));
  json_object *events = json_tokener_parse(text);
  free(text);
  g_assert_true(json_object_is_type(events, json_type_array));
  return events;
}

/* A number comes back as it was written. */
static const char *text_at(json_object *event, const char *pointer) {
  json_object *value = NULL;
  return json_pointer_get(event, pointer, &value) == 0 ? json_object_get_string(value) : NULL;
}

/* The only event that has `text` at `pointer`. */
static json_object *find_event(json_object *events, const char *pointer, const char *text) {
  json_object *found = NULL;
  for (gsize i = 0; i < json_object_array_length(events); i++) {
    json_object *event = json_object_array_get_idx(events, i);
    if (g_strcmp0(text_at(event, pointer), text) == 0) {
      g_assert_null(found);
      found = event;
    }
  }
  g_assert_nonnull(found);
  return found;
}

static void test_header_has_the_format_and_the_loss(void) {
  g_autoptr(Trace) trace = trace_new(2);
  for (gint64 time = 0; time < 5; time++)
    script_span(trace, RECORD_WORK, "merge", time, time + 1);
  g_autoptr(json_object) events = write_and_parse(trace);
  g_assert_cmpstr(text_at(events, "/0/name"), ==, "riffle_trace");
  g_assert_cmpstr(text_at(events, "/0/args/format"), ==, "1");
  g_assert_cmpstr(text_at(events, "/0/args/dropped_records"), ==, "3");
  g_assert_cmpstr(text_at(events, "/0/args/producer"), ==, "engine");
}

static void test_a_flow_joins_a_call_to_its_command(void) {
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  script_queue(trace, 1, "Upload");
  script_command(trace, (ScriptedCommand){42, 0, 1, TRAFFIC_UPLOAD, 1ULL << 33, .called = 1005, .begin = 2050,
                                          .end = 1002051, .clock_at_start = EPOCH_CLOCK});
  g_autoptr(json_object) events = write_and_parse(trace);
  json_object *call = find_event(events, "/cat", "call");
  json_object *command = find_event(events, "/cat", "command");
  g_assert_cmpstr(text_at(call, "/ts"), ==, "1.005");
  g_assert_cmpstr(text_at(command, "/ts"), ==, "2.050");
  g_assert_cmpstr(text_at(command, "/dur"), ==, "1000.001");
  g_assert_cmpstr(text_at(command, "/args/bytes"), ==, "8589934592");
  g_assert_cmpstr(text_at(command, "/args/traffic"), ==, "upload");
  g_assert_cmpstr(text_at(command, "/args/stamps/2"), ==, "1800000000000002050");
  g_assert_cmpstr(text_at(command, "/tid"), ==, text_at(find_event(events, "/args/name", "Upload"), "/tid"));

  json_object *ends[][2] = {{find_event(events, "/ph", "s"), call}, {find_event(events, "/ph", "f"), command}};
  for (gsize i = 0; i < G_N_ELEMENTS(ends); i++) {
    g_assert_cmpstr(text_at(ends[i][0], "/id"), ==, "42");
    g_assert_cmpstr(text_at(ends[i][0], "/tid"), ==, text_at(ends[i][1], "/tid"));
    g_assert_cmpstr(text_at(ends[i][0], "/ts"), ==, text_at(ends[i][1], "/ts"));
  }
  g_assert_cmpstr(text_at(ends[1][0], "/bp"), ==, "e");
}

static void test_slices_of_a_track_never_cross(void) {
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  script_span(trace, RECORD_WORK, "first", 1000, 5000);
  script_span(trace, RECORD_WORK, "second", 4000, 7000);
  script_span(trace, RECORD_PHASE, "search", 0, 8000);
  g_autoptr(json_object) events = write_and_parse(trace);
  g_assert_cmpstr(text_at(find_event(events, "/name", "second"), "/ts"), ==, "5.000");
  g_assert_cmpstr(text_at(find_event(events, "/name", "second"), "/dur"), ==, "2.000");
  g_assert_cmpstr(text_at(find_event(events, "/name", "search"), "/ts"), ==, "0.000");
}

static void test_names_stay_text(void) {
  const char *name = "Card \"X\"\\\n},{ é";
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  trace_append(trace, &(TraceRecord){.kind = RECORD_DEVICE, .name = name});
  g_autoptr(json_object) events = write_and_parse(trace);
  g_assert_cmpstr(text_at(find_event(events, "/name", "riffle_device"), "/args/name"), ==, name);
}

static void test_overlapping_commands_of_an_out_of_order_queue_keep_their_times(void) {
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  trace_append(trace, &(TraceRecord){.kind = RECORD_QUEUE, .queue = 1, .name = "Q", .flags = TRACE_QUEUE_OUT_OF_ORDER});
  const gint64 times[][2] = {{1000, 5000}, {2000, 6000}, {7000, 8000}};
  for (gsize i = 0; i < G_N_ELEMENTS(times); i++)
    script_command(trace,
                   (ScriptedCommand){i + 1, 0, 1, .begin = times[i][0], .end = times[i][1], .clock_at_start = 5});
  g_autoptr(json_object) events = write_and_parse(trace);
  const char *first_track = text_at(find_event(events, "/args/stamps/2", "1005"), "/tid");
  json_object *second = find_event(events, "/args/stamps/2", "2005");
  g_assert_cmpstr(text_at(second, "/ts"), ==, "2.000");
  g_assert_cmpstr(text_at(second, "/tid"), !=, first_track);
  g_assert_cmpstr(text_at(find_event(events, "/args/stamps/2", "7005"), "/tid"), ==, first_track);
}

static void test_counters_follow_the_memory_held(void) {
  const TraceRecord calls[] = {
      {.activity = ACTIVITY_ALLOCATE, .memory = MEMORY_DEVICE, .bytes = 100},
      {.activity = ACTIVITY_ALLOCATE, .memory = MEMORY_ALLOC_HOST, .bytes = 7},
      {.activity = ACTIVITY_ALLOCATE, .memory = MEMORY_DEVICE, .bytes = 1000, .status = -4},
      {.activity = ACTIVITY_ALLOCATE, .memory = MEMORY_SVM, .bytes = 20},
      {.activity = ACTIVITY_ALLOCATE, .buffer = 1, .memory = MEMORY_DEVICE, .bytes = 50}, /* a sub-buffer */
      {.activity = ACTIVITY_RELEASE, .buffer = 99, .memory = MEMORY_DEVICE, .bytes = 5},  /* made before the trace */
      {.activity = ACTIVITY_RELEASE, .buffer = 1, .memory = MEMORY_DEVICE, .bytes = 100},
  };
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  for (gsize i = 0; i < G_N_ELEMENTS(calls); i++) {
    TraceRecord call = calls[i];
    call.name = "call";
    call.id = i + 1;
    trace_append(trace, &call);
  }
  g_autoptr(json_object) events = write_and_parse(trace);
  g_autoptr(GString) counters = g_string_new(NULL);
  for (gsize i = 0; i < json_object_array_length(events); i++) {
    json_object *event = json_object_array_get_idx(events, i);
    if (g_str_equal(text_at(event, "/ph"), "C"))
      g_string_append_printf(counters, "%s %s; ", text_at(event, "/name"), text_at(event, "/args/bytes"));
  }
  g_assert_cmpstr(counters->str, ==, "Device memory 100; Pinned memory 7; Device memory 120; Device memory 20; ");
}

static void test_old_barriers_make_no_command(void) {
  const char *const names[] = {"clEnqueueBarrierWithWaitList", "clEnqueueBarrier", "clEnqueueWaitForEvents"};
  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    char call[128] = {0};
    g_snprintf(call, sizeof call, "{\"ph\":\"X\",\"cat\":\"call\",\"name\":\"%s\",\"ts\":1,\"dur\":1}", names[i]);
    JsonScan scan = {0};
    g_assert_cmpint(json_scan(&scan, call, call + strlen(call)), ==, JSON_SCAN_DONE);
    g_assert_cmpuint(stored_event_from_json(scan.values).record.enqueued, ==, i == 0);
    json_scan_clear(&scan);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/chrome/header-has-the-format-and-the-loss", test_header_has_the_format_and_the_loss);
  g_test_add_func("/chrome/a-flow-joins-a-call-to-its-command", test_a_flow_joins_a_call_to_its_command);
  g_test_add_func("/chrome/slices-of-a-track-never-cross", test_slices_of_a_track_never_cross);
  g_test_add_func("/chrome/names-stay-text", test_names_stay_text);
  g_test_add_func("/chrome/out-of-order-queue", test_overlapping_commands_of_an_out_of_order_queue_keep_their_times);
  g_test_add_func("/chrome/counters-follow-the-memory-held", test_counters_follow_the_memory_held);
  g_test_add_func("/chrome/old-barriers-make-no-command", test_old_barriers_make_no_command);
  return g_test_run();
}
