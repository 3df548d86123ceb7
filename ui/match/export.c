#include "match/export.h"

#include "io/output.h"
#include "job/job-inputs.h"
#include "results/results.h"
#include "support/error.h"
#include "support/units.h"

#define BATCH_PROBES 1024

typedef struct {
  MatchList *list;
  JobSpec *spec;
} Export;

/* Probes with no match are passed on too, since some formats have a row for each. */
static gboolean write_batch(const MatchList *list, guint64 first_probe, gsize probe_count, guint *next_row,
                            Results *results, GError **error) {
  g_autoptr(GArray) records = g_array_new(FALSE, FALSE, sizeof(gint64));
  g_autoptr(GArray) scores = g_array_new(FALSE, FALSE, sizeof(double));
  guint first_row = *next_row;
  guint64 offsets[BATCH_PROBES + 1] = {0};
  for (gsize i = 0; i < probe_count; i++) {
    for (; *next_row < list->rows->len && match_list_get(list, *next_row)->probe == first_probe + i; ++*next_row) {
      g_array_append_val(records, match_list_get(list, *next_row)->record);
      g_array_append_val(scores, match_list_get(list, *next_row)->score);
    }
    offsets[i + 1] = records->len;
  }
  RiffleBatch batch = {.first_probe = first_probe,
                       .probe_count = probe_count,
                       .offsets = offsets,
                       .records = (gint64 *)records->data,
                       .scores = (double *)scores->data};
  if (first_row < list->shifts->len)
    batch.shifts = &g_array_index(list->shifts, gint32, first_row);
  if (first_row < list->reverse_scores->len)
    batch.reverse_scores = &g_array_index(list->reverse_scores, double, first_row);
  return results_write(&batch, results, error);
}

gboolean export_matches(const MatchList *list, const char *path, GError **error) {
  if (list->total > list->rows->len)
    return fail(error, RIFFLE_ERROR_USAGE,
                "the window holds only the first %s of %s matches; to write them all, choose a file under Output and "
                "run again",
                count_text(list->rows->len).text, count_text(list->total).text);
  ResultsSpec spec = list->spec;
  spec.path = path;
  g_autoptr(Results) results = results_new(&spec, error);
  if (!results)
    return FALSE;
  guint64 probes = results_spec_count_lists(&spec);
  guint next_row = 0;
  for (guint64 first = 0; first < probes; first += BATCH_PROBES) {
    if (!write_batch(list, first, MIN(probes - first, BATCH_PROBES), &next_row, results, error))
      return FALSE;
  }
  return results_finish(results, error) && results_commit(results, error);
}

gpointer export_new(Run *run) {
  Export export = {match_list_ref(run_get_facts(run)->matches), job_spec_copy(run_get_spec(run))};
  return g_memdup2(&export, sizeof export);
}

gboolean export_write(gpointer export, const char *path, GError **error) {
  const Export *self = export;
  g_auto(GStrv) inputs = inputs_dup_paths(self->spec);
  return outputs_check_distinct((const char *[]){path, NULL}, (const char *const *)inputs, error) &&
         export_matches(self->list, path, error);
}

void export_free(gpointer export) {
  g_autofree Export *self = export;
  match_list_unref(self->list);
  job_spec_free(self->spec);
}
