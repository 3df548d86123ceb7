/* A comparison's trials as bars, the fastest first. Emits "activated" with the index of the trial that the user chose.
 */
#pragma once

#include "compare/comparison.h"

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(Ranking, ranking, RIFFLE, RANKING, AdwBin)

/* Adds the trials that have ended since the last call. Keeps a reference; another comparison starts it anew. */
void ranking_show(Ranking *self, Comparison *comparison, guint done);
/* The index of the trial in this place, from 0, or -1 where fewer have worked. */
int ranking_get_trial(Ranking *self, guint place);
