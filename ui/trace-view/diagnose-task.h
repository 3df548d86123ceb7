/* Diagnoses a trace in another thread. */
#pragma once

#include "device/link-rate.h"
#include "diagnose/diagnosis.h"

/* `facts` may be NULL. A `link` of zeros means the cached rates. The callback's GTask gives the Diagnosis, or NULL
 * once cancelled. The events of each finding are in the order of their ids. */
void diagnose_start(Trace *trace, const TraceFacts *facts, LinkRate link, GCancellable *cancellable,
                    GAsyncReadyCallback callback, gpointer data);
