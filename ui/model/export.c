#include "model/export.h"

#include "formats/output.h"
#include "formats/results.h"
#include "match/job-inputs.h"
#include "support/error.h"
#include "support/units.h"

#define BATCH_PROBES 1024

typedef struct {
  MatchList *list;
  JobSpec *spec;
  char *path;
} Export;

/* Probes with no match are passed on too, since some formats have a row for each. */
static gboolean write_batch(const MatchList *list, guint64 first_probe, gsize probe_count, guint *next_row,
                            Results *results, GError **error) {
  g_autoptr(GArray) records = g_array_new(FALSE, FALSE, sizeof(gint64));
  g_autoptr(GArray) scores = g_array_new(FALSE, FALSE, sizeof(double));
  guint64 offsets[BATCH_PROBES + 1] = {0};
  for (gsize i = 0; i < probe_count; i++) {
    for (; *next_row < list->rows->len && match_list_get(list, *next_row)->probe == first_probe + i; ++*next_row) {
      g_array_append_val(records, match_list_get(list, *next_row)->record);
      g_array_append_val(scores, match_list_get(list, *next_row)->score);
    }
    offsets[i + 1] = records->len;
  }
  return results_write(first_probe, probe_count, offsets, (gint64 *)records->data, (double *)scores->data, results,
                       error);
}

gboolean export_matches(const MatchList *list, const char *path, GError **error) {
  if (list->total > list->rows->len)
    return fail(error, RIFFLE_ERROR_USAGE,
                "the window holds only the first %s of %s matches; to write them all, choose a file under Output and "
                "run again",
                count_text(list->rows->len).text, count_text(list->total).text);
  ResultsSpec spec = {.path = path,
                      .gallery = list->gallery,
                      .probes = list->probes,
                      .k = list->k,
                      .integer_scores = list->integer_scores};
  g_autoptr(Results) results = results_new(&spec, error);
  if (!results)
    return FALSE;
  guint64 probes = riffle_gallery_get_records(list->probes);
  guint next_row = 0;
  for (guint64 first = 0; first < probes; first += BATCH_PROBES) {
    if (!write_batch(list, first, MIN(probes - first, BATCH_PROBES), &next_row, results, error))
      return FALSE;
  }
  return results_finish(results, error) && results_commit(results, error);
}

static gboolean check_not_an_input(const JobSpec *spec, const char *path, GError **error) {
  g_auto(GStrv) inputs = inputs_dup_paths(spec);
  return outputs_check_distinct((const char *[]){path, NULL}, (const char *const *)inputs, error);
}

static void export_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  const Export *export = data;
  GError *error = NULL;
  if (check_not_an_input(export->spec, export->path, &error) && export_matches(export->list, export->path, &error))
    g_task_return_boolean(task, TRUE);
  else
    g_task_return_error(task, error);
}

static void export_free(gpointer data) {
  g_autofree Export *export = data;
  match_list_unref(export->list);
  job_spec_free(export->spec);
  g_free(export->path);
}

void export_start(Run *run, const char *path, gpointer source, GAsyncReadyCallback callback, gpointer data) {
  Export export = {match_list_ref(run_get_facts(run)->matches), job_spec_copy(run_get_spec(run)), g_strdup(path)};
  g_autoptr(GTask) task = g_task_new(source, NULL, callback, data);
  g_task_set_task_data(task, g_memdup2(&export, sizeof export), export_free);
  g_task_run_in_thread(task, export_in_thread);
}
