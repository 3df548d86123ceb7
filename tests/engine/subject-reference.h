/* The plain answer to a query with groups, a subset, the ratio and mutual tests, clusters or rotations. It scores every
 * pair, and shares no code with the engine. */
#pragma once

#include "engine/reference.h"

/* Rows of bits, with the first bit highest, or of uint8. */
typedef struct {
  const ReferenceTable *codes, *masks; /* `masks` may be NULL */
  const gint64 *labels;                /* NULL: no groups */
} Side;

typedef struct {
  Side records, probes;  /* with no codes for probes, the search is under --self */
  const guint8 *allowed; /* a flag for each record, or NULL */
  const char *metric, *group_score;
  guint64 k;        /* 0: not given */
  double threshold; /* negative: not given */
  double ratio;     /* 0: not given */
  gboolean mutual, clusters;
  guint shifts, shift_bits, row_bits;
} Subject;

typedef struct {
  guint64 list;
  gint64 record, shift;
  double score, reverse_score;
} Finding;

/* An array of Finding, in the order of the results. */
GArray *subject_dup_findings(const Subject *subject);
