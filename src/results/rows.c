#include "results/rows.h"

#include "support/error.h"
#include "support/parallel.h"
#include "support/units.h"

#define MAX_PIECES 64
#define PIECE_ROWS 4096
#define MIN_PIECE_BYTES (16 * KIB)
/* Ids can be long. A piece stops once it passes this size, and its other rows are printed when its turn comes. */
#define MAX_PIECE_BYTES (480 * KIB)

typedef struct {
  char *text;
  gsize length, room;
  guint64 next, end; /* the matches that are still to be printed */
  gboolean is_ready; /* to be written */
} Piece;

struct RowPrinter {
  Piece pieces[MAX_PIECES];
  /* These describe the batch in hand. */
  const Writer *writer;
  const RiffleBatch *batch;
  guint64 earlier_matches;
  GMutex lock; /* guards `turn` and each piece's `is_ready` */
  gsize turn;  /* the piece that is being written, or will be next */
};

RowPrinter *row_printer_new(void) {
  RowPrinter *printer = g_new0(RowPrinter, 1);
  g_mutex_init(&printer->lock);
  return printer;
}

void row_printer_free(RowPrinter *printer) {
  for (gsize i = 0; i < MAX_PIECES; i++)
    g_free(printer->pieces[i].text);
  g_mutex_clear(&printer->lock);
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

static gboolean make_room(Piece *piece, gsize bytes, GError **error) {
  if (bytes <= piece->room)
    return TRUE;
  gsize room = MAX(bytes, CLAMP(2 * piece->room, MIN_PIECE_BYTES, MAX_PIECE_BYTES + MIN_PIECE_BYTES));
  char *text = g_try_realloc(piece->text, room);
  if (!text)
    return fail(error, RIFFLE_ERROR_MEMORY, "there is no host memory to print the matches; lower --host-memory");
  piece->text = text;
  piece->room = room;
  return TRUE;
}

/* Where one side has no groups, each of its rows is one, and goes by its id or else by its number. */
static gboolean fetch_label(const RiffleGallery *rows, const RiffleGroups *groups, guint64 number, GString *label,
                            GError **error) {
  if (groups)
    groups_read_label(groups, number, label);
  else if (gallery_has_ids(rows))
    return gallery_fetch_id(rows, number, label, error);
  else
    g_string_printf(label, "%" G_GUINT64_FORMAT, number);
  return TRUE;
}

/* Replaces the piece's text with that of its next rows. */
static gboolean print_rows(const RowPrinter *printer, Piece *piece, GError **error) {
  const RiffleBatch *batch = printer->batch;
  const ResultsSpec *spec = printer->writer->spec;
  gboolean labels_probes = spec->kind == RESULTS_GROUPS || gallery_has_ids(spec->probes);
  gboolean labels_records =
      spec->kind == RESULTS_GROUPS || (spec->kind == RESULTS_PAIRS && gallery_has_ids(spec->gallery));
  g_autoptr(GString) probe_id = labels_probes ? g_string_new(NULL) : NULL;
  g_autoptr(GString) record_id = labels_records ? g_string_new(NULL) : NULL;
  ResultRow row = {.probe = G_MAXUINT64, .probe_id = probe_id, .record_id = record_id};
  guint64 first_of_file = printer->writer->written == 0 ? batch->offsets[0] : G_MAXUINT64;
  /* These are copies, since pieces share lines of the cache and other threads read theirs. */
  guint64 match = piece->next;
  gsize length = 0;
  for (gsize probe = find_probe(batch, match); match < piece->end && length < MAX_PIECE_BYTES; match++) {
    while (batch->offsets[probe + 1] <= match)
      probe++;
    gboolean is_new_probe = row.probe != batch->first_probe + probe;
    row.probe = batch->first_probe + probe;
    row.rank = match - batch->offsets[probe] + (probe == 0 ? printer->earlier_matches : 0) + 1;
    row.record = batch->records[match];
    row.score = batch->scores[match];
    row.shift = batch->shifts ? batch->shifts[match] : 0;
    row.reverse_score = batch->reverse_scores ? batch->reverse_scores[match] : 0;
    row.is_first = match == first_of_file;
    if (probe_id && is_new_probe && !fetch_label(spec->probes, spec->probe_groups, row.probe, probe_id, error))
      return FALSE;
    if (record_id && !fetch_label(spec->gallery, spec->record_groups, (guint64)row.record, record_id, error))
      return FALSE;
    gsize id_bytes = (probe_id ? probe_id->len : 0) + (record_id ? record_id->len : 0);
    if (!make_room(piece, length + ROW_BYTES + id_bytes * ROW_BYTES_AN_ID_BYTE, error))
      return FALSE;
    length = (gsize)(printer->writer->format->print_row(piece->text + length, &row, spec) - piece->text);
  }
  piece->next = match;
  piece->length = length;
  return TRUE;
}

static gboolean write_piece(const RowPrinter *printer, Piece *piece, GError **error) {
  while (output_write(printer->writer->output, piece->text, piece->length, error)) {
    if (piece->next == piece->end)
      return TRUE;
    if (!print_rows(printer, piece, error))
      return FALSE;
  }
  return FALSE;
}

/* Says whether it is this piece's turn. If not, the thread that writes the piece before it will write this one too. */
static gboolean mark_ready(RowPrinter *printer, gsize index) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&printer->lock);
  printer->pieces[index].is_ready = TRUE;
  return printer->turn == index;
}

/* Says whether the next piece is ready. If not, the thread that prints it will write it. */
static gboolean pass_turn(RowPrinter *printer) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&printer->lock);
  printer->turn++;
  return printer->turn < MAX_PIECES && printer->pieces[printer->turn].is_ready;
}

/* No thread ever waits for its turn, since waking it would leave the file idle. */
static gboolean print_piece(guint64 index, guint64 count, gpointer data, GError **error) {
  RowPrinter *printer = data;
  if (!print_rows(printer, &printer->pieces[index], error))
    return FALSE;
  for (gboolean has_turn = mark_ready(printer, index); has_turn; has_turn = pass_turn(printer)) {
    if (!write_piece(printer, &printer->pieces[index++], error))
      return FALSE;
  }
  return TRUE;
}

gboolean row_printer_print(RowPrinter *printer, Writer *writer, const RiffleBatch *batch, guint64 earlier_matches,
                           GError **error) {
  printer->writer = writer;
  printer->batch = batch;
  printer->earlier_matches = earlier_matches;
  guint64 next = batch->offsets[0], end = batch->offsets[batch->probe_count];
  while (next < end) {
    guint64 count = MIN(divide_up(end - next, PIECE_ROWS), MAX_PIECES);
    printer->turn = 0;
    for (Piece *piece = printer->pieces; piece < printer->pieces + MAX_PIECES; piece++) {
      piece->next = next;
      piece->end = next = MIN(next + PIECE_ROWS, end);
      piece->is_ready = FALSE;
    }
    if (!parallel_for(count, 1, print_piece, printer, error))
      return FALSE;
  }
  writer->written += end - batch->offsets[0];
  return TRUE;
}
