/* How far a run has come, the figures of its latest pass, and how the gallery was placed. */
#pragma once

#include "diagnose/figures.h"
#include "match/run.h"

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(Totals, totals, RIFFLE, TOTALS, GtkBox)

void totals_show(Totals *self, Run *run);
/* Of the latest pass, once the timeline has read that far. NULL clears it. */
void totals_show_overlap(Totals *self, const Figures *pass);
