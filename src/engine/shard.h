/* One device's part of a placed gallery, with what it takes to scan it there. */
#pragma once

#include "engine/plan/planner.h"
#include "engine/request.h"
#include "engine/scan/scanner.h"

typedef struct {
  Device *device;
  Plan plan;
  Placement *placement;
  Scanner *scanner;
  const ReadbackMode *readback;
  ScanProgram program;
  GHashTable *proven;      /* the kernels that have passed their self-test */
  GHashTable *failed;      /* the tuned variants that have not */
  double compared_bytes;   /* by all its searches with `auto`'s portable variant */
  GHashTable *arithmetics; /* a scoring's name -> the Arithmetic that has been settled for it */
} DeviceShard;

/* Takes the device. */
DeviceShard *shard_new(Device *device);
void shard_free(DeviceShard *shard);

/* The gallery, and any `lender`, must outlast the placement. Uses the filling's progress and cancellable. */
gboolean shard_place(DeviceShard *shard, const Plan *plan, RiffleGallery *gallery, const PlaceOptions *options,
                     Placement *lender, Filling filling, GError **error);
void shard_unplace(DeviceShard *shard);
gboolean shard_set_readback(DeviceShard *shard, const ReadbackMode *mode, GError **error);
/* Sets `program` to one that has passed its self-test, for a search of so many records and probes. `warning` is set
 * where a tuned one has just given way. */
gboolean shard_choose_program(DeviceShard *shard, const Variant *asked, const Scoring *scoring, guint64 records,
                              guint64 probes, char **warning, GError **error);

Feed feed_of_gallery(RiffleGallery *gallery);
