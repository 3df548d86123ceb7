#include "match/station.h"

#include "match/selftest.h"
#include "match/workspace.h"
#include "support/error.h"

Station *station_open(const RiffleOptions *options, Trace *trace, GError **error) {
  g_autoptr(GArray) devices = devices_list(error);
  const DeviceInfo *info = devices ? devices_select(devices, options->device, error) : NULL;
  Device *device = info ? device_open(info, trace, error) : NULL;
  if (!device)
    return NULL;
  Station *station = g_new(Station, 1);
  *station = (Station){device, .proven = g_hash_table_new(NULL, NULL)};
  return station;
}

static void unplace(Station *station) {
  g_clear_pointer(&station->placement, placement_free);
  g_clear_pointer(&station->scanner, scanner_free);
}

void station_free(Station *station) {
  unplace(station);
  device_close(station->device);
  g_hash_table_unref(station->proven);
  g_free(station);
}

gboolean station_check_options(const Station *station, const RiffleOptions *options, GError **error) {
  const DeviceInfo *info = device_get_info(station->device);
  for (gsize i = 0; i < option_choices.count; i++) {
    const Option *option = choices_get(&option_choices, i);
    const Choice *row = option->why_lacking ? G_STRUCT_MEMBER(const Choice *, options, option->offset) : NULL;
    const char *why = row ? option->why_lacking(row, info) : NULL;
    if (!why)
      continue;
    g_auto(GStrv) names = options_dup_supported(option->choice.name, info);
    g_autofree char *working = g_strjoinv(", ", names);
    return fail(error, RIFFLE_ERROR_DEVICE, "%s lacks --%s %s: %s\nThese would work: %s", info->name,
                option->choice.name, row->name, why, working);
  }
  return TRUE;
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

static gboolean follow_plan(Station *station, RiffleGallery *gallery, const RiffleOptions *options, Filling filling,
                            GError **error) {
  Plan *plan = &station->plan;
  Charge decoded = {.host = gallery_get_held_bytes(gallery)};
  *device_get_budget(station->device) = (Budget){plan->limit, decoded, decoded};
  plan->arrangement.update = options->update;
  filling.staging = plan->may_pin ? NEED_PINNED : NEED_HEAP;
  filling.staging_bytes = FILL_UNITS * plan->unit;
  const Segment *first = &plan->arrangement.segments[0];
  if (first->records > 0 && first->mode->keeps) {
    const Segment *rest = &plan->arrangement.segments[1];
    progress_start(filling.progress, "Placing",
                   first->records + (rest->records && rest->mode->keeps ? rest->records : 0));
  }
  if (!station_set_readback(station, options->readback, error))
    return FALSE;
  Feed feed = feed_of_gallery(gallery);
  station->placement = placement_new(station->device, &plan->arrangement, &feed, &filling, error);
  return station->placement != NULL;
}

gboolean station_place(Station *station, RiffleGallery *gallery, const RiffleOptions *options, guint64 passes,
                       Filling filling, GError **error) {
  PlanRequest request = {.device = device_get_info(station->device),
                         .shape = gallery_get_shape(gallery),
                         .records = riffle_gallery_get_records(gallery),
                         .machine_bytes = host_memory_bytes(),
                         .held_bytes = gallery_get_held_bytes(gallery),
                         .passes = passes,
                         .mode = options->transfer,
                         .chunk_bytes = options->chunk,
                         .buffers = options->buffers,
                         .device_memory = options->device_memory,
                         .host_memory = options->host_memory};
  g_autoptr(GError) cause = NULL;
  do {
    unplace(station);
    /* Where no smaller plan is left, the driver's refusal is the cause to report. */
    if (!plan_make(&request, &station->plan, cause ? NULL : error))
      break;
    g_clear_error(&cause);
    if (follow_plan(station, gallery, options, filling, &cause))
      return TRUE;
    request.refusals++;
  } while (g_error_matches(cause, RIFFLE_ERROR, RIFFLE_ERROR_MEMORY) && plan_can_step_down(&request));

  unplace(station);
  gboolean refused = cause && g_error_matches(cause, RIFFLE_ERROR, RIFFLE_ERROR_MEMORY);
  g_autofree char *advice = refused ? plan_dup_refusal_advice(&request) : NULL;
  if (advice)
    return fail(error, RIFFLE_ERROR_MEMORY, "%s\n%s", cause->message, advice);
  if (cause)
    g_propagate_error(error, g_steal_pointer(&cause));
  return FALSE;
}

static gboolean prove(Station *station, const Variant *variant, const Scoring *scoring, ScanProgram *program,
                      GError **error) {
  if (!scan_program_build(program, station->device, variant, scoring, error))
    return FALSE;
  if (g_hash_table_contains(station->proven, program->kernel))
    return TRUE;
  if (!selftest_run(station->scanner, program, error))
    return FALSE;
  g_hash_table_add(station->proven, program->kernel);
  return TRUE;
}

gboolean station_get_program(Station *station, const Variant *asked, const Scoring *scoring, ScanProgram *program,
                             char **warning, GError **error) {
  const Variant *portable = variant_get_portable();
  const Variant *tuned = variant_is_auto(asked) ? variant_pick(device_get_info(station->device), scoring) : asked;
  if (!variant_is_auto(asked) || tuned == portable)
    return prove(station, tuned, scoring, program, error);
  if (!station->tuned_failed) {
    g_autoptr(GError) cause = NULL;
    if (prove(station, tuned, scoring, program, &cause))
      return TRUE;
    station->tuned_failed = TRUE;
    *warning = g_strdup_printf("the %s kernel gives way to portable: %s", tuned->choice.name, cause->message);
    device_finish(station->device, NULL);
    if (!scanner_reset(station->scanner, error))
      return FALSE;
  }
  return prove(station, portable, scoring, program, error);
}
