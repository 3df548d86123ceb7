/* One file of results, and the hooks that give it its format. */
#pragma once

#include "io/output.h"
#include "results/results.h"

/* A match, for a format of text. */
typedef struct {
  guint64 probe, rank; /* the rank counts from 1 */
  gint64 record;
  double score, reverse_score;
  gint32 shift;
  gboolean is_first;                   /* of the file */
  const GString *probe_id, *record_id; /* or the groups' labels; NULL where the line has none */
} ResultRow;

/* A row takes at most this many bytes, and ROW_BYTES_AN_ID_BYTE more for each byte of its ids. */
#define ROW_BYTES 256
#define ROW_BYTES_AN_ID_BYTE 6

/* The next cells of a grid, which may run on over many rows. A record of -1, with a score of NaN, pads a row. */
typedef struct {
  const gint64 *records;
  const double *scores;
  gsize count;
} ResultCells;

typedef struct Writer Writer;

typedef struct {
  Choice choice; /* the extension */
  guint64 most_records;
  void (*begin)(Writer *writer); /* may be NULL, as `end` may */
  /* A format has one of these two. Text has a line for each match, which any thread may print into memory; the function
   * returns the line's end. A grid has k matches for every probe, and no ids. */
  char *(*print_row)(char *text, const ResultRow *match, const ResultsSpec *spec);
  gboolean (*add_cells)(Writer *writer, const ResultCells *cells, GError **error);
  void (*end)(Writer *writer);
} ResultsFormat;

struct Writer {
  const ResultsFormat *format;
  const ResultsSpec *spec;
  Output *output;
  FILE *stream;
  guint64 written; /* matches, with a grid's padding */
};

extern const ResultsFormat tsv_results, csv_results, json_results, ivecs_results, ibin_results, npy_results, npy_scores;
