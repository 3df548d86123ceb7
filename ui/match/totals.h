/* How far a run has come, the figures of its latest pass, and how the gallery was placed. */
#pragma once

#include "match/run.h"

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(Totals, totals, RIFFLE, TOTALS, GtkBox)

void totals_show(Totals *self, Run *run);
/* Of the latest pass, once the timeline has read that far. NAN is none. */
void totals_show_overlap(Totals *self, double overlap);
