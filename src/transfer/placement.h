/* A gallery as a list of segments, each under its own mode. */
#pragma once

#include "transfer/stream.h"

#define MAX_SEGMENTS 2

typedef struct {
  Segment segments[MAX_SEGMENTS]; /* in order, none empty */
  guint segment_count;
  const UpdateMode *update;
  guint64 update_bytes;
  guint64 first, records; /* what it covers together with other devices' */
} Arrangement;

typedef struct Placement Placement;

/* `lender` is NULL, or another device's placement with the same streamed records. It must outlast this one. */
Placement *placement_new(Device *device, const Arrangement *arrangement, const Feed *feed, Placement *lender,
                         const Filling *filling, GError **error);
void placement_free(Placement *placement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Placement, placement_free)

const Arrangement *placement_get_arrangement(const Placement *placement);
/* The records as updates have left them. */
const Feed *placement_get_feed(const Placement *placement);

/* Starts a pass. */
void placement_rewind(Placement *placement);
/* The stream of the next chunk, or NULL once all have been taken. */
Stream *placement_get_stream(const Placement *placement);
/* Waits for the device and takes back every chunk, after a pass that ended early. */
gboolean placement_reset(Placement *placement, GError **error);

/* Between passes. `all` includes `fresh` and every earlier update, and must outlast the placement. After a failure the
 * placement is fit only to be freed. */
gboolean placement_update(Placement *placement, const Updates *fresh, const Updates *all, GError **error);
/* How updates were applied: a mode's name, "host", or NULL where there were none. */
const char *placement_get_update_name(const Placement *placement);
