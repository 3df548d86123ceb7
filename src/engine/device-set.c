#include "engine/device-set.h"

#include "engine/step-down.h"
#include "support/error.h"
#include "transfer/measure-facts.h"

/* Updates may hold one part in so many of the host's budget, and later of what the placement has left of it. */
#define UPDATES_SHARE_OF_BUDGET 8
#define UPDATES_SHARE_OF_REST 4
#define MAX_REFUSALS 8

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

DeviceSet *device_set_open(const char *wanted, guint turn, Trace *trace, GError **error) {
  g_autoptr(GArray) listed = devices_list(error);
  g_autoptr(GPtrArray) chosen = listed ? devices_select_all(listed, wanted, error) : NULL;
  if (chosen && !wanted && turn > 0)
    chosen->pdata[0] = (gpointer)take_turn(listed, chosen->pdata[0], turn);
  for (guint i = 0; chosen && i < chosen->len; i++)
    facts_learn(chosen->pdata[i]);
  Device *devices[MAX_DEVICES];
  if (!chosen || !devices_open((const DeviceInfo *const *)chosen->pdata, chosen->len, trace, devices, error))
    return NULL;
  DeviceSet *device_set = g_new0(DeviceSet, 1);
  for (; device_set->count < chosen->len; device_set->count++)
    device_set->shards[device_set->count] = shard_new(devices[device_set->count]);
  return device_set;
}

void device_set_unplace(DeviceSet *device_set) {
  /* The first lends its memory to the others. */
  for (guint i = device_set->count; i-- > 0;)
    shard_unplace(device_set->shards[i]);
  device_set->update_bytes = 0;
}

void device_set_free(DeviceSet *device_set) {
  device_set_unplace(device_set);
  for (guint i = 0; i < device_set->count; i++)
    shard_free(device_set->shards[i]);
  g_free(device_set);
}

void device_set_set_trace(DeviceSet *device_set, Trace *trace) {
  for (guint i = 0; i < device_set->count; i++)
    device_set_trace(device_set->shards[i]->device, trace);
}

gboolean device_set_check_request(const DeviceSet *device_set, const PlaceOptions *place, const QueryOptions *query,
                                  GError **error) {
  for (guint i = 0; i < device_set->count; i++) {
    if (!request_check_device(place, query, device_get_info(device_set->shards[i]->device), error))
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

static gboolean follow_plans(DeviceSet *device_set, const Plan *plans, const PlaceRequest *place_request,
                             Filling filling, GError **error) {
  guint64 total = 0;
  for (guint i = 0; i < device_set->count; i++)
    total += records_to_fill(&plans[i]);
  progress_start(filling.progress, "Placing", total);
  for (guint i = 0; i < device_set->count; i++) {
    Placement *lender = i > 0 ? device_set->shards[0]->placement : NULL;
    if (!shard_place(device_set->shards[i], &plans[i], place_request->gallery, place_request->options, lender, filling,
                     error))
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
static gboolean plan_for_updates(PlanRequest *request, const PlaceRequest *place_request,
                                 const DeviceInfo *const *devices, guint count, GError **error) {
  const guint64 allowances[] = {plan_host_limit(request) / UPDATES_SHARE_OF_BUDGET / MAX(count, 1), 0};
  for (gsize i = 0; i < G_N_ELEMENTS(allowances); i++) {
    if (!updates_set_allowance(place_request->updates, allowances[i], error))
      return FALSE;
    request->held_bytes =
        gallery_get_held_bytes(place_request->gallery) + updates_get_held_bytes(place_request->updates);
    Plan plans[MAX_DEVICES];
    if (plan_device_set(request, place_request->first, devices, NULL, count, plans, NULL))
      break;
  }
  return TRUE;
}

static gboolean make_plans(Attempt *attempt, guint64 first, GError **error) {
  return plan_device_set(attempt->request, first, attempt->infos, attempt->shortages, attempt->count, attempt->plans,
                         error);
}

/* AMD's driver gives slow host memory in place of a refusal, so the first plans stand where no smaller ones exist. */
static gboolean make_first_plans(Attempt *attempt, guint64 first, GError **error) {
  if (!make_plans(attempt, first, error))
    return FALSE;
  Attempt smaller = *attempt;
  if (step_down_before_placing(&smaller) && make_plans(&smaller, first, NULL))
    *attempt = smaller;
  return TRUE;
}

/* Where no smaller plan is left, the driver's last refusal is the cause to report. */
static gboolean place_stepping_down(DeviceSet *device_set, Attempt *attempt, const PlaceRequest *place_request,
                                    Filling filling, GError **error) {
  for (guint refusals = 1;; refusals++) {
    g_autoptr(GError) cause = NULL;
    if (follow_plans(device_set, attempt->plans, place_request, filling, &cause))
      return TRUE;
    device_set_unplace(device_set);
    gboolean refused = g_error_matches(cause, RIFFLE_ERROR, RIFFLE_ERROR_MEMORY);
    if (refused && refusals < MAX_REFUSALS && step_down_after_refusal(attempt) &&
        make_plans(attempt, place_request->first, NULL))
      continue;
    PlanRequest last = *attempt->request;
    last.shortage = attempt->shortages[0];
    g_autofree char *advice = refused ? plan_dup_refusal_advice(&last) : NULL;
    if (advice)
      return fail(error, RIFFLE_ERROR_MEMORY, "%s\n%s", cause->message, advice);
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
  }
}

gboolean device_set_place(DeviceSet *device_set, const PlaceRequest *place_request, Filling filling, GError **error) {
  const PlaceOptions *options = place_request->options;
  PlanRequest request = {.device = device_get_info(device_set->shards[0]->device),
                         .shape = gallery_get_shape(place_request->gallery),
                         .records = place_request->records,
                         .machine_bytes = machine_bytes_for(place_request->gallery) / place_request->processes,
                         .held_bytes = gallery_get_held_bytes(place_request->gallery),
                         .passes = place_options_get_passes(options),
                         .mode = options->transfer,
                         .chunk_bytes = options->chunk_bytes,
                         .buffers = options->buffers,
                         .device_memory = options->device_memory,
                         .host_memory = options->host_memory,
                         .is_in_callers_memory = gallery_is_in_callers_memory(place_request->gallery)};
  Attempt attempt = {.request = &request, .count = device_set->count};
  for (guint i = 0; i < device_set->count; i++) {
    attempt.devices[i] = device_set->shards[i]->device;
    attempt.infos[i] = device_get_info(attempt.devices[i]);
  }
  if (place_request->updates && !plan_for_updates(&request, place_request, attempt.infos, attempt.count, error))
    return FALSE;
  device_set_unplace(device_set);
  return make_first_plans(&attempt, place_request->first, error) &&
         place_stepping_down(device_set, &attempt, place_request, filling, error);
}

gboolean device_set_set_readback(DeviceSet *device_set, const ReadbackMode *mode, GError **error) {
  gboolean set = TRUE;
  for (guint i = 0; i < device_set->count && set; i++)
    set = shard_set_readback(device_set->shards[i], mode, error);
  return set;
}

gboolean device_set_choose_programs(DeviceSet *device_set, const ProgramRequest *request, GError **error) {
  gboolean chosen = TRUE;
  for (guint i = 0; i < device_set->count && chosen; i++) {
    g_autofree char *warning = NULL;
    chosen = shard_choose_program(device_set->shards[i], request->kernel, &request->scoring, request->records,
                                  request->probes, &warning, error);
    if (warning && request->on_warning)
      request->on_warning(warning, request->warning_data);
  }
  return chosen;
}

guint64 device_set_get_update_allowance(const DeviceSet *device_set) {
  const Budget *budget = device_get_budget(device_set->shards[0]->device);
  guint64 rest = budget->limit.host - MIN(budget->limit.host, budget->held.host) + device_set->update_bytes;
  return rest / UPDATES_SHARE_OF_REST;
}

gboolean device_set_update(DeviceSet *device_set, const Updates *fresh, const Updates *all, GError **error) {
  Budget *budget = device_get_budget(device_set->shards[0]->device);
  budget_return(budget, (Charge){.host = device_set->update_bytes});
  device_set->update_bytes = updates_get_held_bytes(all);
  if (!budget_take(budget, (Charge){.host = device_set->update_bytes}, error))
    return FALSE;
  gboolean updated = TRUE;
  for (guint i = 0; i < device_set->count && updated; i++)
    updated = placement_update(device_set->shards[i]->placement, fresh, all, error);
  return updated;
}

gboolean device_set_reset(DeviceSet *device_set, GError **error) {
  gboolean reset = TRUE;
  for (guint i = 0; i < device_set->count && reset; i++)
    reset = placement_reset(device_set->shards[i]->placement, error) &&
            scanner_reset(device_set->shards[i]->scanner, error);
  return reset;
}

static void report_segments(const Plan *plan, gboolean leads, RifflePlacementStats *report) {
  for (guint i = 0; i < plan->arrangement.segment_count; i++) {
    const Segment *segment = &plan->arrangement.segments[i];
    if (!leads && !transfer_stays_put(segment->mode))
      continue;
    report->chunks += segment_chunks(segment);
    report->resident_records += segment->mode == transfer_mode_get(TRANSFER_RESIDENT) ? segment->records : 0;
    if (!leads)
      continue;
    report->rest_transfer = segment->mode != plan->mode ? segment->mode->choice.name : NULL;
    report->chunk_bytes = segment->chunk_records * report->record_bytes;
    report->buffers = segment->buffers;
  }
}

void device_set_report(const DeviceSet *device_set, RifflePlacementStats *report) {
  report->reason = device_set->shards[0]->plan.reason;
  report->shares_host_memory = TRUE;
  for (guint i = 0; i < device_set->count; i++) {
    const DeviceShard *shard = device_set->shards[i];
    const Budget *budget = device_get_budget(shard->device);
    report_add_device(report, device_get_info(shard->device)->name);
    report_add_name(&report->transfer, shard->plan.mode->choice.name);
    report_add_name(&report->readback, shard->readback->choice.name);
    report_add_name(&report->update, placement_get_update_name(shard->placement));
    report_add_name(&report->kernel, shard->program.variant ? shard->program.variant->choice.name : NULL);
    report->shares_host_memory &= device_get_info(shard->device)->shares_host_memory;
    report->device_bytes_peak = MAX(report->device_bytes_peak, budget->peak.device);
    report->host_bytes_peak += budget->peak.host;
    report_segments(&shard->plan, i == 0, report);
  }
}
