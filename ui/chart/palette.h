/* One colour a kind of event, the same everywhere. */
#pragma once

#include "timeline/event-log.h"

#include <gdk/gdk.h>

typedef struct {
  const char *name;
  GdkRGBA fill;
  gboolean is_dark; /* so text on it is white */
} Swatch;

/* The engine's readback and updates have a colour each, whichever commands their mode uses. */
const Swatch *palette_get_event(const Event *event);
const Swatch *palette_get(Activity activity);
const Swatch *palette_get_traffic(Traffic traffic);
/* Every swatch, in the legend's order. */
const Swatch *palette_list(gsize *count);
