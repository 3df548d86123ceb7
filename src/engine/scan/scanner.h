/* Runs scans on a device, a few at a time, and brings back their candidates. */
#pragma once

#include "engine/bulk/launch.h"
#include "engine/select/collector.h"
#include "transfer/readback.h"
#include "transfer/stream.h"

typedef struct Scanner Scanner;

Scanner *scanner_new(Device *device, const ReadbackMode *mode, guint64 unit, gboolean may_pin, GError **error);
void scanner_free(Scanner *scanner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scanner, scanner_free)

Device *scanner_get_device(const Scanner *scanner);
guint64 scanner_get_unit(const Scanner *scanner);
/* The most candidates that a scan can return, and the most probes that it can take, which is fewer. */
guint32 scanner_get_capacity(const Scanner *scanner);
guint32 scanner_get_most_probes(const Scanner *scanner, const Scoring *scoring);
/* The most records that a scan can take, which only a subset's bits limit. */
guint64 scanner_get_most_records(const Scanner *scanner, const Scoring *scoring);
/* The memory of bulk scans. It holds none until it is prepared. */
BulkSpace *scanner_get_bulk_space(Scanner *scanner);
/* Forgets scans that were never collected. The device must be idle. */
gboolean scanner_reset(Scanner *scanner, GError **error);

typedef struct {
  const ScanProgram *program;
  const char *label;
  const Chunk *chunk;
  const Probes *probes;
  Collector *collector;
  PairRange span;
  const guint8 *wanted; /* NULL, or a flag for each of the span's probes; those without it pass nothing */
  const BulkScan *bulk; /* NULL for a scan with the direct program */
  guint32 expected;     /* candidates, or 0 for about as many as the latest scan had */
} ScanRequest;

/* Needs fewer than SCAN_SLOTS running. */
gboolean scanner_launch(Scanner *scanner, const ScanRequest *request, GError **error);

typedef struct {
  gboolean overflowed; /* the candidates did not fit, and none is given */
  gboolean met_unscored;
  const Candidate *candidates; /* until the scan is dismissed */
  guint32 count;
  gboolean has_unproven; /* some candidates are KEY_UNPROVEN */
  guint32 survivors;     /* of the filter, in a bulk scan that has one */
  gint64 nanoseconds;    /* on the device, or by the host's clock where the driver does not say */
} ScanResult;

/* Waits for the oldest scan. */
gboolean scanner_collect(Scanner *scanner, ScanResult *result, GError **error);
gboolean scanner_dismiss(Scanner *scanner, GError **error);
