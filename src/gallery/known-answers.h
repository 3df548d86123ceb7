/* The records that each probe is known to match: an array with a row for each probe, or a table of pairs. */
#pragma once

#include <gio/gio.h>

typedef struct {
  guint64 probe, record;
} ProbeRecord;

/* The search that the answers are for. */
typedef struct {
  guint64 probes, records;
  guint64 k;                 /* of a ranked list, only the first k count; 0 takes all */
  gboolean is_limited;       /* the gallery was cut short, so a record past its end is left out instead of refused */
  gboolean is_self;          /* a record is no answer for itself */
  gboolean lists_pairs_once; /* nor is an earlier record */
} AnswerScope;

/* Returns an array of ProbeRecord, sorted by `probe_record_compare` and with no repeats. */
GArray *known_answers_read(const char *path, const AnswerScope *scope, GCancellable *cancellable, GError **error);
/* By probe, and then by record. */
int probe_record_compare(const void *one, const void *other);
