/* How much longer one run took than another, and how far noise may have moved that figure. */
#pragma once

#include <glib.h>

typedef enum {
  SPREAD_UNKNOWN,
  SPREAD_OF_PASSES,
  SPREAD_OF_TURNS,
  SPREAD_COUNT
} SpreadSource;

/* A share of 0.1 is 10% slower, and one of -0.5 is half the time. */
typedef struct {
  double before_seconds, after_seconds;
  double share;
  double least, most; /* its 95% confidence interval; without a spread, `share` itself */
  SpreadSource spread;
} TimeChange;

/* Of the typical pass. Each array holds at least one double, in seconds. */
TimeChange time_change_of_passes(const GArray *before, const GArray *after);
/* Of the turns' total. Each array holds at least two. */
TimeChange time_change_of_turns(const GArray *before, const GArray *after);
