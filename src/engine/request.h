/* How a matcher is asked to place a gallery. Zero or NULL means the default. What to search it for is in
 * query-options.h, and how to read a file in gallery/read-options.h. */
#pragma once

#include "engine/query-options.h"
#include "transfer/mode.h"
#include "transfer/readback.h"
#include "transfer/updater.h"

typedef struct {
  const char *device; /* as --device takes it */
  const TransferMode *transfer;
  const UpdateMode *update;
  guint64 chunk_bytes, buffers;
  guint64 device_memory, host_memory; /* budgets, in bytes */
  gboolean has_limit;
  guint64 limit; /* only the gallery's first records are placed */

  /* A change of these two need not move the gallery. */
  const ReadbackMode *readback;
  guint64 passes; /* how many searches `auto` should plan for; by default, many */
} PlaceOptions;

/* Whether a gallery that is placed under one of them stands where the other would put it. */
gboolean place_options_agree(const PlaceOptions *place, const PlaceOptions *other);
/* The number of passes that the planner is told of. Numbers for which it would make the same plan give the same. */
guint64 place_options_get_passes(const PlaceOptions *place);

/* Says why a device cannot run a row of a table of modes or kernels, or returns NULL if it can. */
typedef const char *(*WhyLackingFunc)(const void *row, const DeviceInfo *device);

/* The names of the rows that a device can run, `auto` first. */
GStrv modes_dup_supported(const Choices *modes, WhyLackingFunc why_lacking, const DeviceInfo *device);
/* Refuses a mode or kernel that the device lacks. */
gboolean request_check_device(const PlaceOptions *place, const QueryOptions *query, const DeviceInfo *device,
                              GError **error);
