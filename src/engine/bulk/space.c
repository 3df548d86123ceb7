#include "engine/bulk/space.h"

#include "engine/bulk/stages.h"
#include "engine/scan/workspace.h"
#include "support/error.h"
#include "support/units.h"
#include "transfer/memory.h"

#define ALIGNMENT 128
/* The lists take between so many units of the workspace. */
#define MOST_UNITS 32
#define FEWEST_UNITS 4
/* These are left for what a search may allocate later. */
#define SPARED_UNITS (2 * SAMPLE_UNITS + 2 * UPDATE_UNITS)
#define MAX_NARROWED_BYTES GIB
#define FEWEST_PART_RECORDS 1024
/* A work-group sorts a whole list, so a longer one would hold up its launch. */
#define MAX_LIST_CAPACITY 16384
/* The filters on tensor cores fetch up to so much past the last tile of probes. */
#define OVERREAD_BYTES (32 * KIB)
#define SURVIVOR_BYTES 8

static guint64 bytes_of(const Buffer *buffer) {
  return buffer ? buffer->bytes : 0;
}

static guint64 spare_bytes(Device *device, guint64 unit) {
  guint64 room = device_get_room(device), unheld = room - MIN(room, SPARED_UNITS * unit);
  return MIN(unheld, device_get_info(device)->largest_buffer);
}

/* Tries ever smaller sizes from `wanted` down to `least`, as long as they are more than the buffer has. */
static gboolean grow(Device *device, Buffer **buffer, guint64 wanted, guint64 least, GError **error) {
  for (guint64 bytes = wanted; bytes >= least && bytes > bytes_of(*buffer); bytes /= 2) {
    g_autoptr(GError) cause = NULL;
    Buffer *larger = memory_allocate_touched(device, MEMORY_DEVICE, bytes, &cause);
    if (larger) {
      g_clear_pointer(buffer, buffer_free);
      *buffer = larger;
    } else if (!g_error_matches(cause, RIFFLE_ERROR, RIFFLE_ERROR_MEMORY)) {
      g_propagate_error(error, g_steal_pointer(&cause));
      return FALSE;
    }
  }
  return TRUE;
}

static void lay_out_probes(const BulkNeed *need, BulkLayout *layout) {
  const Tiling *tiling = &need->program->bulk.tiling;
  guint64 probes = round_up(need->probes, TILE_PROBES);
  layout->probe_terms_offset = round_up(MAX_STAGES * sizeof(guint32) + need->probes * sizeof(guint64), ALIGNMENT);
  layout->probe_rows_offset = layout->probe_terms_offset + (tiling->filters ? probes * sizeof(float) : 0);
  layout->tiles_offset =
      layout->probe_rows_offset + (tiling->narrows ? need->probes * (guint64)tiling->narrow_bytes : 0);
  layout->lists_offset = layout->tiles_offset + (tiling->packs ? probes * tiling->narrow_bytes + OVERREAD_BYTES : 0);
}

static guint64 listed_bytes(const BulkNeed *need) {
  return need->program->bulk.tiling.filters ? sizeof(guint32) : sizeof(Candidate);
}

static gboolean prepare_narrowed(BulkSpace *space, Device *device, const BulkNeed *need, BulkLayout *layout,
                                 GError **error) {
  guint64 each = need->program->bulk.tiling.narrow_bytes + sizeof(float);
  layout->norms_offset = round_up(need->program->scoring.shape.dimension, SLAB_LANES) * sizeof(double);
  guint64 fixed = layout->norms_offset + ALIGNMENT;
  guint64 least = fixed + each * MIN(need->chunk_records, FEWEST_PART_RECORDS);
  guint64 wanted = MAX(MIN(fixed + each * need->chunk_records, MAX_NARROWED_BYTES), least);
  if (!grow(device, &space->narrowed, MIN(wanted, spare_bytes(device, need->unit)), least, error))
    return FALSE;
  space->narrowed_serial = 0;
  layout->part_records = bytes_of(space->narrowed) >= least ? (space->narrowed->bytes - fixed) / each : 0;
  layout->rows_offset = layout->norms_offset + round_up(layout->part_records * sizeof(float), ALIGNMENT);
  return TRUE;
}

gboolean bulk_space_prepare(BulkSpace *space, Device *device, const BulkNeed *need, BulkLayout *layout,
                            GError **error) {
  gboolean narrows = need->program->bulk.tiling.narrows;
  *layout = (BulkLayout){.part_records = G_MAXUINT64};
  lay_out_probes(need, layout);
  guint64 useful = MIN(MOST_UNITS * need->unit, need->probes * listed_bytes(need) * MAX_LIST_CAPACITY);
  guint64 least = layout->lists_offset + MIN(FEWEST_UNITS * need->unit, useful);
  guint64 allowed = spare_bytes(device, need->unit) / (narrows ? 2 : 1);
  if (!grow(device, &space->scratch, MIN(layout->lists_offset + useful, allowed), least, error))
    return FALSE;
  if (bytes_of(space->scratch) < least)
    return TRUE;
  layout->listed_capacity = (space->scratch->bytes - layout->lists_offset) / listed_bytes(need);
  layout->survivor_capacity = (space->scratch->bytes - layout->lists_offset) / SURVIVOR_BYTES;
  if (narrows && !prepare_narrowed(space, device, need, layout, error))
    return FALSE;
  layout->most_probes = layout->part_records > 0 ? need->probes : 0;
  return TRUE;
}

void bulk_space_clear(BulkSpace *space) {
  g_clear_pointer(&space->scratch, buffer_free);
  g_clear_pointer(&space->narrowed, buffer_free);
}

guint32 bulk_layout_most_selecting(const BulkLayout *layout, guint wanted) {
  /* A list's length varies by chance, above all where few are wanted, and ties with the limit lengthen it. */
  guint64 list_capacity = 4 * stages_expect(wanted) + 512;
  return (guint32)MIN(layout->listed_capacity / list_capacity, layout->most_probes);
}

guint64 bulk_layout_list_capacity(const BulkLayout *layout, guint32 probes) {
  return MIN(layout->listed_capacity / probes, MAX_LIST_CAPACITY);
}
