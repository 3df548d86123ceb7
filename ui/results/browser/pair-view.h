/* What one match means: a picture of its pair with their counts, or for groups a sentence. */
#pragma once

#include "results/match-list.h"

#include <gtk/gtk.h>

G_DECLARE_FINAL_TYPE(PairView, pair_view, RIFFLE, PAIR_VIEW, GtkBox)

/* `button` stands beside the caption. */
PairView *pair_view_new(GtkWidget *button, gboolean has_picture);
/* `list` is that of a MatchIndex. Reads the pair now. Where that fails, the caption says why. */
void pair_view_show(PairView *self, const MatchList *list, guint match);
void pair_view_clear(PairView *self);
