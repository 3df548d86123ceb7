#include "link/bench-task.h"

#include "bench/stored.h"
#include "io/output.h"
#include "model/command-line.h"
#include "support/units.h"

#include <glib/gstdio.h>

void suite_notes_free(SuiteNotes *notes) {
  g_strfreev(notes->answers);
  g_strfreev(notes->skipped);
  g_array_unref(notes->facts);
  g_free(notes);
}

static void on_result(const BenchResult *result, gpointer data) {
  BenchTask *bench_task = data;
  g_async_queue_push(bench_task->results, g_memdup2(result, sizeof *result));
}

static GStrv dup_lines(const GPtrArray *lines) {
  GStrv copy = g_new0(char *, lines->len + 1);
  for (guint i = 0; i < lines->len; i++)
    copy[i] = g_strdup(lines->pdata[i]);
  return copy;
}

static void on_suite(const BenchReport *report, BenchSuite suite, gpointer data) {
  BenchTask *bench_task = data;
  SuiteNotes notes = {suite, dup_lines(report->suites[suite].answers), dup_lines(report->suites[suite].skipped),
                      g_array_copy(report->facts), report->shares_host_memory ? (LinkRate){0} : report->link};
  g_async_queue_push(bench_task->notes, g_memdup2(&notes, sizeof notes));
}

static char *dup_last_path(void) {
  return g_build_filename(g_get_user_state_dir(), "riffle", "link.json", NULL);
}

static void store_as_last(Task *task, const BenchReport *report) {
  g_autofree char *path = dup_last_path();
  g_autofree char *folder = g_path_get_dirname(path);
  g_autoptr(GError) error = NULL;
  /* If the folder cannot be made, opening the file says why. */
  g_mkdir_with_parents(folder, 0700);
  g_autoptr(Output) output = output_open(path, &error);
  if (output)
    bench_report_write_json(report, output_get_stream(output));
  if (output && output_commit(output, &error))
    return;
  g_autofree char *warning = g_strconcat("these figures will not be remembered: ", error->message, NULL);
  task_warn(warning, task);
}

static gboolean execute(Task *task, Job *job, GError **error) {
  BenchTask *bench_task = (BenchTask *)task;
  g_autoptr(GArray) devices = devices_list(error);
  const DeviceInfo *device = devices ? devices_select(devices, bench_task->device, error) : NULL;
  if (!device)
    return FALSE;
  bench_task->device_name = device->name;
  BenchHooks hooks = {&task->progress, .on_result = on_result, .on_suite = on_suite, .data = bench_task};
  bench_task->report = bench_run(device, &bench_task->spec, &hooks, task->cancellable, error);
  if (bench_task->report)
    store_as_last(task, bench_task->report);
  return bench_task->report != NULL;
}

static void clear(Task *task) {
  BenchTask *bench_task = (BenchTask *)task;
  g_free(bench_task->device);
  g_async_queue_unref(bench_task->results);
  g_async_queue_unref(bench_task->notes);
  g_ptr_array_unref(bench_task->taken_results);
  g_ptr_array_unref(bench_task->taken_notes);
  g_clear_pointer(&bench_task->report, bench_report_free);
  g_clear_pointer(&bench_task->stored_at, g_date_time_unref);
}

BenchTask *bench_task_new(const char *device, gboolean quick) {
  static const TaskKind kind = {sizeof(BenchTask), TASK_USES_DEVICE, "Measuring", execute, clear};
  BenchTask *bench_task = task_new(&kind);
  bench_task->device = g_strdup(device);
  bench_task->spec =
      (BenchSpec){1 << BENCH_LINK | 1 << BENCH_READBACK | 1 << BENCH_UPDATES | 1 << BENCH_MEMORY, .quick = quick};
  bench_task->results = g_async_queue_new_full(g_free);
  bench_task->notes = g_async_queue_new_full((GDestroyNotify)suite_notes_free);
  bench_task->taken_results = g_ptr_array_new_with_free_func(g_free);
  bench_task->taken_notes = g_ptr_array_new_with_free_func((GDestroyNotify)suite_notes_free);
  bench_task->started = clock_now();
  return bench_task;
}

BenchTask *bench_task_load_last(GError **error) {
  g_autofree char *path = dup_last_path();
  GStatBuf file;
  BenchReport *report = g_stat(path, &file) == 0 ? bench_report_load(path, error) : NULL;
  if (!report)
    return NULL;
  BenchTask *bench_task = bench_task_new(NULL, TRUE);
  bench_task->task.state = RUN_FINISHED;
  bench_task->report = report;
  bench_task->device_name = report->device;
  bench_task->stored_at = g_date_time_new_from_unix_local(file.st_mtime);
  for (guint i = 0; i < report->results->len; i++)
    on_result(&g_array_index(report->results, BenchResult, i), bench_task);
  for (BenchSuite suite = 0; suite < BENCH_SUITE_COUNT; suite++) {
    if (bench_task->spec.suites >> suite & 1)
      on_suite(report, suite, bench_task);
  }
  return bench_task;
}

void bench_task_poll(BenchTask *bench_task) {
  for (BenchResult *result = NULL; (result = g_async_queue_try_pop(bench_task->results));)
    g_ptr_array_add(bench_task->taken_results, result);
  for (SuiteNotes *notes = NULL; (notes = g_async_queue_try_pop(bench_task->notes));)
    g_ptr_array_add(bench_task->taken_notes, notes);
  if (bench_task->task.state == RUN_ACTIVE)
    bench_task->seconds = seconds_since(bench_task->started);
}

char *bench_task_dup_command(const BenchTask *bench_task) {
  GString *line = g_string_new("riffle bench");
  for (BenchSuite suite = 0; suite < BENCH_SUITE_COUNT; suite++) {
    if (bench_task->spec.suites >> suite & 1)
      command_line_append(line, bench_choice(&bench_suite_choices, suite)->name);
  }
  if (bench_task->device) {
    command_line_append(line, "--device");
    command_line_append(line, bench_task->device);
  }
  if (bench_task->spec.quick)
    command_line_append(line, "--quick");
  return g_string_free(line, FALSE);
}
