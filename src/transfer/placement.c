#include "transfer/placement.h"

struct Placement {
  Device *device;
  Arrangement arrangement;
  Feed feed;
  Stream *streams[MAX_SEGMENTS];
  Updater *updater;
  const char *update_name;
};

Placement *placement_new(Device *device, const Arrangement *arrangement, const Feed *feed, Placement *lender,
                         const Filling *filling, GError **error) {
  g_autoptr(Placement) placement = g_new(Placement, 1);
  *placement = (Placement){.device = device,
                           .arrangement = *arrangement,
                           .feed = *feed,
                           .updater = updater_new(device, arrangement->update, arrangement->update_bytes)};
  for (guint i = 0; i < arrangement->segment_count; i++) {
    const Segment *segment = &arrangement->segments[i];
    Stream *shared =
        lender && !transfer_stays_put(segment->mode) ? lender->streams[lender->arrangement.segment_count - 1] : NULL;
    placement->streams[i] = stream_new(device, segment, feed, shared, filling, error);
    if (!placement->streams[i])
      return NULL;
  }
  return g_steal_pointer(&placement);
}

void placement_free(Placement *placement) {
  for (guint i = 0; i < MAX_SEGMENTS; i++)
    g_clear_pointer(&placement->streams[i], stream_free);
  updater_free(placement->updater);
  g_free(placement);
}

const Arrangement *placement_get_arrangement(const Placement *placement) {
  return &placement->arrangement;
}

const Feed *placement_get_feed(const Placement *placement) {
  return &placement->feed;
}

void placement_rewind(Placement *placement) {
  for (guint i = 0; i < placement->arrangement.segment_count; i++)
    stream_rewind(placement->streams[i]);
}

Stream *placement_get_stream(const Placement *placement) {
  for (guint i = 0; i < placement->arrangement.segment_count; i++) {
    if (stream_has_more(placement->streams[i]))
      return placement->streams[i];
  }
  return NULL;
}

gboolean placement_reset(Placement *placement, GError **error) {
  gboolean reset = device_finish(placement->device, error);
  for (guint i = 0; i < placement->arrangement.segment_count && reset; i++)
    reset = stream_reset(placement->streams[i], error);
  return reset;
}

gboolean placement_update(Placement *placement, const Updates *fresh, const Updates *all, GError **error) {
  placement->feed.updates = all;
  Change change = {fresh, all, placement->updater, update_is_auto(placement->arrangement.update)};
  gboolean used_updater = FALSE;
  for (guint i = 0; i < placement->arrangement.segment_count; i++) {
    if (!stream_update(placement->streams[i], &change, &used_updater, error))
      return FALSE;
  }
  placement->update_name = used_updater ? updater_get_mode(placement->updater)->choice.name : "host";
  return TRUE;
}

const char *placement_get_update_name(const Placement *placement) {
  return placement->update_name;
}
