/* One file of results, and the hooks that give it its format. */
#pragma once

#include "io/output.h"
#include "results/results.h"

typedef struct {
  guint64 probe, rank;                 /* the rank counts from 1 */
  gint64 record;                       /* -1 pads a grid's row */
  double score;                        /* as NaN does */
  const GString *probe_id, *record_id; /* NULL where that side has no ids */
} ResultRow;

typedef struct Writer Writer;

typedef struct {
  Choice choice;    /* the extension */
  gboolean is_grid; /* has k matches for every probe, and no ids */
  guint64 most_records;
  void (*begin)(Writer *writer); /* may be NULL, as `end` may */
  void (*add)(Writer *writer, const ResultRow *match);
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
