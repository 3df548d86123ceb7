#pragma once

#include "trace/store.h"

#include <stdio.h>

/* Writes the trace as Chrome trace JSON, an event at a time. The caller checks the stream for errors. */
void trace_write_chrome(Trace *trace, FILE *stream);
