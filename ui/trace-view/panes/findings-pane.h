/* A diagnosis's findings, costliest first, under the outcome of a fix that was tried. Its buttons activate
 * "trace.show-finding" and "trace.try-fix" with a finding's index. */
#pragma once

#include "trace-view/findings-text.h"

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(FindingsPane, findings_pane, RIFFLE, FINDINGS_PANE, AdwBin)

/* The diagnosis must last until the next call. Where it is NULL, `excuse` says why. */
void findings_pane_show(FindingsPane *self, const Diagnosis *diagnosis, const char *excuse, FixOffer offer);
/* NULL hides it. */
void findings_pane_show_trial(FindingsPane *self, const FixTrial *trial);
