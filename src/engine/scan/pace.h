/* How many records a batch of probes should take in its next scan. A scan must be long enough to hide its commands'
 * cost, short enough to cancel, and never far ahead of the bounds that earlier scans give it. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 probes;
  guint64 depth; /* the k at which bounds start to tighten, or 0 */
  guint64 capacity;
  guint64 span;         /* the most that time and the candidate buffer allow */
  guint64 seen, flying; /* records whose candidates are in, and on their way */
  guint64 head_start;   /* bounds from a sample count as this many records seen */
} Pace;

Pace pace_start(guint64 probes, guint64 depth, guint64 capacity, gsize record_bytes, gboolean on_gpu);
/* At most `wanted`. 0 means that it is better to wait for a running scan. */
guint64 pace_allow(const Pace *pace, guint64 wanted);
/* The candidates that a gallery in no particular order would give for a scan that starts now. */
double pace_expect(const Pace *pace, guint64 records);

void pace_launched(Pace *pace, guint64 records);
void pace_overflowed(Pace *pace, guint64 records);
void pace_accepted(Pace *pace, guint64 records, guint64 candidates, gint64 nanoseconds);
