/* The three lines that lead the Link page: the fastest way to upload, to read results and to update, each with a button
 * that sets it for the job. They are worked out from the plots, so they agree with them. */
#pragma once

#include "link/rate-view.h"
#include "page/job-panel.h"

/* Emits "applied" (AdviceView *, const char *) with a sentence on what the user has set, and "plot-wanted" when
 * the user has picked a line's plot. */
G_DECLARE_FINAL_TYPE(AdviceView, advice_view, RIFFLE, ADVICE_VIEW, AdwBin)

AdviceView *advice_view_new(RateView *rates, JobPanel *panel);
void advice_view_clear(AdviceView *self);
/* Call once all of the suite's figures are in the plots. */
void advice_view_show(AdviceView *self, BenchSuite suite);
