/* Diagnoses a trace in another thread. */
#pragma once

#include "device/link-rate.h"
#include "diagnose/diagnosis.h"

/* `facts` may be NULL. A `link` of zeros means the cached rates. The callback's GTask gives the Diagnosis, or NULL
 * once cancelled. */
void diagnose_start(Trace *trace, const TraceFacts *facts, LinkRate link, gpointer source, GCancellable *cancellable,
                    GAsyncReadyCallback callback);
