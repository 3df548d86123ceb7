/* A probe beside a record: their bits and those that differ, or a plot of the two vectors. */
#pragma once

#include "job/pair-reader.h"

#include <gtk/gtk.h>

G_DECLARE_FINAL_TYPE(PairView, pair_view, RIFFLE, PAIR_VIEW, GtkBox)

/* `button` stands beside the caption. */
PairView *pair_view_new(GtkWidget *button);
/* Reads the two now. Where that fails, the caption says why. */
void pair_view_show(PairView *self, const PairReader *reader, guint64 probe, guint64 record);
void pair_view_clear(PairView *self);
