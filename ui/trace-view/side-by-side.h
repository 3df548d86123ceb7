/* Any two recordings of a shelf, one above the other on one time axis, with their differences. */
#pragma once

#include "model/recording.h"
#include "model/runs/store.h"

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(SideBySide, side_by_side, RIFFLE, SIDE_BY_SIDE, AdwBin)

/* Until two are chosen, it shows the newest two. */
SideBySide *side_by_side_new(GListStore *shelf);
/* A new window's shelf is empty, so this adds a button that loads the last two kept runs. */
void side_by_side_offer_runs(SideBySide *self, RunStore *store);
/* Puts a widget above the differences. */
void side_by_side_add_note(SideBySide *self, GtkWidget *note);
/* Shelves them where they are not. */
void side_by_side_choose(SideBySide *self, Recording *first, Recording *second);
