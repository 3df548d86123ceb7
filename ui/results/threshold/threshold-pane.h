/* Tries a threshold on the matches in hand, with charts of their scores and counts of what would pass.
 *
 * Signals: "changed", when the limit has; "chosen" (ThresholdPane *, const char *), when the user wants it for runs. */
#pragma once

#include "results/match-index.h"

#include <gtk/gtk.h>

G_DECLARE_FINAL_TYPE(ThresholdPane, threshold_pane, RIFFLE, THRESHOLD_PANE, GtkBox)

/* Keeps a reference to `index`, which may be NULL. The threshold stays for as long as the metric does. */
void threshold_pane_set_index(ThresholdPane *self, MatchIndex *index);
/* INFINITY where no threshold is being tried. */
double threshold_pane_get_limit(ThresholdPane *self);
