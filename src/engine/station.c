#include "engine/station.h"

#include "engine/scan/selftest.h"
#include "engine/scan/workspace.h"

Station *station_new(Device *device) {
  Station *station = g_new(Station, 1);
  *station = (Station){device, .proven = g_hash_table_new(NULL, NULL)};
  return station;
}

void station_unplace(Station *station) {
  g_clear_pointer(&station->placement, placement_free);
  g_clear_pointer(&station->scanner, scanner_free);
  station->program = (ScanProgram){0};
}

void station_free(Station *station) {
  station_unplace(station);
  device_close(station->device);
  g_hash_table_unref(station->proven);
  g_free(station);
}

static gboolean read_gallery(gpointer gallery, guint64 first, guint64 count, void *into, GError **error) {
  return gallery_read(gallery, first, count, into, error);
}

Feed feed_of_gallery(RiffleGallery *gallery) {
  return (Feed){gallery_get_shape(gallery).record_bytes, read_gallery, gallery};
}

gboolean station_set_readback(Station *station, const ReadbackMode *mode, GError **error) {
  mode = readback_resolve(mode, device_get_info(station->device), station->plan.may_pin);
  if (station->scanner && mode == station->readback)
    return TRUE;
  g_clear_pointer(&station->scanner, scanner_free);
  station->readback = mode;
  station->scanner = scanner_new(station->device, mode, station->plan.unit, station->plan.may_pin, error);
  return station->scanner != NULL;
}

gboolean station_place(Station *station, const Plan *plan, RiffleGallery *gallery, const RiffleOptions *options,
                       Placement *lender, Filling filling, GError **error) {
  Charge decoded = {.host = lender ? 0 : gallery_get_held_bytes(gallery)};
  *device_get_budget(station->device) = (Budget){plan->limit, decoded, decoded};
  station->plan = *plan;
  station->plan.arrangement.update = options->update;
  filling.staging = plan->may_pin ? NEED_PINNED : NEED_HEAP;
  filling.staging_bytes = FILL_UNITS * plan->unit;
  if (!station_set_readback(station, options->readback, error))
    return FALSE;
  Feed feed = feed_of_gallery(gallery);
  station->placement = placement_new(station->device, &station->plan.arrangement, &feed, lender, &filling, error);
  return station->placement != NULL;
}

static gboolean prove(Station *station, const Variant *variant, const Scoring *scoring, GError **error) {
  ScanProgram *program = &station->program;
  if (!scan_program_build(program, station->device, variant, scoring, error))
    return FALSE;
  if (g_hash_table_contains(station->proven, program->kernel))
    return TRUE;
  if (!selftest_run(station->scanner, program, error))
    return FALSE;
  g_hash_table_add(station->proven, program->kernel);
  return TRUE;
}

gboolean station_choose_program(Station *station, const Variant *asked, const Scoring *scoring, char **warning,
                                GError **error) {
  const Variant *portable = variant_get_portable();
  const Variant *tuned = variant_is_auto(asked) ? variant_pick(device_get_info(station->device), scoring) : asked;
  if (!variant_is_auto(asked) || tuned == portable)
    return prove(station, tuned, scoring, error);
  if (!station->tuned_failed) {
    g_autoptr(GError) cause = NULL;
    if (prove(station, tuned, scoring, &cause))
      return TRUE;
    station->tuned_failed = TRUE;
    *warning = g_strdup_printf("the %s kernel gives way to portable: %s", tuned->choice.name, cause->message);
    device_finish(station->device, NULL);
    if (!scanner_reset(station->scanner, error))
      return FALSE;
  }
  return prove(station, portable, scoring, error);
}
