#include "engine/bulk/launch.h"

#include "support/units.h"

/* As in kernels/narrow.cl and kernels/tiles.cl. */
#define ITEMS_A_VECTOR 8
#define PACKED_BYTES_AN_ITEM 16

typedef struct {
  BulkSpace *space;
  const ScanProgram *program;
  const BulkScan *scan;
  ScanCall call;
  Argument arguments[BULK_ARGUMENTS];
} Launcher;

/* Sets BULK_PARAMETERS of kernels/emit.cl, for records that start at `first` in the part. */
static void set_arguments(Launcher *launcher, Stage stage, guint64 first) {
  const BulkSpace *space = launcher->space;
  const BulkLayout *layout = launcher->scan->layout;
  const Tiling *tiling = &launcher->program->bulk.tiling;
  const Argument arguments[BULK_ARGUMENTS] = {
      {space->scratch},
      {.number = layout->lists_offset},
      {.number = stage.rank ? bulk_layout_list_capacity(layout, launcher->call.probe_count) : 0},
      {.number = stage.shift},
      {.number = stage.rank},
      {launcher->call.inputs}, /* again, for the kernel that writes the limits */
      {.number = (guint64)scoring_clamp_limit(&launcher->program->scoring, KEY_NOTHING)},
      {.number = layout->survivor_capacity},
      {.number = layout->probe_terms_offset},
      {.number = layout->probe_rows_offset},
      {.number = layout->tiles_offset},
      {tiling->narrows ? space->narrowed : space->scratch},
      {.number = layout->norms_offset + first * sizeof(float)},
      {.number = layout->rows_offset + first * tiling->narrow_bytes}};
  for (gsize i = 0; i < BULK_ARGUMENTS; i++)
    launcher->arguments[i] = arguments[i];
  launcher->call.bulk_arguments = launcher->arguments;
}

static CommandId run(const Launcher *launcher, ScanCall call, Kernel *kernel, const char *label, guint64 items,
                     GError **error) {
  const Tiling *tiling = &launcher->program->bulk.tiling;
  call.enqueue = (EnqueueInfo){QUEUE_COMPUTE, label};
  return scan_call_enqueue_groups(&call, kernel, tiling, divide_up(items, tiling->select_size), error);
}

/* Every batch of probes scans the same copy of a part. */
static gboolean narrow_part(Launcher *launcher, GError **error) {
  const BulkProgram *bulk = &launcher->program->bulk;
  const Part *part = &launcher->scan->part;
  if (launcher->space->narrowed_serial == part->serial)
    return TRUE;
  launcher->space->narrowed_serial = part->serial;
  set_arguments(launcher, (Stage){0}, 0);
  ScanCall call = launcher->call;
  call.records.offset -= launcher->scan->first_in_part * call.record_bytes;
  call.record_count = part->records;
  return run(launcher, call, bulk->find_centre, "centre", 1, error) &&
         run(launcher, call, bulk->narrow_records, "narrow", part->records * ITEMS_A_VECTOR, error);
}

static gboolean prepare_probes(Launcher *launcher, GError **error) {
  const BulkProgram *bulk = &launcher->program->bulk;
  guint64 probes = launcher->call.probe_count;
  guint64 packed_bytes = round_up(probes, TILE_PROBES) * bulk->tiling.narrow_bytes;
  set_arguments(launcher, (Stage){0}, 0);
  if (bulk->narrow_probes &&
      !run(launcher, launcher->call, bulk->narrow_probes, "narrow", probes * ITEMS_A_VECTOR, error))
    return FALSE;
  return !bulk->pack_probes ||
         run(launcher, launcher->call, bulk->pack_probes, "pack", packed_bytes / PACKED_BYTES_AN_ITEM, error);
}

static gboolean run_scan(const Launcher *launcher, const ScanCall *call, GError **error) {
  const BulkProgram *bulk = &launcher->program->bulk;
  if (bulk->pack_limits &&
      !run(launcher, *call, bulk->pack_limits, "pack", round_up(call->probe_count, TILE_PROBES), error))
    return FALSE;
  return scan_call_enqueue(call, bulk->scan, &bulk->tiling, error) != 0;
}

static CommandId run_stage(Launcher *launcher, Stage stage, GError **error) {
  const BulkProgram *bulk = &launcher->program->bulk;
  guint64 group_size = bulk->tiling.select_size;
  set_arguments(launcher, stage, launcher->scan->first_in_part);
  ScanCall call = launcher->call;
  call.record_count >>= stage.shift;
  if (stage.shift > 0)
    call.enqueue = (EnqueueInfo){QUEUE_COMPUTE, "sample"};
  gboolean is_unfiltered = stage.rank > 0 && call.record_count <= bulk->tiling.most_unfiltered;
  if (!is_unfiltered && !run_scan(launcher, &call, error))
    return 0;
  if (stage.rank == 0)
    return run(launcher, call, bulk->score, "score", scan_call_count_busy_groups(&call) * group_size, error);
  return run(launcher, call, bulk->select, "select", call.probe_count * group_size, error);
}

CommandId bulk_launch(BulkSpace *space, const ScanProgram *program, const ScanCall *call, const BulkScan *scan,
                      GError **error) {
  Launcher launcher = {.space = space, .program = program, .scan = scan, .call = *call};
  /* The queue runs in order, so only its first command need wait for the records and the inputs. */
  EnqueueInfo first = {QUEUE_COMPUTE, "tally", .after = {call->enqueue.after[0], call->enqueue.after[1]}};
  launcher.call.enqueue.after[0] = launcher.call.enqueue.after[1] = 0;
  if (!enqueue_zero(first, (Region){space->scratch, 0}, scan->layout->probe_terms_offset, error))
    return 0;
  if ((program->bulk.tiling.narrows && !narrow_part(&launcher, error)) || !prepare_probes(&launcher, error))
    return 0;
  if (scan->stages.count == 0)
    return run_stage(&launcher, (Stage){0}, error);
  CommandId last = 0;
  for (guint i = scan->stages.count; i-- > 0;) {
    last = run_stage(&launcher, scan->stages.stages[i], error);
    if (!last)
      return 0;
  }
  return last;
}
