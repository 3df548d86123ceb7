/* What a matcher is asked for: how to place a gallery, and what to search it for. In both structs, zero or NULL means
 * the default. How to read a file is in gallery/read-options.h. */
#pragma once

#include "engine/scan/variant.h"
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

typedef struct {
  guint64 k;
  gboolean has_threshold;
  double threshold; /* in the score's own unit */
  gboolean self;    /* the gallery is its own probes */
  const Metric *metric;
  const Variant *kernel;
} QueryOptions;

/* Whether a gallery that is placed under one of them stands where the other would put it. */
gboolean place_options_agree(const PlaceOptions *place, const PlaceOptions *other);
/* The number of passes that the planner is told of. Numbers for which it would make the same plan give the same. */
guint64 place_options_get_passes(const PlaceOptions *place);

/* 0 where the query wants all that pass its threshold. */
guint64 query_options_get_k(const QueryOptions *query);
/* The metric asked for, or else the gallery's own. Fails where there is none, or it does not suit the gallery. */
const Metric *query_options_get_metric(const QueryOptions *query, const RiffleGallery *gallery, GError **error);
/* The same check, and that of the threshold. */
gboolean query_options_check(const QueryOptions *query, const RiffleGallery *gallery, GError **error);

/* Says why a device cannot run a row of a table of modes or kernels, or returns NULL if it can. */
typedef const char *(*WhyLackingFunc)(const void *row, const DeviceInfo *device);

/* The names of the rows that a device can run, `auto` first. */
GStrv modes_dup_supported(const Choices *modes, WhyLackingFunc why_lacking, const DeviceInfo *device);
/* Refuses a mode or kernel that the device lacks. */
gboolean request_check_device(const PlaceOptions *place, const QueryOptions *query, const DeviceInfo *device,
                              GError **error);
