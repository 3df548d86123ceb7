/* The pauses in which no thread of a program is inside OpenCL. */
#pragma once

#include "diagnose/operation.h"

/* A pause this long is start-up or idling rather than part of a loop. */
#define LONG_PAUSE (100000 * NS_PER_MICROSECOND)

typedef struct {
  const Operation *opener, *closer; /* the calls on either side */
  gint64 idle; /* for how much of it the devices stood idle within the run, less what rules have taken */
} Gap;

/* An array of Gap, in order: the pauses of MEASURED_PAUSE or more, with `idle` still 0. Riffle's own runs have none,
 * because they name their work. */
GArray *gaps_new(const OperationTable *table);

static inline Gap *gaps_get(const GArray *gaps, guint index) {
  return &g_array_index(gaps, Gap, index);
}

static inline Span gap_span(const Gap *gap) {
  return (Span){gap->opener->call_end, gap->closer->call_begin};
}

/* For how much of the gap the program is known to have worked on a core. The recorder's hashing does not count. */
gint64 gap_time_on_core(const OperationTable *table, const Gap *gap);
/* The part of `idle` in which it did so, if its work was spread evenly over the gap. */
gint64 gap_idle_time_on_core(const OperationTable *table, const Gap *gap);

/* For a hash table whose keys are gaps, in which those between the same two calls are equal. */
guint gap_hash_place(gconstpointer gap);
gboolean gap_equal_places(gconstpointer first, gconstpointer second);
