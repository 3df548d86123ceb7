#include "engine/plan/planner.h"

#include "engine/scan/workspace.h"
#include "engine/score/probes.h"
#include "support/error.h"
#include "support/units.h"

#define MAX_UNIT (4 * MIB)
#define MIN_UNIT 512
#define CARD_CHUNK_BYTES (64 * MIB)
#define SHARED_CHUNK_BYTES (16 * MIB)
#define RESIDENT_CHUNK_BYTES GIB
/* A second copy of a program's rows makes searches for a few probes faster, but a large one is not made unasked. */
#define MAX_SECOND_COPY_BYTES (256 * MIB)
#define DEFAULT_BUFFERS 2
/* The workspace takes at most one part in so many of each kind of memory. */
#define WORKSPACE_SHARE 4

gboolean plan_request_is_auto(const PlanRequest *request) {
  return !request->mode || request->mode == transfer_mode_get(TRANSFER_AUTO);
}

static gboolean fits(Charge charge, Charge room) {
  return charge.host <= room.host && charge.device <= room.device;
}

guint64 plan_host_limit(const PlanRequest *request) {
  return request->host_memory ? request->host_memory : request->machine_bytes / 8 * 7;
}

static Charge limit_of(const PlanRequest *request) {
  const DeviceInfo *device = request->device;
  Charge limit = {plan_host_limit(request), MIN(request->device_memory, device->memory_bytes)};
  if (!limit.device)
    limit.device =
        device->shares_host_memory ? MIN(device->memory_bytes, limit.host) : budget_share_of_card(device->memory_bytes);
  if (request->shortage.device_bytes)
    limit.device = MIN(limit.device, request->shortage.device_bytes);
  return limit;
}

static guint64 pinned_limit(const PlanRequest *request) {
  if (request->shortage.pins_nothing)
    return 0;
  return request->shortage.pinned_bytes ? request->shortage.pinned_bytes : G_MAXUINT64;
}

static gboolean pins_memory(const Segment *segment, const DeviceInfo *device) {
  return memory_is_pinned(memory_for(segment->mode->role, device));
}

static guint64 least_unit(const PlanRequest *request) {
  return MAX(MIN_UNIT, round_up(probes_widest_stride(request->shape), 64) + 128);
}

static Segment segment_of(const PlanRequest *request, const TransferMode *mode, guint64 first, guint64 records) {
  const DeviceInfo *device = request->device;
  gboolean stays_put = transfer_stays_put(mode);
  guint64 usual = device->shares_host_memory                     ? SHARED_CHUNK_BYTES
                  : mode == transfer_mode_get(TRANSFER_RESIDENT) ? RESIDENT_CHUNK_BYTES
                                                                 : CARD_CHUNK_BYTES;
  guint64 bytes = request->chunk_bytes ? request->chunk_bytes : MIN(usual, device->largest_buffer);
  guint buffers = request->buffers ? (guint)request->buffers : stays_put ? SCAN_SLOTS : DEFAULT_BUFFERS;
  return (Segment){mode,    first,
                   records, CLAMP(bytes / request->shape.record_bytes, 1, MAX(records, 1)),
                   buffers, .borrows = request->lender && mode->keeps && !stays_put};
}

static Charge charge_of(const PlanRequest *request, const Segment *segment) {
  return segment_charge(segment, request->device, request->shape.record_bytes);
}

/* Shrinks the chunk, unless it was asked for. */
static gboolean fit_segment(const PlanRequest *request, Segment *segment, Charge room) {
  if (pins_memory(segment, request->device))
    room.host = MIN(room.host, pinned_limit(request) - pinned_limit(request) / WORKSPACE_SHARE);
  while (!fits(charge_of(request, segment), room) && !request->chunk_bytes && segment->chunk_records > 1)
    segment->chunk_records /= 2;
  return fits(charge_of(request, segment), room);
}

static void add_segment(Arrangement *arrangement, Segment segment) {
  if (segment.records > 0)
    arrangement->segments[arrangement->segment_count++] = segment;
}

static gboolean fit_split(const PlanRequest *request, TransferId rest_mode, Charge room, Arrangement *arrangement) {
  /* Sized as if all were streamed, the rest's buffers take a quarter of the room at most. */
  Segment rest = segment_of(request, transfer_mode_get(rest_mode), 0, request->records);
  Charge ring_room = {G_MAXUINT64, request->chunk_bytes ? room.device : room.device / 4};
  if (!fit_segment(request, &rest, ring_room))
    return FALSE;
  guint64 kept = (room.device - charge_of(request, &rest).device) / request->shape.record_bytes;
  if (request->chunk_bytes)
    kept -= kept % rest.chunk_records;
  kept = MIN(kept, request->records - request->left_to_others);
  rest.first = kept;
  rest.records -= kept;
  if (!fit_segment(request, &rest, room))
    return FALSE;
  add_segment(arrangement, segment_of(request, transfer_mode_get(TRANSFER_RESIDENT), 0, kept));
  add_segment(arrangement, rest);
  return TRUE;
}

static gboolean may_pin_rest(const PlanRequest *request, Charge room) {
  if (request->lender) {
    const Arrangement *lent = &request->lender->arrangement;
    return lent->segment_count > 0 &&
           lent->segments[lent->segment_count - 1].mode == transfer_mode_get(TRANSFER_PINNED);
  }
  gboolean pays = !plan_request_is_auto(request) || (request->passes >= PASSES_WORTH_PINNING &&
                                                     request->records * request->shape.record_bytes < room.host / 2);
  return pays && !request->shortage.host_refuses_gallery &&
         !memory_charge(memory_for(ROLE_PINNED, request->device), request->device, 1).device;
}

static gboolean fit_mode(const PlanRequest *request, const TransferMode *mode, Charge room, Arrangement *arrangement) {
  Segment whole =
      segment_of(request, mode, 0, request->records - (transfer_stays_put(mode) ? request->left_to_others : 0));
  if (mode == transfer_mode_get(TRANSFER_RESIDENT) &&
      (request->left_to_others || !fits(charge_of(request, &whole), room)))
    return (may_pin_rest(request, room) && fit_split(request, TRANSFER_PINNED, room, arrangement)) ||
           fit_split(request, request->shortage.pins_nothing ? TRANSFER_MAP : TRANSFER_STAGED, room, arrangement);
  if (!fit_segment(request, &whole, room))
    return FALSE;
  add_segment(arrangement, whole);
  return TRUE;
}

/* Gives the workspace a quarter of the budgets, and less if the gallery needs the room. */
static gboolean try_mode(const PlanRequest *request, const TransferMode *mode, Plan *plan) {
  Charge room = plan->limit;
  room.host -= MIN(room.host, request->held_bytes);
  guint64 least = least_unit(request), scarcest = MIN(room.host, room.device);
  if (plan->may_pin)
    scarcest = MIN(scarcest, pinned_limit(request));
  guint64 unit = MIN(scarcest / WORKSPACE_SHARE / WORKSPACE_UNITS, MAX_UNIT);
  for (plan->unit = MAX(unit / 64 * 64, least);; plan->unit = MAX(plan->unit / 128 * 64, least)) {
    Charge work = {WORKSPACE_UNITS * plan->unit, WORKSPACE_UNITS * plan->unit};
    plan->mode = mode;
    plan->arrangement = (Arrangement){.update_bytes = UPDATE_UNITS * plan->unit};
    if (fits(work, room) &&
        fit_mode(request, mode, (Charge){room.host - work.host, room.device - work.device}, &plan->arrangement))
      return TRUE;
    if (plan->unit == least)
      return FALSE;
  }
}

static gboolean try_auto(const PlanRequest *request, Plan *plan) {
  gboolean shared = request->device->shares_host_memory, repeats = request->passes > 1;
  const Shortage *shortage = &request->shortage;
  guint64 bytes = request->records * request->shape.record_bytes;
  gboolean may_copy = !request->is_in_callers_memory || bytes <= MAX_SECOND_COPY_BYTES;
  gboolean host_keeps =
      shared && repeats && may_copy && !shortage->host_refuses_gallery && bytes < plan->limit.host / 4 * 3;
  gboolean wraps_in_place = device_info_maps_in_place(request->device, MEMORY_USE_HOST);
  const struct {
    gboolean suits;
    TransferId mode;
    const char *reason;
  } ladder[] = {
      {host_keeps && wraps_in_place, TRANSFER_ZERO_COPY,
       "the device shares the host's memory, and the gallery is searched more than once"},
      {device_info_maps_in_place(request->device, MEMORY_DEVICE), TRANSFER_MAP,
       "the device shares the host's memory, so chunks are read straight into its buffers"},
      {wraps_in_place, TRANSFER_MAP_HOST_PTR,
       "the device shares the host's memory, but mapping its own buffers copies them"},
      {shared ? host_keeps : repeats, TRANSFER_RESIDENT, "the gallery is searched more than once"},
      {plan->may_pin, TRANSFER_STAGED, "one pass cannot repay pinning or placing the gallery"},
      {TRUE, TRANSFER_MAP, "it needs no pinned memory"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(ladder); i++) {
    plan->reason = shortage->reason ? shortage->reason : ladder[i].reason;
    if (ladder[i].suits && try_mode(request, transfer_mode_get(ladder[i].mode), plan))
      return TRUE;
  }
  return FALSE;
}

static const TransferMode *find_working_mode(const PlanRequest *request) {
  static const TransferId candidates[] = {TRANSFER_PINNED, TRANSFER_STAGED, TRANSFER_MAP};
  for (gsize i = 0; i < G_N_ELEMENTS(candidates); i++) {
    Plan plan = {.limit = limit_of(request)};
    if (transfer_mode_get(candidates[i]) != request->mode && try_mode(request, transfer_mode_get(candidates[i]), &plan))
      return plan.mode;
  }
  return NULL;
}

static const char *charge_note(const PlanRequest *request, const TransferMode *mode) {
  Charge each = memory_charge(memory_for(mode->role, request->device), request->device, 1);
  return mode->keeps && each.host && each.device
             ? ": this driver charges each ALLOC_HOST_PTR or USE_HOST_PTR buffer to device memory too"
             : "";
}

static gboolean explain_misfit(const PlanRequest *request, Charge limit, GError **error) {
  gboolean named = !plan_request_is_auto(request) && request->mode != transfer_mode_get(TRANSFER_RESIDENT);
  const TransferMode *mode =
      named ? request->mode : transfer_mode_get(plan_request_is_auto(request) ? TRANSFER_MAP : TRANSFER_STAGED);
  Segment segment = segment_of(request, mode, 0, request->records);
  fit_segment(request, &segment, (Charge){0});
  Charge role = charge_of(request, &segment);
  role.host += WORKSPACE_UNITS * least_unit(request) + request->held_bytes;
  role.device += WORKSPACE_UNITS * least_unit(request);
  gboolean host = role.host > limit.host;
  const char *side = host ? "host" : "device";
  ShortText needed = size_text(host ? role.host : role.device), allowed = size_text(host ? limit.host : limit.device);

  const TransferMode *other = plan_request_is_auto(request) ? NULL : find_working_mode(request);
  if (other)
    return fail(error, RIFFLE_ERROR_MEMORY,
                "--transfer %s needs %s of %s memory, and may have %s%s; --transfer %s would work",
                request->mode->choice.name, needed.text, side, allowed.text, host ? "" : charge_note(request, mode),
                other->choice.name);
  return fail(error, RIFFLE_ERROR_MEMORY,
              "%s of %s memory is too small for one chunk in each buffer%s and room to work, which need %s; "
              "raise --%s-memory%s",
              allowed.text, side, host && request->held_bytes ? ", the decoded gallery" : "", needed.text, side,
              request->chunk_bytes ? " or lower --chunk" : "");
}

static gboolean check_request(const PlanRequest *request, GError **error) {
  const DeviceInfo *device = request->device;
  gsize record_bytes = request->shape.record_bytes;
  if (request->chunk_bytes && request->chunk_bytes < record_bytes)
    return fail(error, RIFFLE_ERROR_USAGE, "--chunk %s is smaller than one record, which has %zu bytes",
                size_argument(request->chunk_bytes).text, record_bytes);
  if (MIN(request->chunk_bytes / record_bytes, request->records) * record_bytes > device->largest_buffer)
    return fail(error, RIFFLE_ERROR_MEMORY, "--chunk %s is more than the %s that one buffer on %s can hold",
                size_argument(request->chunk_bytes).text, size_text(device->largest_buffer).text, device->name);
  return TRUE;
}

gboolean plan_make(const PlanRequest *request, Plan *plan, GError **error) {
  if (!check_request(request, error))
    return FALSE;
  *plan = (Plan){.limit = limit_of(request), .may_pin = !request->shortage.pins_nothing};
  return (plan_request_is_auto(request) ? try_auto(request, plan) : try_mode(request, request->mode, plan)) ||
         explain_misfit(request, plan->limit, error);
}

PlanNeeds plan_get_needs(const Plan *plan, const DeviceInfo *device, gsize record_bytes) {
  guint64 workspace = WORKSPACE_UNITS * plan->unit;
  PlanNeeds needs = {.device = workspace, .pinned = plan->may_pin ? workspace : 0};
  for (guint i = 0; i < plan->arrangement.segment_count; i++) {
    const Segment *segment = &plan->arrangement.segments[i];
    Charge charge = segment_charge(segment, device, record_bytes);
    needs.device += charge.device;
    if (segment->mode->keeps)
      needs.host_keeps_gallery |= charge.host > 0;
    else if (pins_memory(segment, device))
      needs.pinned += charge.host;
  }
  return needs;
}

char *plan_dup_refusal_advice(const PlanRequest *request) {
  const TransferMode *mode = request->mode;
  if (plan_request_is_auto(request))
    return NULL;
  static const TransferId candidates[] = {TRANSFER_STAGED, TRANSFER_MAP};
  for (gsize i = 0; i < G_N_ELEMENTS(candidates); i++) {
    const TransferMode *other = transfer_mode_get(candidates[i]);
    Plan plan = {.limit = limit_of(request), .may_pin = !request->shortage.pins_nothing};
    gboolean needs_less = mode->keeps || (candidates[i] == TRANSFER_MAP && other != mode);
    if (needs_less && try_mode(request, other, &plan))
      return g_strdup_printf("--transfer %s was refused its memory%s; --transfer %s needs less, and would work",
                             mode->choice.name, charge_note(request, mode), other->choice.name);
  }
  return request->chunk_bytes ? g_strdup("without --chunk, Riffle fits the chunks to the memory that is free") : NULL;
}
