/* Results as binary arrays: a row a probe, and k columns. */
#include "gallery/binary/npy.h"
#include "results/writer.h"
#include "support/error.h"

#define IVECS_AT_ONCE 16384
#define IBIN_AT_ONCE 8192
#define IBIN_HEADER_BYTES (2 * sizeof(guint32))

static void begin_npy(Writer *writer, const char *type) {
  char header[NPY_HEADER_BYTES];
  npy_fill_header(header, type, results_spec_count_lists(writer->spec), writer->spec->k);
  fwrite(header, 1, sizeof header, writer->stream);
}

static void begin_records(Writer *writer) {
  begin_npy(writer, "<i8");
}

static gboolean add_records(Writer *writer, const ResultCells *cells, GError **error) {
  return output_write(writer->output, cells->records, cells->count * sizeof(gint64), error);
}

static void begin_scores(Writer *writer) {
  begin_npy(writer, "<f8");
}

static gboolean add_scores(Writer *writer, const ResultCells *cells, GError **error) {
  return output_write(writer->output, cells->scores, cells->count * sizeof(double), error);
}

/* Each row starts with its length. */
static gboolean add_ivecs(Writer *writer, const ResultCells *cells, GError **error) {
  guint64 k = writer->spec->k, column = writer->written % k;
  for (gsize cell = 0; cell < cells->count;) {
    gint32 values[IVECS_AT_ONCE];
    gsize length = 0;
    for (; cell < cells->count && length + 2 <= IVECS_AT_ONCE; cell++) {
      if (column == 0)
        values[length++] = (gint32)k;
      values[length++] = (gint32)cells->records[cell];
      column = column + 1 == k ? 0 : column + 1;
    }
    if (!output_write(writer->output, values, length * sizeof *values, error))
      return FALSE;
  }
  return TRUE;
}

static void begin_ibin(Writer *writer) {
  guint32 header[] = {(guint32)riffle_gallery_get_records(writer->spec->probes), (guint32)writer->spec->k};
  fwrite(header, 1, sizeof header, writer->stream);
}

/* All the records come before all the scores, so each score is written ahead of the stream, at its own place. */
static gboolean add_ibin(Writer *writer, const ResultCells *cells, GError **error) {
  guint64 probes = riffle_gallery_get_records(writer->spec->probes);
  if (probes > G_MAXUINT32)
    return fail(error, RIFFLE_ERROR_USAGE, "a .ibin file cannot count so many probes; write .npy instead");
  guint64 scores_at = IBIN_HEADER_BYTES + probes * writer->spec->k * sizeof(gint32) + writer->written * sizeof(float);
  for (gsize first = 0; first < cells->count; first += IBIN_AT_ONCE) {
    gint32 records[IBIN_AT_ONCE];
    float scores[IBIN_AT_ONCE];
    gsize count = MIN(cells->count - first, IBIN_AT_ONCE);
    for (gsize i = 0; i < count; i++) {
      records[i] = (gint32)cells->records[first + i];
      scores[i] = (float)cells->scores[first + i];
    }
    if (!output_write(writer->output, records, count * sizeof *records, error) ||
        !output_write_at(writer->output, scores_at + first * sizeof *scores, scores, count * sizeof *scores, error))
      return FALSE;
  }
  return TRUE;
}

const ResultsFormat ibin_results = {.choice = {"ibin", "Records as int32, then scores as float32"},
                                    .most_records = G_MAXINT32,
                                    .begin = begin_ibin,
                                    .add_cells = add_ibin};
const ResultsFormat ivecs_results = {
    .choice = {"ivecs", "Records as int32"}, .most_records = G_MAXINT32, .add_cells = add_ivecs};
const ResultsFormat npy_results = {.choice = {"npy", "Records as int64"},
                                   .most_records = G_MAXUINT64,
                                   .begin = begin_records,
                                   .add_cells = add_records};
const ResultsFormat npy_scores = {.choice = {"npy", "Scores as float64"},
                                  .most_records = G_MAXUINT64,
                                  .begin = begin_scores,
                                  .add_cells = add_scores};
