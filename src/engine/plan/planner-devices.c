/* Shares a gallery among devices. Each keeps its part of what stays put, and all take chunks of the rest. */
#include "engine/plan/planner.h"

#include "support/units.h"

#define FOLLOWER_HOST_BYTES (512 * MIB)

static gboolean is_keeper(const PlanRequest *request, const DeviceInfo *device) {
  if (!plan_request_is_auto(request))
    return transfer_stays_put(request->mode);
  /* A processor beside a card must not be given an equal part, so it only takes what chunks it gets to. */
  return request->passes > 1 && !device->shares_host_memory;
}

static guint64 follower_host_bytes(const PlanRequest *request, guint64 total, guint count) {
  guint64 ring = MAX(request->buffers, 2) * MIN(request->chunk_bytes, total);
  return request->mode && transfer_stays_put(request->mode) ? total / count
                                                            : MIN(total / count, FOLLOWER_HOST_BYTES + ring);
}

static guint64 kept_by(const Plan *plan) {
  const Segment *segment = &plan->arrangement.segments[0];
  return plan->arrangement.segment_count > 0 && transfer_stays_put(segment->mode) ? segment->records : 0;
}

/* Each plan was made as if the gallery began at 0 and no other device kept any of it. */
static void relocate(Plan *plans, guint count, guint64 first, guint64 records, guint64 kept) {
  guint64 next = first;
  for (guint i = 0; i < count; i++) {
    Arrangement *arrangement = &plans[i].arrangement;
    arrangement->first = first;
    arrangement->records = records;
    for (guint j = 0; j < arrangement->segment_count; j++) {
      Segment *segment = &arrangement->segments[j];
      gboolean is_own = transfer_stays_put(segment->mode);
      segment->first = is_own ? next : first + kept;
      segment->records = is_own ? segment->records : records - kept;
      next += is_own ? segment->records : 0;
      arrangement->segment_count -= segment->records == 0;
    }
  }
}

gboolean plan_device_set(const PlanRequest *request, guint64 first, const DeviceInfo *const *devices,
                         const Shortage *shortages, guint count, Plan *plans, GError **error) {
  g_return_val_if_fail(count > 0, FALSE);
  guint keepers = 0;
  for (guint i = 0; i < count; i++)
    keepers += is_keeper(request, devices[i]);
  guint64 host_bytes = plan_host_limit(request), kept = 0;
  guint64 follower_bytes = MAX(follower_host_bytes(request, host_bytes, count), 1);
  for (guint i = 0; i < count; i++) {
    PlanRequest own = *request;
    own.device = devices[i];
    own.shortage = shortages ? shortages[i] : (Shortage){0};
    own.host_memory = i > 0 ? follower_bytes : MAX(host_bytes - MIN(host_bytes, (count - 1) * follower_bytes), 1);
    own.held_bytes = i > 0 ? 0 : request->held_bytes;
    own.lender = i > 0 ? &plans[0] : NULL;
    if (is_keeper(request, devices[i]) && keepers > 0)
      own.left_to_others = request->records - divide_up(request->records - kept, keepers--);
    else if (count > 1)
      own.passes = 1;
    if (!plan_make(&own, &plans[i], error))
      return FALSE;
    kept += kept_by(&plans[i]);
  }
  relocate(plans, count, first, request->records, kept);
  return TRUE;
}
