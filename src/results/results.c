#include "results/results.h"

#include "results/rows.h"
#include "results/writer.h"
#include "support/error.h"
#include "support/units.h"

#include <math.h>
#include <string.h>

#define PADDING_AT_ONCE 256

/* The first of each list serves a name with no extension, such as a device's. */
static const ResultsFormat *const match_formats[] = {&tsv_results,  &csv_results, &json_results, &ivecs_results,
                                                     &ibin_results, &npy_results, NULL};
static const ResultsFormat *const score_formats[] = {&npy_scores, NULL};

struct Results {
  ResultsSpec spec;
  Writer writers[2];
  guint writer_count;
  RowPrinter *printer;                    /* NULL where no format is text */
  guint64 last_probe, last_probe_matches; /* so far */
};

ResultsSpec results_spec_copy(const ResultsSpec *spec) {
  ResultsSpec copy = *spec;
  copy.path = copy.scores_path = NULL;
  riffle_gallery_ref(copy.gallery);
  riffle_gallery_ref(copy.probes);
  if (copy.record_groups)
    riffle_groups_ref(copy.record_groups);
  if (copy.probe_groups)
    riffle_groups_ref(copy.probe_groups);
  return copy;
}

void results_spec_clear(ResultsSpec *spec) {
  g_clear_pointer(&spec->gallery, riffle_gallery_unref);
  g_clear_pointer(&spec->probes, riffle_gallery_unref);
  g_clear_pointer(&spec->record_groups, riffle_groups_unref);
  g_clear_pointer(&spec->probe_groups, riffle_groups_unref);
}

guint64 results_spec_count_lists(const ResultsSpec *spec) {
  return spec->probe_groups ? spec->probe_groups->count : riffle_gallery_get_records(spec->probes);
}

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
  if (format->add_cells && spec->k == 0)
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
  double least_bytes = (double)results_spec_count_lists(spec) * (double)spec->k * sizeof(gint32);
  if (format->add_cells && !output_check_room(output, (guint64)MIN(least_bytes, 0x1p63), error))
    return FALSE;
  if (format->begin)
    format->begin(writer);
  if (format->print_row)
    results->printer = row_printer_new();
  return TRUE;
}

Results *results_new(const ResultsSpec *spec, GError **error) {
  g_autoptr(Results) results = g_new0(Results, 1);
  results->spec = results_spec_copy(spec);
  if (!spec->scores_only && !add_writer(results, match_formats, spec->path, error))
    return NULL;
  if (spec->scores_path && !add_writer(results, score_formats, spec->scores_path, error))
    return NULL;
  return g_steal_pointer(&results);
}

void results_free(Results *results) {
  if (!results)
    return;
  for (guint i = 0; i < results->writer_count; i++)
    output_free(results->writers[i].output);
  g_clear_pointer(&results->printer, row_printer_free);
  results_spec_clear(&results->spec);
  g_free(results);
}

static gboolean put_cells(Writer *writer, const gint64 *records, const double *scores, gsize count, GError **error) {
  if (!writer->format->add_cells(writer, &(ResultCells){records, scores, count}, error))
    return FALSE;
  writer->written += count;
  return TRUE;
}

/* Fills a grid up to the row of `probe`. */
static gboolean pad(Writer *writer, guint64 probe, GError **error) {
  guint64 end = probe * writer->spec->k;
  while (writer->format->add_cells && writer->written < end) {
    gint64 records[PADDING_AT_ONCE];
    double scores[PADDING_AT_ONCE];
    gsize count = MIN(end - writer->written, PADDING_AT_ONCE);
    for (gsize i = 0; i < count; i++) {
      records[i] = -1;
      scores[i] = NAN;
    }
    if (!put_cells(writer, records, scores, count, error))
      return FALSE;
  }
  return TRUE;
}

/* Rows with no padding between them are written together. */
static gboolean add_to_grid(Writer *writer, const RiffleBatch *batch, GError **error) {
  const guint64 *offsets = batch->offsets;
  for (gsize probe = 0; probe < batch->probe_count;) {
    if (!pad(writer, batch->first_probe + probe, error))
      return FALSE;
    guint64 first = offsets[probe++];
    while (probe < batch->probe_count &&
           writer->written + offsets[probe] - first == (batch->first_probe + probe) * writer->spec->k)
      probe++;
    if (offsets[probe] > first &&
        !put_cells(writer, batch->records + first, batch->scores + first, offsets[probe] - first, error))
      return FALSE;
  }
  return TRUE;
}

gboolean results_write(const RiffleBatch *batch, gpointer data, GError **error) {
  Results *results = data;
  const guint64 *offsets = batch->offsets, first_probe = batch->first_probe, probe_count = batch->probe_count;
  if (probe_count == 0)
    return TRUE;
  guint64 earlier_matches = first_probe == results->last_probe ? results->last_probe_matches : 0;
  results->last_probe = first_probe + probe_count - 1;
  results->last_probe_matches =
      offsets[probe_count] - offsets[probe_count - 1] + (probe_count == 1 ? earlier_matches : 0);
  for (guint i = 0; i < results->writer_count; i++) {
    Writer *writer = &results->writers[i];
    gboolean is_written = writer->format->add_cells
                              ? add_to_grid(writer, batch, error)
                              : row_printer_print(results->printer, writer, batch, earlier_matches, error);
    if (!is_written)
      return FALSE;
  }
  return TRUE;
}

gboolean results_finish(Results *results, GError **error) {
  for (guint i = 0; i < results->writer_count; i++) {
    Writer *writer = &results->writers[i];
    if (!pad(writer, results_spec_count_lists(&results->spec), error))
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
