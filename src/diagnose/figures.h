/* The figures of a range of time, as docs/diagnosis.md defines them. The command line and every pane of the window get
 * their values, names and units here, so that they agree. */
#pragma once

#include "diagnose/spans.h"
#include "support/units.h"
#include "trace/record.h"

typedef enum {
  FIGURE_TIME, /* the range's own length */
  FIGURE_TRANSFER_TIME,
  FIGURE_KERNEL_TIME,
  FIGURE_IDLE_TIME,
  FIGURE_HOST_TIME, /* only a diagnosis knows why the device waited, so only that of a whole run has a value */
  FIGURE_OVERLAP,
  FIGURE_COMMANDS,
  FIGURE_UPLOADS,
  FIGURE_UPLOADED,
  FIGURE_UPLOAD_TIME,
  FIGURE_UPLOAD_THROUGHPUT,
  FIGURE_DOWNLOADED,
  FIGURE_DOWNLOAD_TIME,
  FIGURE_DOWNLOAD_THROUGHPUT,
  FIGURE_COUNT
} Figure;

/* Seconds, bytes, bytes a second, counts, and shares from 0 to 1. NAN is unknown. */
typedef struct {
  double of[FIGURE_COUNT];
} Figures;

/* "Transfer time" */
const char *figure_name(Figure figure);
/* "68.4 ms", or a dash where it is unknown. */
ShortText figure_text(const Figures *figures, Figure figure);
/* The mean of one part, where the range consists of `parts` alike. Shares and throughputs stay as they are. */
Figures figures_divide(const Figures *figures, guint parts);
/* Makes unknown every figure that rests on the device's clock. */
void figures_forget_device_times(Figures *figures);

/* What a command did, and when. All work within the device is TRAFFIC_SCAN; a map that moves nothing is TRAFFIC_NONE.
 */
typedef struct {
  Span span;
  guint64 bytes;
  Traffic traffic;
} TimedCommand;

/* The time in which at least one of some commands ran. */
typedef struct {
  gint64 nanoseconds;
  gint64 counted_until;
} Coverage;

/* Adds up commands into figures. Its members are private. */
typedef struct {
  const GArray *range;
  Coverage by_traffic[TRAFFIC_COUNT], transfers, transfers_or_kernels, all;
  guint64 counts[TRAFFIC_COUNT];
  double bytes[TRAFFIC_COUNT];
} FigureSum;

/* `range` is a set of spans, which must outlive the sum. */
FigureSum figure_sum_start(const GArray *range);
/* Give the commands that touch the range, in the order of their starts. */
void figure_sum_add(FigureSum *sum, const TimedCommand *command);
Figures figure_sum_finish(const FigureSum *sum);
