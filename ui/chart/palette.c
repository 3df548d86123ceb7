#include "chart/palette.h"

enum {
  STAGE,
  WRITE,
  KERNEL,
  READ,
  MAP,
  UPDATE,
  MERGE,
  SET_UP,
  WAIT,
  SWATCH_COUNT
};

/* Okabe and Ito's colours and a violet, which stay apart for colour-blind eyes, on light and on dark. */
static const Swatch swatches[SWATCH_COUNT] = {
    [STAGE] = {.name = "Stage", .fill = {0.337F, 0.706F, 0.914F, 1}, .on_dark = {0.70F, 0.89F, 0.98F, 1}},
    [WRITE] = {.name = "Write, copy",
               .fill = {0, 0.447F, 0.698F, 1},
               .is_dark = TRUE,
               .on_dark = {0.29F, 0.60F, 0.98F, 1}},
    [KERNEL] = {.name = "Kernel", .fill = {0.902F, 0.624F, 0, 1}},
    [READ] = {.name = "Readback", .fill = {0, 0.620F, 0.451F, 1}, .is_dark = TRUE},
    [MAP] = {.name = "Map", .fill = {0.800F, 0.475F, 0.655F, 1}},
    [MERGE] = {.name = "Merge", .fill = {0.941F, 0.894F, 0.259F, 1}},
    [UPDATE] = {.name = "Update", .fill = {0.494F, 0.318F, 0.851F, 1}, .is_dark = TRUE},
    [SET_UP] = {.name = "Set-up", .fill = {0.835F, 0.369F, 0, 1}, .is_dark = TRUE},
    [WAIT] = {.name = "Wait, other", .fill = {0.70F, 0.70F, 0.72F, 1}},
};

const Swatch *palette_get(Activity activity) {
  switch (activity) {
  case ACTIVITY_STAGE:
    return &swatches[STAGE];
  case ACTIVITY_WRITE:
  case ACTIVITY_COPY:
    return &swatches[WRITE];
  case ACTIVITY_KERNEL:
    return &swatches[KERNEL];
  case ACTIVITY_READ:
    return &swatches[READ];
  case ACTIVITY_MAP:
  case ACTIVITY_UNMAP:
    return &swatches[MAP];
  case ACTIVITY_MERGE:
    return &swatches[MERGE];
  case ACTIVITY_ALLOCATE:
  case ACTIVITY_RELEASE:
  case ACTIVITY_BUILD:
    return &swatches[SET_UP];
  default:
    return &swatches[WAIT];
  }
}

const Swatch *palette_get_traffic(Traffic traffic) {
  if (traffic == TRAFFIC_UPLOAD)
    return &swatches[WRITE];
  if (traffic == TRAFFIC_DOWNLOAD)
    return &swatches[READ];
  return &swatches[KERNEL];
}

static gboolean is_for(const Event *event, const char *purpose) {
  return g_strcmp0(event->kind == EVENT_WORK ? event->name : event->label, purpose) == 0;
}

const Swatch *palette_get_event(const Event *event) {
  static const Swatch failure = {"Failed", {0.878F, 0.106F, 0.141F, 1}, TRUE};
  const Swatch *plain = palette_get(event->activity);
  if (event->status < 0)
    return &failure;
  if (plain == &swatches[WAIT] || plain == &swatches[MERGE] || plain == &swatches[SET_UP])
    return plain;
  /* The host packs updates, whereas the kernel of that name packs probes. */
  if (is_for(event, "update") || is_for(event, "scatter") || (event->kind == EVENT_WORK && is_for(event, "pack")))
    return &swatches[UPDATE];
  if (is_for(event, "results") || (event->activity == ACTIVITY_COPY && event->traffic == TRAFFIC_DOWNLOAD))
    return &swatches[READ];
  return plain;
}

const Swatch *palette_list(gsize *count) {
  *count = SWATCH_COUNT;
  return swatches;
}

static gboolean is_lightened(const Pen *pen, const Swatch *swatch) {
  return pen_is_on_dark(pen) && swatch->on_dark.alpha > 0;
}

void pen_set_swatch(const Pen *pen, const Swatch *swatch, double opacity) {
  pen_set_colour(pen, is_lightened(pen, swatch) ? &swatch->on_dark : &swatch->fill, opacity);
}

void pen_set_ink_over(const Pen *pen, const Swatch *swatch) {
  static const GdkRGBA white = {1, 1, 1, 1};
  static const GdkRGBA black = {0, 0, 0, 0.85F};
  pen_set_colour(pen, swatch->is_dark && !is_lightened(pen, swatch) ? &white : &black, 1);
}
