#include "transfer/updater.h"

#include "device/kernel.h"
#include "support/units.h"

#include <string.h>

/* A longer patch is split, so that many work-groups share it. */
#define MAX_PIECE_BYTES 4096
#define SCATTER_GROUP 32

/* As in scatter.cl. A pack has these at its front, then the bytes that they point to. */
typedef struct {
  guint64 to;
  guint32 from, length;
} Piece;

struct Updater {
  Device *device;
  const UpdateMode *mode;
  guint64 staging_bytes;
  Buffer *staging, *packed; /* what the host fills, and what the kernel reads if that is another buffer */
  CommandId staging_used;
  guint8 *batch; /* `staging_bytes`, in which `updater_patch` gathers patches; or NULL */
  CommandId batch_used;
};

/* How far packing has come. */
typedef struct {
  const Patch *next, *end;
  guint64 done;
} Cursor;

static const EnqueueInfo update_order = {QUEUE_UPLOAD, "update", TRAFFIC_UPLOAD};

static CommandId write_each(Updater *updater, Buffer *target, const Patch *patches, gsize count, GError **error) {
  CommandId last = 0;
  for (gsize i = 0; i < count && (i == 0 || last); i++) {
    HostSide from = {(void *)patches[i].bytes, MEMORY_HEAP};
    last = enqueue_write(update_order, (Region){target, patches[i].offset}, from, patches[i].length, error);
  }
  return last;
}

static CommandId map_each(Updater *updater, Buffer *target, const Patch *patches, gsize count, GError **error) {
  CommandId last = 0;
  for (gsize i = 0; i < count && (i == 0 || last); i++) {
    if (!buffer_map((EnqueueInfo){QUEUE_UPLOAD, "update"}, (Region){target, patches[i].offset}, patches[i].length,
                    CL_MAP_WRITE_INVALIDATE_REGION, error))
      return 0;
    memcpy(target->mapped, patches[i].bytes, patches[i].length);
    last = enqueue_unmap(update_order, target, error);
  }
  return last;
}

/* Takes the next piece that fits in `room`, or returns one of no length. */
static Patch take_piece(Cursor *cursor, guint64 *room) {
  if (cursor->next == cursor->end || *room <= sizeof(Piece))
    return (Patch){0};
  const Patch *patch = cursor->next;
  guint64 length = MIN(patch->length - cursor->done, MIN(*room - sizeof(Piece), MAX_PIECE_BYTES));
  Patch piece = {patch->offset + cursor->done, length, patch->bytes + cursor->done};
  *room -= sizeof(Piece) + length;
  cursor->done += length;
  if (cursor->done == patch->length)
    *cursor = (Cursor){patch + 1, cursor->end, 0};
  return piece;
}

/* Packs as much as fits, and returns the launch's `groups` and `bytes`. */
static Launch pack(Cursor *cursor, guint8 *into, guint64 bytes) {
  gsize count = 0;
  Cursor ahead = *cursor;
  for (guint64 room = bytes; take_piece(&ahead, &room).length > 0;)
    count++;
  guint64 used = count * sizeof(Piece);
  for (gsize i = 0; i < count; i++) {
    Patch piece = take_piece(cursor, &bytes);
    ((Piece *)into)[i] = (Piece){piece.offset, (guint32)used, (guint32)piece.length};
    if (piece.length > 0)
      memcpy(into + used, piece.bytes, piece.length);
    used += piece.length;
  }
  return (Launch){.groups = count, .bytes = used};
}

static gboolean ensure_staging(Updater *updater, GError **error) {
  Memory memory = memory_for(updater->mode->staging, device_get_info(updater->device));
  gboolean in_place = memory == MEMORY_PERSISTENT;
  /* On NVIDIA its map would overtake a chunk's copy, which would then pass for complete. */
  if (!updater->staging && device_finish(updater->device, error))
    updater->staging =
        (in_place ? memory_allocate : memory_allocate_mapped)(updater->device, memory, updater->staging_bytes, error);
  if (updater->staging && !in_place && !updater->packed)
    updater->packed = memory_allocate(updater->device, MEMORY_DEVICE, updater->staging_bytes, error);
  return updater->staging && (in_place || updater->packed);
}

static gboolean send_pack(Updater *updater, Cursor *cursor, Launch *launch, GError **error) {
  Buffer *staging = updater->staging;
  gboolean writable = updater->packed ? device_wait(updater->device, updater->staging_used, error)
                                      : buffer_map((EnqueueInfo){QUEUE_UPLOAD, "update"}, (Region){staging, 0},
                                                   staging->bytes, CL_MAP_WRITE_INVALIDATE_REGION, error);
  if (!writable)
    return FALSE;
  gint64 begin = clock_now();
  *launch = pack(cursor, staging->mapped, staging->bytes);
  trace_work(device_get_trace(updater->device), ACTIVITY_STAGE, "pack", begin, launch->bytes);
  updater->staging_used = updater->packed ? enqueue_write(update_order, (Region){updater->packed, 0},
                                                          buffer_host_side(staging, 0), launch->bytes, error)
                                          : enqueue_unmap(update_order, staging, error);
  return updater->staging_used != 0;
}

static CommandId scatter(Updater *updater, Buffer *target, const Patch *patches, gsize count, GError **error) {
  Kernel *kernel = kernel_get(updater->device, "scatter", (const char *[]){"scatter.cl", NULL}, "", error);
  if (!kernel || !ensure_staging(updater, error))
    return 0;
  Argument arguments[] = {{target}, {updater->packed ? updater->packed : updater->staging}};
  Cursor cursor = {patches, patches + count, 0};
  CommandId last = 0;
  do {
    Launch launch;
    if (!send_pack(updater, &cursor, &launch, error))
      return 0;
    launch.arguments = arguments;
    launch.argument_count = G_N_ELEMENTS(arguments);
    launch.group_size = MIN(SCATTER_GROUP, kernel_get_largest_group(kernel));
    last = enqueue_kernel((EnqueueInfo){QUEUE_UPLOAD, "scatter"}, kernel, launch, error);
  } while (last && cursor.next != cursor.end);
  return last;
}

enum {
  AUTO,
  WRITE,
  MAP,
  PERSISTENT,
  SCATTER
};

static const UpdateMode modes[] = {
    [AUTO] = {.choice = {"auto", "Patches host memory directly, and device memory by scatter"}},
    [WRITE] = {.choice = {"write", "One write for each update"}, .staging = ROLE_NOTHING, .apply = write_each},
    [MAP] = {.choice = {"map", "One map and unmap for each update"}, .staging = ROLE_NOTHING, .apply = map_each},
    [PERSISTENT] = {.choice = {"persistent", "As scatter, packed straight into AMD's host-visible device memory"},
                    .staging = ROLE_PERSISTENT,
                    .apply = scatter},
    [SCATTER] = {.choice = {"scatter", "Packs the updates, writes them at once and applies them with one kernel"},
                 .staging = ROLE_PINNED,
                 .apply = scatter},
};

const Choices update_choices = CHOICES("update mode", modes);

const char *update_why_lacking(const void *mode, const DeviceInfo *device) {
  return role_why_lacking(((const UpdateMode *)mode)->staging, device);
}

gboolean update_is_auto(const UpdateMode *mode) {
  return !mode || mode == &modes[AUTO];
}

Updater *updater_new(Device *device, const UpdateMode *mode, guint64 staging_bytes) {
  Updater *updater = g_new(Updater, 1);
  *updater = (Updater){device, update_is_auto(mode) ? &modes[SCATTER] : mode, staging_bytes};
  return updater;
}

void updater_free(Updater *updater) {
  if (updater->batch) {
    /* Writes may still be reading it. */
    device_finish(updater->device, NULL);
    budget_return(device_get_budget(updater->device), (Charge){.host = updater->staging_bytes});
    g_free(updater->batch);
  }
  g_clear_pointer(&updater->staging, buffer_free);
  g_clear_pointer(&updater->packed, buffer_free);
  g_free(updater);
}

const UpdateMode *updater_get_mode(const Updater *updater) {
  return updater->mode;
}

CommandId updater_apply(Updater *updater, Buffer *target, const Patch *patches, gsize count, GError **error) {
  return updater->mode->apply(updater, target, patches, count, error);
}

/* The patches' bytes fill the updater's batch from its front, and their list grows down from its end. */
typedef struct {
  Updater *updater;
  Buffer *target;
  CommandId *last;
  guint64 bytes;
  gsize count;
} Batch;

/* The latest patch is the list's first. */
static Patch *list_of(const Batch *batch) {
  return (Patch *)batch->updater->batch + (batch->updater->staging_bytes / sizeof(Patch) - batch->count);
}

static gboolean start_batch(Updater *updater, GError **error) {
  if (updater->batch)
    return device_wait(updater->device, updater->batch_used, error);
  if (!budget_take(device_get_budget(updater->device), (Charge){.host = updater->staging_bytes}, error))
    return FALSE;
  updater->batch = g_malloc(updater->staging_bytes);
  return TRUE;
}

static gboolean send_batch(Batch *batch, GError **error) {
  Updater *updater = batch->updater;
  updater->batch_used = updater_apply(updater, batch->target, list_of(batch), batch->count, error);
  *batch->last = updater->batch_used;
  batch->bytes = 0;
  batch->count = 0;
  return updater->batch_used != 0;
}

static gboolean add_to_batch(Patch patch, gpointer data, GError **error) {
  Batch *batch = data;
  Updater *updater = batch->updater;
  gboolean is_full =
      batch->count > 0 && updater->batch + batch->bytes + patch.length + sizeof(Patch) > (guint8 *)list_of(batch);
  if (is_full && !send_batch(batch, error))
    return FALSE;
  if (batch->count == 0 && !start_batch(updater, error))
    return FALSE;
  patch.bytes = memcpy(updater->batch + batch->bytes, patch.bytes, patch.length);
  batch->bytes += patch.length;
  Patch *latest = list_of(batch);
  if (batch->count > 0 && latest->offset + latest->length == patch.offset) {
    latest->length += patch.length;
  } else {
    batch->count++;
    *list_of(batch) = patch;
  }
  return TRUE;
}

gboolean updater_patch(Updater *updater, Target target, const Updates *updates, CommandId *last, GError **error) {
  Batch batch = {.updater = updater, .target = target.buffer, .last = last};
  if (!updates_visit(updates, target.offset, target.bytes, add_to_batch, &batch, error))
    return FALSE;
  if (batch.count == 0)
    return TRUE;
  return send_batch(&batch, error);
}
