/* Results as binary arrays: a row a probe, and k columns. */
#include "gallery/binary/npy.h"
#include "results/writer.h"

static void begin_npy(Writer *writer, const char *type) {
  char header[NPY_HEADER_BYTES];
  npy_fill_header(header, type, riffle_gallery_get_records(writer->spec->probes), writer->spec->k);
  fwrite(header, 1, sizeof header, writer->stream);
}

static void begin_records(Writer *writer) {
  begin_npy(writer, "<i8");
}

static void add_records(Writer *writer, const ResultCells *cells) {
  fwrite_unlocked(cells->records, sizeof(gint64), cells->count, writer->stream);
}

static void begin_scores(Writer *writer) {
  begin_npy(writer, "<f8");
}

static void add_scores(Writer *writer, const ResultCells *cells) {
  fwrite_unlocked(cells->scores, sizeof(double), cells->count, writer->stream);
}

static void add_ivecs(Writer *writer, const ResultCells *cells) {
  if (cells->start_row)
    fwrite_unlocked(&(gint32){(gint32)writer->spec->k}, sizeof(gint32), 1, writer->stream);
  for (gsize i = 0; i < cells->count; i++)
    fwrite_unlocked(&(gint32){(gint32)cells->records[i]}, sizeof(gint32), 1, writer->stream);
}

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
