/* One pass of a run of probes over a placement: keeps the link and the device busy, and feeds the collector. */
#pragma once

#include "engine/report.h"
#include "engine/scan/scanner.h"
#include "transfer/placement.h"

typedef struct Work Work;

struct Work {
  Scanner *scanner;
  const ScanProgram *program;
  const char *label;
  const Probes *probes;
  Placement *placement;
  Collector *collector;
  /* NULL, or called once, with no scan running, if the gallery's order lets far too many candidates through. */
  gboolean (*on_flood)(const Work *work, GError **error);
  guint64 head_start; /* the collector's bounds are as tight as if it had seen this many records */
  Progress *progress; /* advances by pairs */
  GCancellable *cancellable;
  RifflePassStats *report; /* is added to */
};

/* How many candidates of each probe the device is to select in a scan, or 0 where it cannot select for this search. */
guint worker_selected_count(const ScanProgram *program, const Collector *collector);
/* After a failure, the placement and the scanner must be reset. */
gboolean worker_run(const Work *work, GError **error);
