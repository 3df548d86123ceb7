/* How many records a batch of probes should take in its next scan. A scan must be long enough to hide its commands'
 * cost, short enough to cancel, and never far ahead of the bounds that earlier scans give it. */
#pragma once

#include "engine/scan/program.h"

typedef struct {
  guint64 probes;
  guint64 depth; /* the k at which bounds start to tighten, or 0 */
  guint64 capacity;
  guint64 span;         /* the most that time and the candidate buffer allow */
  guint64 seen, flying; /* records whose candidates are in, and on their way */
  guint64 head_start;   /* bounds from a sample count as this many records seen */
  gboolean has_overflowed;
  guint64 selecting_span; /* the most that time allows where the device selects, and room sets no limit */
  gboolean is_misled;     /* bounds have let far more through than in a gallery in no particular order */
} Pace;

Pace pace_start(guint64 probes, guint64 depth, guint64 capacity, const ScanProgram *program, const DeviceInfo *device);
/* For so many of a batch's probes, which have failed on some records and must start over on them. */
Pace pace_start_again(const Pace *batch, guint64 probes);
/* A batch that has not begun can start from the spans that another of its size has come to. */
void pace_follow(Pace *pace, const Pace *earlier);
/* At most `wanted`. 0 means that it is better to wait for a running scan. */
guint64 pace_allow(const Pace *pace, guint64 wanted);
/* The candidates that a gallery in no particular order would give for a scan that starts now. */
double pace_expect(const Pace *pace, guint64 records);

/* The same as a share of its pairs. */
double pace_passing_share(const Pace *pace);
/* Whether the bounds let so few of these records through that the host may as well merge them all. */
gboolean pace_merges_cheaply(const Pace *pace, guint64 records);

void pace_launched(Pace *pace, guint64 records);
void pace_overflowed(Pace *pace, guint64 records);
void pace_accepted(Pace *pace, guint64 records, guint64 candidates, gint64 nanoseconds);
/* For a scan in which the device selected. Such a scan is not counted as launched. */
void pace_selected(Pace *pace, guint64 records, gint64 nanoseconds);
