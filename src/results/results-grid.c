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

static void add_record(Writer *writer, const ResultRow *match) {
  fwrite_unlocked(&match->record, sizeof match->record, 1, writer->stream);
}

static void begin_scores(Writer *writer) {
  begin_npy(writer, "<f8");
}

static void add_score(Writer *writer, const ResultRow *match) {
  fwrite_unlocked(&match->score, sizeof match->score, 1, writer->stream);
}

static void add_ivecs(Writer *writer, const ResultRow *match) {
  gint32 columns = (gint32)writer->spec->k, record = (gint32)match->record;
  if (match->rank == 1)
    fwrite_unlocked(&columns, sizeof columns, 1, writer->stream);
  fwrite_unlocked(&record, sizeof record, 1, writer->stream);
}

const ResultsFormat ivecs_results = {{"ivecs", "Records as int32"}, TRUE, G_MAXINT32, NULL, add_ivecs};
const ResultsFormat npy_results = {{"npy", "Records as int64"}, TRUE, G_MAXUINT64, begin_records, add_record};
const ResultsFormat npy_scores = {{"npy", "Scores as float64"}, TRUE, G_MAXUINT64, begin_scores, add_score};
