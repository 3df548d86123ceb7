/* One colour a kind of event, the same everywhere. */
#pragma once

#include "chart/pen.h"
#include "timeline/event-log.h"

typedef struct {
  const char *name;
  GdkRGBA fill;
  gboolean is_dark; /* so text on it is white */
  GdkRGBA on_dark;  /* a lighter fill for the dark style, or zeros where `fill` serves there too */
} Swatch;

/* The engine's readback and updates have a colour each, whichever commands their mode uses. */
const Swatch *palette_get_event(const Event *event);
const Swatch *palette_get(Activity activity);
const Swatch *palette_get_traffic(Traffic traffic);
/* Every swatch, in the legend's order. */
const Swatch *palette_list(gsize *count);

/* Takes the fill that suits the pen's style. */
void pen_set_swatch(const Pen *pen, const Swatch *swatch, double opacity);
/* Takes the colour of text that lies on that fill. */
void pen_set_ink_over(const Pen *pen, const Swatch *swatch);
