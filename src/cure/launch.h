/* Runs an unmodified OpenCL program under the cures. */
#pragma once

#include "capture/layered-run.h"
#include "cure/cures.h"

typedef struct {
  /* The program, its folder and its hooks. Its members about JSON count only where the run is recorded. */
  CaptureSpec run;
  guint cures; /* a bit for each CureId */
} CureSpec;

#define ALL_CURES ((1U << CURE_COUNT) - 1)

/* The tallies of a run's processes, added up. */
typedef struct {
  guint processes; /* that loaded the layer */
  struct {
    guint64 count, bytes;
    guint64 asides[ASIDE_COUNT];
  } cures[CURE_COUNT];
} CureTotals;

typedef struct {
  int exit_code; /* 128 + n for signal n */
  double seconds;
  CureTotals totals;
  CaptureReport recording; /* zeros without a trace */
} CureReport;

/* Blocks until the program has ended, and treats failures and cancelling as `capture_run` does. With a trace, which may
 * be NULL, it records the calls that reach the driver, which are those of the cured program. */
gboolean cure_run(const CureSpec *spec, Trace *trace, CureReport *report, GCancellable *cancellable, GError **error);

/* What a cure did, or why it did nothing, as in "staged 400 transfers, 6.2 GiB". */
char *cure_totals_dup_line(const CureTotals *totals, CureId cure);

/* The steps of `cure_run`, for a check. */
extern const LayerFile cure_layer_file;
gboolean cure_add_layer(LayeredRun *run, guint cures, GError **error);
/* Starts the program, and blocks until it has ended. */
gboolean cure_run_to_end(LayeredRun *run, GCancellable *cancellable, GError **error);
CureTotals cure_read_totals(const LayeredRun *run);

/* Refuses settings for which the layer would turn every cure off, since a check would then pass without trying any. */
gboolean cure_check_settings(const CureSpec *spec, GError **error);
