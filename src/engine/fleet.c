#include "engine/fleet.h"

#include "support/error.h"

/* Updates may hold one part in so many of the host's budget, and later of what the placement has left of it. */
#define UPDATES_SHARE_OF_BUDGET 8
#define UPDATES_SHARE_OF_REST 4

static const DeviceInfo *take_turn(const GArray *listed, const DeviceInfo *best, guint turn) {
  g_autoptr(GPtrArray) equals = g_ptr_array_new();
  for (guint i = 0; i < listed->len; i++) {
    DeviceInfo *info = &g_array_index(listed, DeviceInfo, i);
    if (info->platform == best->platform && info->type == best->type &&
        info->shares_host_memory == best->shares_host_memory)
      g_ptr_array_add(equals, info);
  }
  return equals->pdata[turn % equals->len];
}

Fleet *fleet_open(const RiffleOptions *options, guint turn, Trace *trace, GError **error) {
  g_autoptr(GArray) listed = devices_list(error);
  g_autoptr(GPtrArray) chosen = listed ? devices_select_all(listed, options->device, error) : NULL;
  if (chosen && !options->device && turn > 0)
    chosen->pdata[0] = (gpointer)take_turn(listed, chosen->pdata[0], turn);
  Device *devices[MOST_DEVICES];
  if (!chosen || !devices_open((const DeviceInfo *const *)chosen->pdata, chosen->len, trace, devices, error))
    return NULL;
  Fleet *fleet = g_new0(Fleet, 1);
  for (; fleet->count < chosen->len; fleet->count++)
    fleet->stations[fleet->count] = station_new(devices[fleet->count]);
  return fleet;
}

void fleet_unplace(Fleet *fleet) {
  /* The first lends its memory to the others. */
  for (guint i = fleet->count; i-- > 0;)
    station_unplace(fleet->stations[i]);
  fleet->update_bytes = 0;
}

void fleet_free(Fleet *fleet) {
  fleet_unplace(fleet);
  for (guint i = 0; i < fleet->count; i++)
    station_free(fleet->stations[i]);
  g_free(fleet);
}

void fleet_set_trace(Fleet *fleet, Trace *trace) {
  for (guint i = 0; i < fleet->count; i++)
    device_set_trace(fleet->stations[i]->device, trace);
}

gboolean fleet_check_options(const Fleet *fleet, const RiffleOptions *options, GError **error) {
  for (guint i = 0; i < fleet->count; i++) {
    if (!options_check_device(options, device_get_info(fleet->stations[i]->device), error))
      return FALSE;
  }
  return TRUE;
}

static guint64 records_to_fill(const Plan *plan) {
  guint64 records = 0;
  for (guint i = 0; i < plan->arrangement.segment_count; i++) {
    const Segment *segment = &plan->arrangement.segments[i];
    records += segment->mode->keeps && !segment->borrows ? segment->records : 0;
  }
  return records;
}

static gboolean follow_plans(Fleet *fleet, const Plan *plans, const Cargo *cargo, const RiffleOptions *options,
                             Filling filling, GError **error) {
  guint64 total = 0;
  for (guint i = 0; i < fleet->count; i++)
    total += records_to_fill(&plans[i]);
  progress_start(filling.progress, "Placing", total);
  for (guint i = 0; i < fleet->count; i++) {
    Placement *lender = i > 0 ? fleet->stations[0]->placement : NULL;
    if (!station_place(fleet->stations[i], &plans[i], cargo->gallery, options, lender, filling, error))
      return FALSE;
  }
  return TRUE;
}

/* Under `ulimit -v` the driver has taken its part already. Its compiler, threads and buffers need half of the rest. */
static guint64 machine_bytes_for(const RiffleGallery *gallery) {
  guint64 installed = host_memory_bytes(),
          mappable = gallery_get_held_bytes(gallery) / 7 * 8 + address_space_left() / 2;
  return MIN(installed, mappable);
}

/* Updates stay in memory as far as their share goes, unless the gallery needs that room. */
static gboolean plan_for_updates(PlanRequest *request, const Cargo *cargo, const DeviceInfo *const *devices,
                                 guint count, GError **error) {
  const guint64 allowances[] = {plan_host_limit(request) / UPDATES_SHARE_OF_BUDGET / MAX(count, 1), 0};
  for (gsize i = 0; i < G_N_ELEMENTS(allowances); i++) {
    if (!updates_set_allowance(cargo->updates, allowances[i], error))
      return FALSE;
    request->held_bytes = gallery_get_held_bytes(cargo->gallery) + updates_get_held_bytes(cargo->updates);
    Plan plans[MOST_DEVICES];
    if (plan_fleet(request, cargo->first, devices, count, plans, NULL))
      break;
  }
  return TRUE;
}

gboolean fleet_place(Fleet *fleet, const Cargo *cargo, const RiffleOptions *options, Filling filling, GError **error) {
  const DeviceInfo *devices[MOST_DEVICES] = {NULL};
  for (guint i = 0; i < fleet->count; i++)
    devices[i] = device_get_info(fleet->stations[i]->device);
  PlanRequest request = {.device = devices[0],
                         .shape = gallery_get_shape(cargo->gallery),
                         .records = cargo->records,
                         .machine_bytes = machine_bytes_for(cargo->gallery) / cargo->processes,
                         .held_bytes = gallery_get_held_bytes(cargo->gallery),
                         .passes = cargo->passes,
                         .mode = options->transfer,
                         .chunk_bytes = options->chunk,
                         .buffers = options->buffers,
                         .device_memory = options->device_memory,
                         .host_memory = options->host_memory};
  if (cargo->updates && !plan_for_updates(&request, cargo, devices, fleet->count, error))
    return FALSE;
  g_autoptr(GError) cause = NULL;
  do {
    Plan plans[MOST_DEVICES];
    fleet_unplace(fleet);
    /* Where no smaller plan is left, the driver's refusal is the cause to report. */
    if (!plan_fleet(&request, cargo->first, devices, fleet->count, plans, cause ? NULL : error))
      break;
    g_clear_error(&cause);
    if (follow_plans(fleet, plans, cargo, options, filling, &cause))
      return TRUE;
    request.refusals++;
  } while (g_error_matches(cause, RIFFLE_ERROR, RIFFLE_ERROR_MEMORY) && plan_can_step_down(&request));

  fleet_unplace(fleet);
  gboolean refused = cause && g_error_matches(cause, RIFFLE_ERROR, RIFFLE_ERROR_MEMORY);
  g_autofree char *advice = refused ? plan_dup_refusal_advice(&request) : NULL;
  if (advice)
    return fail(error, RIFFLE_ERROR_MEMORY, "%s\n%s", cause->message, advice);
  if (cause)
    g_propagate_error(error, g_steal_pointer(&cause));
  return FALSE;
}

gboolean fleet_set_readback(Fleet *fleet, const ReadbackMode *mode, GError **error) {
  gboolean set = TRUE;
  for (guint i = 0; i < fleet->count && set; i++)
    set = station_set_readback(fleet->stations[i], mode, error);
  return set;
}

guint64 fleet_get_update_allowance(const Fleet *fleet) {
  const Budget *budget = device_get_budget(fleet->stations[0]->device);
  guint64 rest = budget->limit.host - MIN(budget->limit.host, budget->held.host) + fleet->update_bytes;
  return rest / UPDATES_SHARE_OF_REST;
}

gboolean fleet_update(Fleet *fleet, const Updates *fresh, const Updates *all, GError **error) {
  Budget *budget = device_get_budget(fleet->stations[0]->device);
  budget_return(budget, (Charge){.host = fleet->update_bytes});
  fleet->update_bytes = updates_get_held_bytes(all);
  if (!budget_take(budget, (Charge){.host = fleet->update_bytes}, error))
    return FALSE;
  gboolean updated = TRUE;
  for (guint i = 0; i < fleet->count && updated; i++)
    updated = placement_update(fleet->stations[i]->placement, fresh, all, error);
  return updated;
}

gboolean fleet_reset(Fleet *fleet, GError **error) {
  gboolean reset = TRUE;
  for (guint i = 0; i < fleet->count && reset; i++)
    reset = placement_reset(fleet->stations[i]->placement, error) && scanner_reset(fleet->stations[i]->scanner, error);
  return reset;
}

static void report_segments(const Plan *plan, gboolean leads, PlacementReport *report) {
  for (guint i = 0; i < plan->arrangement.segment_count; i++) {
    const Segment *segment = &plan->arrangement.segments[i];
    if (!leads && !transfer_stays_put(segment->mode))
      continue;
    report->chunks += segment_chunks(segment);
    report->resident_records += segment->mode == transfer_mode_get(TRANSFER_RESIDENT) ? segment->records : 0;
    if (!leads)
      continue;
    report->rest_transfer = segment->mode != plan->mode ? segment->mode->choice.name : NULL;
    report->chunk_bytes = segment->chunk_records * report->shape.record_bytes;
    report->buffers = segment->buffers;
  }
}

void fleet_report(const Fleet *fleet, PlacementReport *report) {
  report->reason = fleet->stations[0]->plan.reason;
  report->shares_host_memory = TRUE;
  for (guint i = 0; i < fleet->count; i++) {
    const Station *station = fleet->stations[i];
    const Budget *budget = device_get_budget(station->device);
    report_add_device(report, device_get_info(station->device)->name);
    report_add_name(&report->transfer, station->plan.mode->choice.name);
    report_add_name(&report->readback, station->readback->choice.name);
    report_add_name(&report->update, placement_get_update_name(station->placement));
    report_add_name(&report->kernel, station->program.variant ? station->program.variant->choice.name : NULL);
    report->shares_host_memory &= device_get_info(station->device)->shares_host_memory;
    report->device_bytes_peak = MAX(report->device_bytes_peak, budget->peak.device);
    report->host_bytes_peak += budget->peak.host;
    report_segments(&station->plan, i == 0, report);
  }
}
