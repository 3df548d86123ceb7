#include "engine/scan/call.h"

#include "support/units.h"

#include <string.h>

#define PROBE_TILE 8
#define GROUPS_A_COMPUTE_UNIT 16
#define SHORTEST_FILTERED_GROUP 256
#define PLAIN_ARGUMENTS 10

static guint64 count_compute_units(const ScanCall *call) {
  return MAX(device_get_info(call->inputs->device)->compute_units, 1);
}

guint64 scan_call_count_busy_groups(const ScanCall *call) {
  return GROUPS_A_COMPUTE_UNIT * count_compute_units(call);
}

/* The processor's filter pays best on long groups, but each core needs some, and a chunk may hold few wide records. */
static guint64 count_record_groups(const ScanCall *call, const Tiling *tiling) {
  guint64 fewest = divide_up(call->record_count, tiling->group_records);
  if (tiling->fewest_filtered == 0)
    return fewest;
  if (call->probe_count < tiling->fewest_filtered)
    return divide_up(call->record_count, tiling->slice_records);
  guint64 cores = count_compute_units(call);
  return MAX(fewest, MIN(round_up(fewest, cores), call->record_count / SHORTEST_FILTERED_GROUP));
}

/* A short scan is split over the probes too, or a few work-groups would emit all its candidates one by one. */
static guint64 probes_a_group(const ScanCall *call, const Tiling *tiling, guint64 record_groups) {
  guint64 probes = call->probe_count;
  guint64 groups = scan_call_count_busy_groups(call);
  guint64 tile = probes >= tiling->fewest_filtered ? MAX(tiling->probe_tile, PROBE_TILE) : PROBE_TILE;
  guint64 share = MAX(round_up(divide_up(probes, divide_up(groups, record_groups)), tile), tile);
  return tiling->group_probes ? MIN(share, tiling->group_probes) : share;
}

static CommandId enqueue(const ScanCall *call, Kernel *kernel, Launch launch, guint64 group_probes, GError **error) {
  Argument arguments[PLAIN_ARGUMENTS + BULK_ARGUMENTS] = {
      {call->records.buffer},          {.number = call->records.offset},
      {.number = call->record_count},  {call->inputs},
      {.number = call->probes_offset}, {.number = call->probe_count},
      {.number = group_probes},        {call->candidates},
      {.number = call->header_base},   {.number = call->capacity}};
  launch.arguments = arguments;
  launch.argument_count = PLAIN_ARGUMENTS;
  if (call->bulk_arguments) {
    memcpy(arguments + PLAIN_ARGUMENTS, call->bulk_arguments, BULK_ARGUMENTS * sizeof *arguments);
    launch.argument_count += BULK_ARGUMENTS;
  }
  return enqueue_kernel(call->enqueue, kernel, launch, error);
}

CommandId scan_call_enqueue(const ScanCall *call, Kernel *kernel, const Tiling *tiling, GError **error) {
  guint64 record_groups = count_record_groups(call, tiling);
  guint64 group_probes = probes_a_group(call, tiling, record_groups);
  Launch launch = {.groups = record_groups * divide_up(call->probe_count, group_probes),
                   .group_size = tiling->group_size,
                   .bytes = call->record_count * call->record_bytes};
  return enqueue(call, kernel, launch, group_probes, error);
}

CommandId scan_call_enqueue_groups(const ScanCall *call, Kernel *kernel, const Tiling *tiling, guint64 groups,
                                   GError **error) {
  return enqueue(call, kernel, (Launch){.groups = groups, .group_size = tiling->select_size}, call->probe_count, error);
}
