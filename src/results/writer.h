/* One file of results, and the hooks that give it its format. */
#pragma once

#include "io/output.h"
#include "results/results.h"

/* A match, for a format of text. */
typedef struct {
  guint64 probe, rank; /* the rank counts from 1 */
  gint64 record;
  double score;
  gboolean is_first;                   /* of the file */
  const GString *probe_id, *record_id; /* NULL where that side has no ids */
} ResultRow;

/* Neighbouring cells of one row of a grid. A record of -1, with a score of NaN, pads the row. */
typedef struct {
  gboolean start_row;
  const gint64 *records;
  const double *scores;
  gsize count;
} ResultCells;

typedef struct Writer Writer;

typedef struct {
  Choice choice; /* the extension */
  guint64 most_records;
  void (*begin)(Writer *writer); /* may be NULL, as `end` may */
  /* A format has one of these two. Text has a line for each match, which any thread may print to any stream. A grid has
   * k matches for every probe, and no ids. */
  void (*print_row)(FILE *stream, const ResultRow *match, ScoreType type);
  void (*add_cells)(Writer *writer, const ResultCells *cells);
  void (*end)(Writer *writer);
} ResultsFormat;

struct Writer {
  const ResultsFormat *format;
  const ResultsSpec *spec;
  Output *output;
  FILE *stream;
  guint64 written; /* matches, with a grid's padding */
};

extern const ResultsFormat tsv_results, csv_results, json_results, ivecs_results, npy_results, npy_scores;
