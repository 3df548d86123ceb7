#include "link/survey.h"

#include "model/command-line.h"
#include "support/units.h"

void suite_notes_free(SuiteNotes *notes) {
  g_strfreev(notes->answers);
  g_strfreev(notes->skipped);
  g_array_unref(notes->facts);
  g_free(notes);
}

static void on_result(const BenchResult *result, gpointer data) {
  Survey *survey = data;
  g_async_queue_push(survey->results, g_memdup2(result, sizeof *result));
}

static GStrv dup_lines(const GPtrArray *lines) {
  GStrv copy = g_new0(char *, lines->len + 1);
  for (guint i = 0; i < lines->len; i++)
    copy[i] = g_strdup(lines->pdata[i]);
  return copy;
}

static void on_suite(const BenchReport *report, BenchSuite suite, gpointer data) {
  Survey *survey = data;
  SuiteNotes notes = {suite, dup_lines(report->suites[suite].answers), dup_lines(report->suites[suite].skipped),
                      g_array_copy(report->facts), report->shares_host_memory ? (LinkRate){0} : report->link};
  g_async_queue_push(survey->notes, g_memdup2(&notes, sizeof notes));
}

static gboolean execute(Task *task, Job *job, GError **error) {
  Survey *survey = (Survey *)task;
  g_autoptr(GArray) devices = devices_list(error);
  const DeviceInfo *device = devices ? devices_select(devices, survey->device, error) : NULL;
  if (!device)
    return FALSE;
  survey->device_name = device->name;
  BenchHooks hooks = {&task->progress, .on_result = on_result, .on_suite = on_suite, .data = survey};
  survey->report = bench_run(device, &survey->spec, &hooks, task->cancellable, error);
  return survey->report != NULL;
}

static void clear(Task *task) {
  Survey *survey = (Survey *)task;
  g_free(survey->device);
  g_async_queue_unref(survey->results);
  g_async_queue_unref(survey->notes);
  g_ptr_array_unref(survey->taken_results);
  g_ptr_array_unref(survey->taken_notes);
  g_clear_pointer(&survey->report, bench_report_free);
}

Survey *survey_new(const char *device, gboolean quick) {
  static const TaskKind kind = {sizeof(Survey), TASK_USES_DEVICE, "Measuring", execute, clear};
  Survey *survey = task_new(&kind);
  survey->device = g_strdup(device);
  survey->spec =
      (BenchSpec){1 << BENCH_LINK | 1 << BENCH_READBACK | 1 << BENCH_UPDATES | 1 << BENCH_MEMORY, .quick = quick};
  survey->results = g_async_queue_new_full(g_free);
  survey->notes = g_async_queue_new_full((GDestroyNotify)suite_notes_free);
  survey->taken_results = g_ptr_array_new_with_free_func(g_free);
  survey->taken_notes = g_ptr_array_new_with_free_func((GDestroyNotify)suite_notes_free);
  survey->started = clock_now();
  return survey;
}

void survey_poll(Survey *survey) {
  for (BenchResult *result = NULL; (result = g_async_queue_try_pop(survey->results));)
    g_ptr_array_add(survey->taken_results, result);
  for (SuiteNotes *notes = NULL; (notes = g_async_queue_try_pop(survey->notes));)
    g_ptr_array_add(survey->taken_notes, notes);
  if (survey->task.state == RUN_ACTIVE)
    survey->seconds = seconds_since(survey->started);
}

char *survey_dup_command(const Survey *survey) {
  GString *line = g_string_new("riffle bench");
  for (BenchSuite suite = 0; suite < BENCH_SUITE_COUNT; suite++) {
    if (survey->spec.suites >> suite & 1)
      command_line_append(line, bench_choice(&bench_suite_choices, suite)->name);
  }
  if (survey->device) {
    command_line_append(line, "--device");
    command_line_append(line, survey->device);
  }
  if (survey->spec.quick)
    command_line_append(line, "--quick");
  return g_string_free(line, FALSE);
}
