/* One colour a kind of event, the same everywhere. */
#pragma once

#include "trace/record.h"

#include <gdk/gdk.h>

typedef struct {
  const char *name;
  GdkRGBA fill;
  gboolean is_dark; /* so text on it is white */
} Swatch;

const Swatch *palette_get(Activity activity);
/* Every swatch, in the legend's order. */
const Swatch *palette_list(gsize *count);
