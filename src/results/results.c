#include "results/results.h"

#include "results/writer.h"
#include "support/error.h"
#include "support/units.h"

#include <math.h>
#include <string.h>

/* The first of each list serves a name with no extension, such as a device's. */
static const ResultsFormat *const match_formats[] = {&tsv_results,   &csv_results, &json_results,
                                                     &ivecs_results, &npy_results, NULL};
static const ResultsFormat *const score_formats[] = {&npy_scores, NULL};

struct Results {
  ResultsSpec spec;
  Writer writers[2];
  guint writer_count;
  GString *probe_id, *record_id; /* NULL where nothing shows them */
  ResultRow last;
};

static const ResultsFormat *find_format(const ResultsFormat *const *formats, const char *path, GError **error) {
  g_autofree char *name = g_path_get_basename(path ? path : "-");
  const char *dot = strrchr(name, '.');
  if (!dot)
    return formats[0];
  g_autoptr(GString) known = g_string_new(NULL);
  for (; *formats; formats++) {
    if (g_ascii_strcasecmp(dot + 1, (*formats)->choice.name) == 0)
      return *formats;
    g_string_append_printf(known, "%s.%s", known->len == 0 ? "" : formats[1] ? ", " : " or ", (*formats)->choice.name);
  }
  error_set(error, RIFFLE_ERROR_USAGE, "%s: cannot write a %s file; end the name in %s", path, dot, known->str);
  return NULL;
}

static gboolean add_writer(Results *results, const ResultsFormat *const *formats, const char *path, GError **error) {
  const ResultsSpec *spec = &results->spec;
  const ResultsFormat *format = find_format(formats, path, error);
  if (!format)
    return FALSE;
  if (format->is_grid && spec->k == 0)
    return fail(error, RIFFLE_ERROR_USAGE, "%s: a .%s file has k columns, so it needs -k; or write .tsv, .csv or .json",
                path, format->choice.name);
  if (MAX(riffle_gallery_get_records(spec->gallery), spec->k) > format->most_records)
    return fail(error, RIFFLE_ERROR_USAGE, "%s: a .%s file cannot count above %s records; write .npy instead", path,
                format->choice.name, count_text(format->most_records).text);
  Output *output = output_open(path, error);
  if (!output)
    return FALSE;
  Writer *writer = &results->writers[results->writer_count++];
  *writer = (Writer){format, spec, output, output_get_stream(output)};
  double least_bytes = (double)riffle_gallery_get_records(spec->probes) * (double)spec->k * sizeof(gint32);
  if (format->is_grid && !output_check_room(output, (guint64)MIN(least_bytes, 0x1p63), error))
    return FALSE;
  if (format->begin)
    format->begin(writer);
  if (!format->is_grid) {
    results->probe_id = gallery_has_ids(spec->probes) ? g_string_new(NULL) : NULL;
    results->record_id = gallery_has_ids(spec->gallery) ? g_string_new(NULL) : NULL;
  }
  return TRUE;
}

Results *results_new(const ResultsSpec *spec, GError **error) {
  g_autoptr(Results) results = g_new0(Results, 1);
  results->spec = (ResultsSpec){.gallery = riffle_gallery_ref(spec->gallery),
                                .probes = riffle_gallery_ref(spec->probes),
                                .k = spec->k,
                                .score_type = spec->score_type};
  if (!spec->scores_only && !add_writer(results, match_formats, spec->path, error))
    return NULL;
  if (spec->scores_path && !add_writer(results, score_formats, spec->scores_path, error))
    return NULL;
  results->last = (ResultRow){.probe_id = results->probe_id, .record_id = results->record_id};
  return g_steal_pointer(&results);
}

void results_free(Results *results) {
  if (!results)
    return;
  for (guint i = 0; i < results->writer_count; i++)
    output_free(results->writers[i].output);
  if (results->probe_id)
    g_string_free(results->probe_id, TRUE);
  if (results->record_id)
    g_string_free(results->record_id, TRUE);
  riffle_gallery_unref(results->spec.gallery);
  riffle_gallery_unref(results->spec.probes);
  g_free(results);
}

static gboolean put(Writer *writer, const ResultRow *match, GError **error) {
  writer->format->add(writer, match);
  writer->written++;
  return output_check(writer->output, error);
}

/* Fills a grid up to the row of `probe`. */
static gboolean pad(Writer *writer, guint64 probe, GError **error) {
  guint64 k = writer->spec->k;
  while (writer->format->is_grid && writer->written < probe * k) {
    ResultRow padding = {writer->written / k, writer->written % k + 1, -1, NAN};
    if (!put(writer, &padding, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean add_match(Results *results, guint64 probe, gint64 record, double score, GError **error) {
  ResultRow *match = &results->last;
  match->rank = probe == match->probe ? match->rank + 1 : 1;
  match->probe = probe;
  match->record = record;
  match->score = score;
  if (results->probe_id && match->rank == 1 && !gallery_fetch_id(results->spec.probes, probe, results->probe_id, error))
    return FALSE;
  if (results->record_id && !gallery_fetch_id(results->spec.gallery, (guint64)record, results->record_id, error))
    return FALSE;
  for (guint i = 0; i < results->writer_count; i++)
    if (!pad(&results->writers[i], probe, error) || !put(&results->writers[i], match, error))
      return FALSE;
  return TRUE;
}

gboolean results_write(guint64 first_probe, gsize probe_count, const guint64 *offsets, const gint64 *records,
                       const double *scores, gpointer results, GError **error) {
  for (gsize probe = 0; probe < probe_count; probe++)
    for (guint64 i = offsets[probe]; i < offsets[probe + 1]; i++)
      if (!add_match(results, first_probe + probe, records[i], scores[i], error))
        return FALSE;
  return TRUE;
}

gboolean results_finish(Results *results, GError **error) {
  for (guint i = 0; i < results->writer_count; i++) {
    Writer *writer = &results->writers[i];
    if (!pad(writer, riffle_gallery_get_records(results->spec.probes), error))
      return FALSE;
    if (writer->format->end)
      writer->format->end(writer);
    if (!output_flush(writer->output, error))
      return FALSE;
  }
  return TRUE;
}

gboolean results_commit(Results *results, GError **error) {
  for (guint i = 0; i < results->writer_count; i++)
    if (!output_commit(results->writers[i].output, error))
      return FALSE;
  return TRUE;
}
