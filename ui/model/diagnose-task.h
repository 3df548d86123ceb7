/* Diagnoses a trace in another thread. */
#pragma once

#include "device/link-rate.h"
#include "diagnose/diagnosis.h"
#include "timeline/timeline.h"

/* A `link` of zeros means the cached rates, and an empty `range` the whole run. */
void diagnose_start(Trace *trace, LinkRate link, Span range, GCancellable *cancellable, GAsyncReadyCallback callback,
                    gpointer data);
/* For the callback. The events of each finding are in the order of their ids, and `maps` gets a reference to what the
 * trace's maps moved, unless it is NULL. Once cancelled, it returns NULL and leaves `maps` alone. */
Diagnosis *diagnose_finish(GAsyncResult *result, TrafficLanes **maps);

/* The two steps of that, for a caller that is in another thread already. They block. */
OperationTable *diagnose_dup_table(Trace *trace, LinkRate link);
Diagnosis *diagnose_table(OperationTable *table, Span range, TrafficLanes **maps);
