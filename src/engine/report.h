/* What a run really did. Plain data, whose strings are static or interned. */
#pragma once

#include "gallery/shape.h"

typedef struct {
  const char *devices; /* their names, one a line */
  guint device_count;
  /* Where devices differ, each of these is several names joined by " + ". */
  const char *device;
  const char *transfer, *readback, *kernel, *metric;
  const char *rest_transfer; /* how `resident` streams what does not fit, or NULL */
  const char *update;        /* NULL where nothing was updated */
  const char *reason;        /* why `auto` picked the transfer mode, or NULL */
  gboolean shares_host_memory;
  gboolean reused; /* the gallery was in place already */
  Shape shape;
  guint64 records, resident_records;
  guint64 chunks, chunk_bytes;
  guint buffers;
  guint64 device_bytes_peak, host_bytes_peak;
  double setup_seconds;
} RifflePlacementStats;

typedef struct {
  gint64 begin, end; /* `clock_now`, from the call to results in hand */
  guint64 probes, matches;
  guint64 uploaded_bytes; /* of the gallery, by commands that move it */
  guint64 scanned_bytes;
  guint64 scans, repeated_scans, candidates;
  guint64 seed_records;  /* sampled to tighten the bounds on a gallery in a bad order */
  gboolean met_unscored; /* some record's score was not finite */
} RifflePassStats;

void report_add_device(RifflePlacementStats *report, const char *name);
/* Joins `name`, unless it is NULL or among them already. */
void report_add_name(const char **names, const char *name);
/* Adds the work that one device or process did. */
void report_add_pass(RifflePassStats *total, const RifflePassStats *share);
