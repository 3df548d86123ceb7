/* The devices of a search, and one gallery placed across them. */
#pragma once

#include "engine/report.h"
#include "engine/shard.h"

typedef struct {
  DeviceShard *shards[MAX_DEVICES];
  guint count;
  guint64 update_bytes; /* what updates hold of the first shard's budget */
} DeviceSet;

/* Opens the devices that `wanted` names. Where it is NULL, a machine's processes take its best cards in turn. */
DeviceSet *device_set_open(const char *wanted, guint turn, Trace *trace, GError **error);
void device_set_free(DeviceSet *device_set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DeviceSet, device_set_free)

void device_set_set_trace(DeviceSet *device_set, Trace *trace);
/* Refuses a mode or kernel that one of the devices lacks. */
gboolean device_set_check_request(const DeviceSet *device_set, const PlaceOptions *place, const QueryOptions *query,
                                  GError **error);

/* Which records to place, and how. */
typedef struct {
  RiffleGallery *gallery; /* must outlast the placement */
  const PlaceOptions *options;
  guint64 first, records;
  guint processes;  /* that share this machine's memory */
  Updates *updates; /* NULL, or those to leave memory for; `device_set_update` applies them */
} PlaceRequest;

/* Replaces any earlier placement. Uses the filling's progress and cancellable. */
gboolean device_set_place(DeviceSet *device_set, const PlaceRequest *place_request, Filling filling, GError **error);
void device_set_unplace(DeviceSet *device_set);
gboolean device_set_set_readback(DeviceSet *device_set, const ReadbackMode *mode, GError **error);

/* What the devices are about to scan. */
typedef struct {
  const Variant *kernel; /* as asked for */
  Scoring scoring;
  guint64 records, probes;
  RiffleWarningFunc on_warning; /* or NULL */
  gpointer warning_data;
} ProgramRequest;

gboolean device_set_choose_programs(DeviceSet *device_set, const ProgramRequest *request, GError **error);
/* How much memory the placement leaves for updates. */
guint64 device_set_get_update_allowance(const DeviceSet *device_set);
/* `all` includes `fresh` and every earlier update, and must outlast the placement. It counts against the budget. */
gboolean device_set_update(DeviceSet *device_set, const Updates *fresh, const Updates *all, GError **error);
/* Makes every device fit for a new search, after one that ended early. */
gboolean device_set_reset(DeviceSet *device_set, GError **error);
/* Fills in what the devices know. */
void device_set_report(const DeviceSet *device_set, RifflePlacementStats *report);
