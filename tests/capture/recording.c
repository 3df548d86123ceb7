#include "recording.h"

#include "perfetto.h"

static void on_output(const char *bytes, gsize length, gpointer data) {
  g_string_append_len(((CapturedRun *)data)->output, bytes, (gssize)length);
}

static void on_warning(const char *text, gpointer data) {
  g_string_append(((CapturedRun *)data)->warnings, text);
}

/* Variables go to the launcher, which must add to them. */
static GStrv split_line(const char *line, GStrv *environment) {
  g_auto(GStrv) words = NULL;
  g_assert_true(g_shell_parse_argv(line, NULL, &words, NULL));
  g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
  gboolean started = FALSE;
  for (gsize i = 0; words[i]; i++) {
    g_auto(GStrv) variable = g_strsplit(words[i], "=", 2);
    if (g_str_equal(words[i], "simcard")) {
      *environment = g_environ_setenv(*environment, "OPENCL_LAYERS", g_getenv("RIFFLE_SIMCARD"), TRUE);
    } else if (!started && variable[1]) {
      *environment = g_environ_setenv(*environment, variable[0], variable[1], TRUE);
    } else {
      started = TRUE;
      g_strv_builder_add(arguments, g_str_equal(words[i], "subject") ? g_getenv("RIFFLE_SUBJECT") : words[i]);
    }
  }
  return g_strv_builder_end(arguments);
}

CapturedRun *record(const char *line) {
  CapturedRun *recording = g_new(CapturedRun, 1);
  *recording = (CapturedRun){.records = g_array_new(FALSE, FALSE, sizeof(TraceRecord)),
                             .output = g_string_new(NULL),
                             .warnings = g_string_new(NULL)};
  g_auto(GStrv) environment = g_get_environ();
  const char *option = g_str_has_prefix(line, "--contents ") ? "--contents " : "";
  g_auto(GStrv) arguments = split_line(line + strlen(option), &environment);
  CaptureSpec spec = {.arguments = (const char *const *)arguments,
                      .environment = (const char *const *)environment,
                      .json_path = RECORDING_JSON,
                      .hashes_contents = *option != '\0',
                      .on_output = on_output,
                      .on_warning = on_warning,
                      .data = recording};
  Trace *trace = trace_new(TRACE_DEFAULT_CAPACITY);
  recording->trace = trace;
  g_autoptr(GError) error = NULL;
  capture_run(&spec, trace, &recording->report, NULL, &error);
  g_assert_no_error(error);
  recording->tables = side_tables_ref(trace_get_side_tables(trace));
  recording->facts = trace_get_facts(trace);
  TracePosition position = {0};
  for (TraceRecord next; trace_read(trace, &position, &next, 1);) {
    /* Their number depends on how long the run takes. */
    if (next.kind != RECORD_CORE_WAIT)
      g_array_append_val(recording->records, next);
  }
  assert_fit_for_perfetto(RECORDING_JSON);
  return recording;
}

CapturedRun *record_cleanly(const char *line) {
  CapturedRun *recording = record(line);
  g_assert_cmpstr(recording->output->str, ==, "");
  g_assert_cmpstr(recording->warnings->str, ==, "");
  g_assert_cmpint(recording->report.exit_code, ==, 0);
  guint enqueued = 0;
  for (guint i = 0; i < recording->records->len; i++) {
    enqueued += g_array_index(recording->records, TraceRecord, i).enqueued;
    g_assert_false(g_array_index(recording->records, TraceRecord, i).unreturned);
  }
  g_assert_cmpuint(recording->report.commands, ==, enqueued);
  return recording;
}

void recording_free(CapturedRun *recording) {
  trace_unref(recording->trace);
  g_array_unref(recording->records);
  side_tables_unref(recording->tables);
  g_string_free(recording->output, TRUE);
  g_string_free(recording->warnings, TRUE);
  g_free(recording);
}

const TraceRecord *find_call(const CapturedRun *recording, const char *name, guint64 bytes) {
  for (guint i = 0; i < recording->records->len; i++) {
    const TraceRecord *call = &g_array_index(recording->records, TraceRecord, i);
    if (call->kind == RECORD_CALL && g_str_equal(call->name, name) && call->bytes == bytes)
      return call;
  }
  g_error("no %s of %" G_GUINT64_FORMAT " bytes was recorded", name, bytes);
}

const TraceRecord *find_completion(const CapturedRun *recording, const TraceRecord *call) {
  for (guint i = 0; i < recording->records->len; i++) {
    const TraceRecord *completion = &g_array_index(recording->records, TraceRecord, i);
    if ((completion->kind == RECORD_COMMAND || completion->kind == RECORD_COMPLETION) && completion->id == call->id)
      return completion;
  }
  g_error("%s has no completion", call->name);
}

guint count_records(const CapturedRun *recording, RecordKind kind, const char *name) {
  guint count = 0;
  for (guint i = 0; i < recording->records->len; i++) {
    const TraceRecord *next = &g_array_index(recording->records, TraceRecord, i);
    count += next->kind == kind && (!name || g_str_equal(next->name, name));
  }
  return count;
}
