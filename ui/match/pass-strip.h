/* A tuning's pass times as a strip of bars on one scale, with a mark where each edit took effect.
 *
 * Signals: "picked" (PassStrip *), when the user picks a pass, or lets go of one. */
#pragma once

#include "match/tuning.h"

#include <gtk/gtk.h>

G_DECLARE_FINAL_TYPE(PassStrip, pass_strip, RIFFLE, PASS_STRIP, GtkDrawingArea)

/* The tuning, which may be NULL, must last until the next call. Call it again whenever a stretch has changed. */
void pass_strip_show(PassStrip *self, const Tuning *tuning);
/* Empty where none is picked. */
Span pass_strip_get_pass(PassStrip *self);
/* That of the picked pass, or NULL. */
const Stretch *pass_strip_get_stretch(PassStrip *self);
void pass_strip_let_go(PassStrip *self);
