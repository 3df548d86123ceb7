/* A measured time with its spread, and how many times as fast one such time is as another. */
#pragma once

#include "compare/change.h"
#include "diagnose/figures.h"

#define TIMING_MAX_SAMPLES 20

/* What the device did meanwhile. These add up to the whole time. */
typedef enum {
  TIMING_TRANSFER,
  TIMING_BOTH, /* a transfer ran beside a kernel */
  TIMING_KERNEL,
  TIMING_HOST, /* neither ran, so the device waited for the host */
  TIMING_PART_COUNT
} TimingPart;

/* Plain data, in seconds. All zeros means that nothing has been measured. */
typedef struct {
  guint count; /* of the passes or runs that were timed */
  double typical;
  double low, high; /* without the fastest tenth and the slowest tenth */
  /* Neighbouring passes share their noise, so many are pooled: each sample is the median of some in a row. */
  guint sample_count;
  double samples[TIMING_MAX_SAMPLES];
  double shares[TIMING_PART_COUNT]; /* from 0 to 1; all 0 where they are unknown */
} Timing;

/* `seconds` are in the order in which they were measured. */
Timing timing_of(const double *seconds, guint count);
/* The same for an array of Span. */
Timing timing_of_spans(const GArray *spans);
/* Takes the shares from the figures of the same work. */
void timing_split(Timing *timing, const Figures *figures);
gboolean timing_is_split(const Timing *timing);
/* "transfer" */
const char *timing_part_name(TimingPart part);
/* "24.8 ms to 26.1 ms", or "timed once". */
char *timing_dup_spread(const Timing *timing);

typedef enum {
  SPEEDUP_UNSURE, /* each side was timed once, so the noise is unknown */
  SPEEDUP_NOISE,
  SPEEDUP_FASTER,
  SPEEDUP_SLOWER,
} SpeedupKind;

/* A ratio of 2 is twice as fast. */
typedef struct {
  SpeedupKind kind;
  double ratio;
  double least, most; /* what noise leaves open */
} Speedup;

/* Both must have been measured. */
Speedup speedup_between(const Timing *before, const Timing *after);
Speedup speedup_of_change(const TimeChange *change);
/* How much faster `before` is than `after`. */
Speedup speedup_reverse(const Speedup *speedup);
/* Whether it is too near 1 to mean anything, however steady the times were. */
gboolean speedup_is_slight(const Speedup *speedup);
/* "1.90 to 2.10" */
char *speedup_dup_range(const Speedup *speedup);
/* The end of a sentence: "is 2.00 times as fast (1.90 to 2.10)", or "takes 1.30 times as long (1.20 to 1.40)". It says
 * so where the difference is within the noise, or may be. */
char *speedup_dup_text(const Speedup *speedup);
/* The style class that colours it: "success", "error" or "dim-label". */
const char *speedup_get_style(const Speedup *speedup);
