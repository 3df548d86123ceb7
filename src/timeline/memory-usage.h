/* How much memory a trace's buffers held at each moment. Buffers that were made before it began are unknown. */
#pragma once

#include "trace/held-memory.h"

typedef struct MemoryUsage MemoryUsage;

MemoryUsage *memory_usage_new(void);
void memory_usage_free(MemoryUsage *memory_usage);

/* Takes note of a call that makes or releases a buffer, and passes over any other. */
void memory_usage_note(MemoryUsage *memory_usage, const TraceRecord *record);
void memory_usage_drop_before(MemoryUsage *memory_usage, gint64 time);

/* FALSE too where the trace uses a buffer that was made before it began. */
gboolean memory_usage_is_used(const MemoryUsage *memory_usage, Pool pool);
/* The most bytes held at any moment of a range. */
guint64 memory_usage_peak_between(const MemoryUsage *memory_usage, Pool pool, gint64 from, gint64 to);
