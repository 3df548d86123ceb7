/* A gallery placed on one device, with what it takes to scan it there. */
#pragma once

#include "match/planner.h"
#include "match/scanner.h"
#include "match/values.h"

typedef struct {
  Device *device;
  Plan plan;
  Placement *placement;
  Scanner *scanner;
  const ReadbackMode *readback;
  GHashTable *proven; /* the kernels that have passed their self-test */
  gboolean tuned_failed;
} Station;

/* Opens the device that the options name. */
Station *station_open(const RiffleOptions *options, Trace *trace, GError **error);
void station_free(Station *station);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Station, station_free)

/* Refuses a readback mode, update mode or kernel that the device lacks. */
gboolean station_check_options(const Station *station, const RiffleOptions *options, GError **error);
/* Replaces any earlier placement. The gallery must outlast it. Uses the filling's progress and cancellable. */
gboolean station_place(Station *station, RiffleGallery *gallery, const RiffleOptions *options, guint64 passes,
                       Filling filling, GError **error);
gboolean station_set_readback(Station *station, const ReadbackMode *mode, GError **error);
/* A program that has passed its self-test. `warning` is set where a tuned one has just given way to `portable`. */
gboolean station_get_program(Station *station, const Variant *asked, const Scoring *scoring, ScanProgram *program,
                             char **warning, GError **error);

Feed feed_of_gallery(RiffleGallery *gallery);
