#pragma once

#include "trace/store.h"

/* A new trace of the records from number `first` up to `end`, with the same times, ids and side tables. The trace may
 * be growing meanwhile. Blocks. */
Trace *trace_dup_part(Trace *trace, guint64 first, guint64 end);
