#include "results/rows.h"

#include "support/parallel.h"
#include "support/units.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_PIECES 32
#define MIN_PIECE_ROWS 2048
/* Ids can be long. A piece stops once its ids pass this size, and its other rows are printed straight to the file. */
#define MAX_PIECE_ID_BYTES MIB

typedef struct {
  FILE *stream; /* in memory; NULL until it is first needed */
  char *text;
  size_t length;
  guint64 next, end; /* the matches that are still to be printed */
} Piece;

struct RowPrinter {
  Piece pieces[MAX_PIECES];
  /* These describe the batch in hand. */
  const Writer *writer;
  const RiffleBatch *batch;
  guint64 earlier_matches;
};

RowPrinter *row_printer_new(void) {
  return g_new0(RowPrinter, 1);
}

void row_printer_free(RowPrinter *printer) {
  for (gsize i = 0; i < MAX_PIECES; i++) {
    if (printer->pieces[i].stream)
      fclose(printer->pieces[i].stream);
    free(printer->pieces[i].text);
  }
  g_free(printer);
}

static gsize find_probe(const RiffleBatch *batch, guint64 match) {
  gsize low = 0, high = batch->probe_count;
  while (high - low > 1) {
    gsize middle = low + (high - low) / 2;
    if (batch->offsets[middle] <= match)
      low = middle;
    else
      high = middle;
  }
  return low;
}

static gboolean print_rows(const RowPrinter *printer, Piece *piece, FILE *stream, guint64 id_bytes, GError **error) {
  const RiffleBatch *batch = printer->batch;
  const ResultsSpec *spec = printer->writer->spec;
  g_autoptr(GString) probe_id = gallery_has_ids(spec->probes) ? g_string_new(NULL) : NULL;
  g_autoptr(GString) record_id = gallery_has_ids(spec->gallery) ? g_string_new(NULL) : NULL;
  ResultRow row = {.probe = G_MAXUINT64, .probe_id = probe_id, .record_id = record_id};
  gsize probe = find_probe(batch, piece->next);
  guint64 match = piece->next;
  for (guint64 printed_bytes = 0; match < piece->end && printed_bytes < id_bytes; match++) {
    while (batch->offsets[probe + 1] <= match)
      probe++;
    gboolean is_new_probe = row.probe != batch->first_probe + probe;
    row.probe = batch->first_probe + probe;
    row.rank = match - batch->offsets[probe] + (probe == 0 ? printer->earlier_matches : 0) + 1;
    row.record = batch->records[match];
    row.score = batch->scores[match];
    row.is_first = printer->writer->written == 0 && match == batch->offsets[0];
    if (probe_id && is_new_probe && !gallery_fetch_id(spec->probes, row.probe, probe_id, error))
      return FALSE;
    if (record_id && !gallery_fetch_id(spec->gallery, (guint64)row.record, record_id, error))
      return FALSE;
    printer->writer->format->print_row(stream, &row, spec->score_type);
    printed_bytes += (probe_id ? probe_id->len : 0) + (record_id ? record_id->len : 0);
  }
  piece->next = match;
  return TRUE;
}

/* A piece that finds no memory keeps its rows, which are then printed straight to the file. */
static gboolean print_piece(guint64 index, guint64 count, gpointer data, GError **error) {
  RowPrinter *printer = data;
  Piece *piece = &printer->pieces[index];
  guint64 first = piece->next;
  if (!piece->stream)
    piece->stream = open_memstream(&piece->text, &piece->length);
  if (!piece->stream)
    return TRUE;
  rewind(piece->stream);
  if (!print_rows(printer, piece, piece->stream, MAX_PIECE_ID_BYTES, error))
    return FALSE;
  if (fflush(piece->stream) != 0 || ferror(piece->stream)) {
    piece->next = first;
    piece->length = 0;
  }
  return TRUE;
}

gboolean row_printer_print(RowPrinter *printer, Writer *writer, const RiffleBatch *batch, guint64 earlier_matches,
                           GError **error) {
  printer->writer = writer;
  printer->batch = batch;
  printer->earlier_matches = earlier_matches;
  guint64 first = batch->offsets[0], rows = batch->offsets[batch->probe_count] - first;
  guint64 count = CLAMP(rows / MIN_PIECE_ROWS, 1, MIN(parallel_threads(), MAX_PIECES));
  for (guint64 i = 0; i < count; i++) {
    printer->pieces[i].next = first + rows * i / count;
    printer->pieces[i].end = first + rows * (i + 1) / count;
    printer->pieces[i].length = 0;
  }
  if (count > 1 && !parallel_for(count, 1, print_piece, printer, error))
    return FALSE;
  for (Piece *piece = printer->pieces; piece < printer->pieces + count; piece++) {
    if (piece->length > 0)
      fwrite_unlocked(piece->text, 1, piece->length, writer->stream);
    if (!print_rows(printer, piece, writer->stream, G_MAXUINT64, error) || !output_check(writer->output, error))
      return FALSE;
  }
  writer->written += rows;
  return TRUE;
}
