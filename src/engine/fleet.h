/* The devices of a search, and one gallery placed across them. */
#pragma once

#include "engine/report.h"
#include "engine/station.h"

typedef struct {
  Station *stations[MOST_DEVICES];
  guint count;
  guint64 update_bytes; /* what updates hold of the first station's budget */
} Fleet;

/* Opens the devices that the options name. If they name none, a machine's processes take its best cards in turn. */
Fleet *fleet_open(const RiffleOptions *options, guint turn, Trace *trace, GError **error);
void fleet_free(Fleet *fleet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fleet, fleet_free)

void fleet_set_trace(Fleet *fleet, Trace *trace);
/* Refuses a mode or kernel that one of the devices lacks. */
gboolean fleet_check_options(const Fleet *fleet, const RiffleOptions *options, GError **error);

/* Which records to place, and for how many passes. */
typedef struct {
  RiffleGallery *gallery; /* must outlast the placement */
  guint64 first, records;
  guint64 passes;
  guint processes;  /* that share this machine's memory */
  Updates *updates; /* NULL, or those to leave memory for; `fleet_update` applies them */
} Cargo;

/* Replaces any earlier placement. Uses the filling's progress and cancellable. */
gboolean fleet_place(Fleet *fleet, const Cargo *cargo, const RiffleOptions *options, Filling filling, GError **error);
void fleet_unplace(Fleet *fleet);
gboolean fleet_set_readback(Fleet *fleet, const ReadbackMode *mode, GError **error);
/* How much memory the placement leaves for updates. */
guint64 fleet_get_update_allowance(const Fleet *fleet);
/* `all` includes `fresh` and every earlier update, and must outlast the placement. It counts against the budget. */
gboolean fleet_update(Fleet *fleet, const Updates *fresh, const Updates *all, GError **error);
/* Makes every device fit for a new search, after one that ended early. */
gboolean fleet_reset(Fleet *fleet, GError **error);
/* Fills in what the devices know. */
void fleet_report(const Fleet *fleet, PlacementReport *report);
