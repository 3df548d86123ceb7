/* What the two tables of the Results page list: the probes, and one probe's matches. A group of probes or a
 * cluster counts as a probe. Any thread may ask. */
#pragma once

#include "results/match-index.h"
#include "widgets/data-table.h"

typedef enum {
  PROBES_ALL,
  PROBES_MATCHED, /* within the limit */
  PROBES_UNMATCHED,
  PROBES_WRONG, /* their best match is wrong, or they have a known answer and no match */
} ProbeFilter;

typedef struct {
  MatchIndex *index;
  char *search; /* a number of a probe or a record, or a part of an id; it may be empty */
  ProbeFilter filter;
  double limit;    /* INFINITY where no threshold is being tried */
  guint probe_row; /* whose matches are listed */
} ResultQuery;

ResultQuery *result_query_copy(const ResultQuery *query);
void result_query_free(ResultQuery *query);

typedef enum {
  FIELD_PROBE,
  FIELD_RANK,
  FIELD_RECORD,
  FIELD_SCORE,
  FIELD_REVERSE_SCORE,
  FIELD_SHIFT,
  FIELD_MARGIN,
  FIELD_JUDGEMENT,
  FIELD_MATCHES,
  FIELD_PROBE_ID, /* with groups, these two are their labels */
  FIELD_RECORD_ID,
  FIELD_FILLER, /* an empty column that takes the room to spare */
} ResultField;

typedef struct {
  const char *name;
  const DataColumn *columns;
  const ResultField *fields; /* what each column holds */
  guint column_count;
  guint first_order; /* the column that it is sorted by at first */
  gboolean first_descends;
  gboolean lists_probes;
} ResultRows;

gboolean result_field_applies(ResultField field, const MatchIndex *index);
char *result_rows_dup_text(const ResultRows *rows, const ResultQuery *query, guint row, ResultField field);
/* Whether the row's match is within the limit. */
gboolean result_rows_passes(const ResultRows *rows, const ResultQuery *query, guint row);
/* The rows that the query keeps, in order, as an array of guint. Blocks. Once cancelled, it returns only some. */
GArray *result_rows_order(const ResultRows *rows, const ResultQuery *query, ResultField field, gboolean descends,
                          GCancellable *cancellable);
