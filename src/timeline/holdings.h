/* How much memory a trace's buffers held at each moment. Buffers that were made before it began are unknown. */
#pragma once

#include "trace/reader.h"

typedef enum {
  POOL_DEVICE,
  POOL_PINNED,
  POOL_COUNT
} Pool;

typedef struct Holdings Holdings;

Holdings *holdings_new(void);
void holdings_free(Holdings *holdings);

/* Takes note of a call that makes or releases a buffer, and passes over any other. */
void holdings_note(Holdings *holdings, const TraceEvent *call);
void holdings_drop_before(Holdings *holdings, gint64 time);

/* FALSE too where the trace uses a buffer that was made before it began. */
gboolean holdings_is_used(const Holdings *holdings, Pool pool);
/* The most bytes held at any moment of a range. */
guint64 holdings_peak_between(const Holdings *holdings, Pool pool, gint64 from, gint64 to);
