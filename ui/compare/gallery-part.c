#include "compare/gallery-part.h"

#include "api/values.h"
#include "engine/plan/planner.h"
#include "support/units.h"

static guint64 count_resident(const Plan *plan) {
  const Segment *first = &plan->arrangement.segments[0];
  return first->mode == transfer_mode_get(TRANSFER_RESIDENT) ? first->records : 0;
}

/* The least device memory, up to `most`, in which the plan keeps so many records. */
static guint64 find_budget(PlanRequest request, guint64 resident_records, guint64 most) {
  guint64 too_little = 0;
  while (most - too_little > 1) {
    request.device_memory = too_little + (most - too_little) / 2;
    Plan plan;
    if (plan_make(&request, &plan, NULL) && count_resident(&plan) >= resident_records)
      most = request.device_memory;
    else
      too_little = request.device_memory;
  }
  return most;
}

gboolean gallery_part_fit_options(const GalleryPart *part, RiffleOptions *options, GError **error) {
  if (part->records == part->all_records)
    return TRUE;
  PlanRequest request = {.device = &part->device,
                         .shape = part->shape,
                         .records = part->all_records,
                         .machine_bytes = host_memory_bytes(),
                         .passes = 1,
                         .mode = options->place.transfer,
                         .chunk_bytes = options->place.chunk_bytes,
                         .buffers = options->place.buffers,
                         .device_memory = options->place.device_memory,
                         .host_memory = options->place.host_memory};
  Plan whole;
  if (!plan_make(&request, &whole, error))
    return FALSE;
  guint64 resident = count_resident(&whole);
  if (resident == 0 || resident == part->all_records)
    return TRUE;
  request.records = part->records;
  double share = (double)resident / (double)part->all_records;
  guint64 budget = find_budget(request, (guint64)(share * (double)part->records), whole.limit.device);
  g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT, budget);
  return riffle_options_set(options, "device-memory", text, error);
}
