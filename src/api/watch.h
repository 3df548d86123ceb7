/* A matcher's trace, as the public API shows it. */
#pragma once

#include "riffle.h"
#include "trace/store.h"

/* A watch that records into a trace of the caller's, which a timeline can follow. No matcher has it yet. */
RiffleWatch *watch_new_for_trace(Trace *trace);
