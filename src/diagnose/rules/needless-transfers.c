#include "diagnose/rules/needless-transfers.h"

/* Following only a buffer's newest transfers keeps the time linear. */
#define MAX_PARCELS_PER_BUFFER 32
/* Any device can spare this much, to keep a buffer that the program releases now. */
#define SPARE_MEMORY (256 * MIB)
/* Fewer bytes may be equal by chance, as a flag that is read and then reset. */
#define TELLING_BYTES (4 * KIB)
/* No host fills its memory faster, in bytes a second. */
#define BEST_HOST_RATE 100e9
#define NO_PARCEL G_MAXUINT32

/* The bytes that one transfer put into a buffer, or found there. */
typedef struct {
  guint32 transfer, last_use; /* indices of operations */
  guint32 predecessor;        /* the parcel whose bytes it brought to a new buffer, or NO_PARCEL */
  guint32 device;             /* that used it last */
  guint64 allocated_at_release;
  guint is_download : 1;
  guint is_novel : 1;     /* no earlier transfer had these bytes */
  guint is_host_made : 1; /* the first transfer of these bytes was an upload */
  guint is_read : 1;
  guint is_changed : 1;
  /* A kernel was allowed to write it, but had another buffer for its results. Drivers seldom say that an argument is
   * only read. */
  guint is_in_doubt : 1;
  guint is_used_in_doubt : 1; /* a later kernel had it, and so may have depended on such a write */
  guint is_released : 1;
} Parcel;

typedef struct {
  ByteRange range;
  guint32 parcel;
} PlacedParcel;

typedef struct {
  GArray *placed; /* of PlacedParcel, the oldest first */
  guint64 bytes;
  gint64 busy_until;
  guint open_maps;
  gboolean is_touched;
} FollowedBuffer;

/* The bytes that were held just before a release, and that had been allocated by then. */
typedef struct {
  guint64 held, allocated;
} HighWater;

typedef struct {
  const OperationTable *table;
  guint8 *wastes;
  const guint8 *overtaken; /* for each operation */
  GArray *high_waters;     /* each higher than all later ones */
  GArray *parcels;
  GHashTable *buffers; /* id -> FollowedBuffer */
  GHashTable *newest;  /* by `key_of`: the index of a parcel, plus 1 */
  guint64 allocated, held, peak;
  /* The last operation that may have reached any buffer, and when all such have ended. */
  guint32 unknown_at;
  gint64 unknown_until;
} Follower;

static void followed_buffer_free(gpointer data) {
  FollowedBuffer *buffer = data;
  g_array_unref(buffer->placed);
  g_free(buffer);
}

static Parcel *get_parcel(const Follower *follower, guint32 index) {
  return &g_array_index(follower->parcels, Parcel, index);
}

static PlacedParcel *get_placed(const FollowedBuffer *buffer, guint index) {
  return &g_array_index(buffer->placed, PlacedParcel, index);
}

static const Operation *transfer_of(const Follower *follower, const Parcel *parcel) {
  return table_get_operation(follower->table, parcel->transfer);
}

/* Equal for transfers of equal bytes on one device; 0 where the bytes are not known. */
static guint64 key_of(const Follower *follower, const Operation *transfer) {
  guint64 identity = transfer->operands->content;
  if (!follower->table->facts.has_contents)
    identity = transfer->bytes >= BULK_BYTES ? transfer->operands->host_address : 0;
  if (!identity || transfer->activity == ACTIVITY_COPY)
    return 0;
  return identity ^ (transfer->bytes * 0x9e3779b97f4a7c15) ^ (transfer->device * 0xc2b2ae3d27d4eb4f);
}

static void assume_the_worst(Parcel *parcel) {
  parcel->is_read = parcel->is_changed = TRUE;
}

static void forget_oldest(const Follower *follower, FollowedBuffer *buffer, guint count) {
  for (guint i = 0; i < count; i++)
    assume_the_worst(get_parcel(follower, get_placed(buffer, i)->parcel));
  if (count > 0)
    g_array_remove_range(buffer->placed, 0, count);
}

static void forget_before_unknown_use(const Follower *follower, FollowedBuffer *buffer) {
  guint count = 0;
  while (count < buffer->placed->len &&
         get_parcel(follower, get_placed(buffer, count)->parcel)->transfer < follower->unknown_at)
    count++;
  forget_oldest(follower, buffer, count);
}

static void note_end_of_parcel(const Follower *follower, const Parcel *parcel) {
  guint8 *waste = &follower->wastes[parcel->transfer];
  if (!parcel->is_read && (*waste == WASTE_NONE || !follower->table->facts.has_contents))
    *waste = WASTE_UNUSED;
}

/* The host may reach these without a command, and another API one that was made with properties. */
static gboolean can_be_followed(const Operation *allocation) {
  return allocation->memory != MEMORY_SVM && allocation->memory != MEMORY_USE_HOST &&
         !g_str_has_suffix(allocation->name, "WithProperties");
}

static void follow_allocation(Follower *follower, const Operation *allocation) {
  if (allocation->failed || !can_be_followed(allocation))
    return;
  FollowedBuffer *buffer = g_new(FollowedBuffer, 1);
  *buffer = (FollowedBuffer){.placed = g_array_new(FALSE, FALSE, sizeof(PlacedParcel)), .bytes = allocation->bytes};
  g_hash_table_insert(follower->buffers, GSIZE_TO_POINTER(allocation->id), buffer);
  follower->allocated += buffer->bytes;
  follower->held += buffer->bytes;
  follower->peak = MAX(follower->peak, follower->held);
}

static void note_high_water(const Follower *follower) {
  GArray *marks = follower->high_waters;
  while (marks->len > 0 && g_array_index(marks, HighWater, marks->len - 1).held <= follower->held)
    g_array_set_size(marks, marks->len - 1);
  g_array_append_vals(marks, &(HighWater){.held = follower->held, .allocated = follower->allocated}, 1);
}

static void follow_release(Follower *follower, const Operation *release) {
  FollowedBuffer *buffer = g_hash_table_lookup(follower->buffers, GSIZE_TO_POINTER(release->buffer));
  if (!buffer)
    return;
  forget_before_unknown_use(follower, buffer);
  for (guint i = 0; i < buffer->placed->len; i++) {
    Parcel *parcel = get_parcel(follower, get_placed(buffer, i)->parcel);
    parcel->is_released = TRUE;
    parcel->allocated_at_release = follower->allocated;
    note_end_of_parcel(follower, parcel);
  }
  note_high_water(follower);
  follower->held -= buffer->bytes;
  g_hash_table_remove(follower->buffers, GSIZE_TO_POINTER(release->buffer));
}

static gboolean has_other_output(const Accesses *accesses, guint64 buffer) {
  for (guint i = 0; accesses->launch && i < accesses->count; i++) {
    Access access = accesses_get(accesses, i);
    if (access.may_write && access.buffer != buffer)
      return TRUE;
  }
  return FALSE;
}

static void apply_access(const Follower *follower, FollowedBuffer *buffer, const Accesses *accesses, Access access) {
  const Operation *operation = accesses->operation;
  for (guint i = buffer->placed->len; i-- > 0;) {
    const PlacedParcel *placed = get_placed(buffer, i);
    if (!ranges_overlap(placed->range, access.range))
      continue;
    Parcel *parcel = get_parcel(follower, placed->parcel);
    gboolean is_replaced = access.overwrites && range_contains(access.range, placed->range);
    parcel->last_use = operation - table_get_operation(follower->table, 0);
    parcel->device = operation->device;
    parcel->is_read |= access.may_read;
    /* A program that fetches a buffer after a kernel expects results in it. */
    parcel->is_changed |= parcel->is_in_doubt && !accesses->launch;
    parcel->is_used_in_doubt |= parcel->is_in_doubt;
    if (access.may_write && has_other_output(accesses, access.buffer))
      parcel->is_in_doubt = TRUE;
    else if (access.may_write)
      parcel->is_changed = TRUE;
    if (is_replaced)
      note_end_of_parcel(follower, parcel);
    if (is_replaced || (parcel->is_read && parcel->is_changed))
      g_array_remove_index(buffer->placed, i);
  }
}

/* Given the time, the host may make its own bytes again, as when it clears counters that happened to stay at zero. */
static gboolean may_be_made_anew(const Follower *follower, const Parcel *parcel, const Operation *upload) {
  const Operation *download = transfer_of(follower, parcel);
  gint64 arrived = MAX(download->call_end, download->end);
  gint64 time =
      upload->call_begin - arrived - spans_length_between(follower->table->hashing, arrived, upload->call_begin);
  return parcel->is_host_made && to_seconds((double)time) * BEST_HOST_RATE >= (double)upload->bytes;
}

static gboolean sends_back(const Follower *follower, const Parcel *parcel, const Operation *upload) {
  gboolean is_same_memory = transfer_of(follower, parcel)->operands->host_address == upload->operands->host_address;
  return parcel->is_download && !parcel->is_changed && !parcel->is_in_doubt &&
         !may_be_made_anew(follower, parcel, upload) &&
         (parcel->is_novel || (is_same_memory && upload->bytes >= TELLING_BYTES));
}

/* Looks for the upload's bytes in the very place to which it sends them. */
static Waste judge_in_place(const Follower *follower, const FollowedBuffer *buffer, const Operation *upload,
                            Access access) {
  guint64 key = key_of(follower, upload);
  for (guint i = buffer->placed->len; key && access.overwrites && i-- > 0;) {
    const PlacedParcel *placed = get_placed(buffer, i);
    const Parcel *parcel = get_parcel(follower, placed->parcel);
    if (placed->range.begin != access.range.begin || placed->range.end != access.range.end || parcel->is_changed ||
        key_of(follower, transfer_of(follower, parcel)) != key)
      continue;
    if (sends_back(follower, parcel, upload)) {
      follower->wastes[parcel->transfer] = WASTE_ROUND_TRIP;
      return WASTE_ROUND_TRIP;
    }
    if (!parcel->is_download)
      return parcel->is_in_doubt ? WASTE_REPEAT_IN_DOUBT : WASTE_REPEAT;
  }
  return WASTE_NONE;
}

/* Whether to keep the released buffer would have taken the program far beyond its peak. */
static gboolean made_room(const Follower *follower, const Parcel *parcel) {
  guint64 bytes = transfer_of(follower, parcel)->bytes;
  for (guint i = follower->high_waters->len; bytes > SPARE_MEMORY && i-- > 0;) {
    HighWater mark = g_array_index(follower->high_waters, HighWater, i);
    if (mark.allocated <= parcel->allocated_at_release)
      break;
    if (mark.held + bytes > follower->peak + SPARE_MEMORY)
      return TRUE;
  }
  return FALSE;
}

/* A program that streams more data than it holds at once may have released the buffer to make room. */
static gboolean could_be_kept(const Follower *follower, const Parcel *parcel) {
  if (!parcel->is_released)
    return parcel->transfer >= follower->unknown_at;
  return follower->allocated - parcel->allocated_at_release <= MAX(follower->peak, SPARE_MEMORY) &&
         !made_room(follower, parcel);
}

/* Looks for the upload's bytes elsewhere on the device. Whether a new buffer repeats an earlier one is known only once
 * both have been used. */
static void judge_elsewhere(const Follower *follower, Parcel *parcel, guint32 earlier_index,
                            gboolean fills_new_buffer) {
  const Parcel *earlier = get_parcel(follower, earlier_index);
  if (!could_be_kept(follower, earlier))
    return;
  if (sends_back(follower, earlier, transfer_of(follower, parcel))) {
    follower->wastes[earlier->transfer] = WASTE_ROUND_TRIP;
    follower->wastes[parcel->transfer] = fills_new_buffer ? WASTE_ROUND_TRIP_TO_NEW_BUFFER : WASTE_ROUND_TRIP;
  } else if (fills_new_buffer && !earlier->is_download) {
    parcel->predecessor = earlier_index;
  }
}

static void add_parcel(Follower *follower, FollowedBuffer *buffer, guint32 index, ByteRange range) {
  const Operation *transfer = table_get_operation(follower->table, index);
  gboolean is_download = transfer->activity == ACTIVITY_READ;
  gpointer key = GSIZE_TO_POINTER(key_of(follower, transfer));
  if (is_download && !key)
    return;
  guint earlier = key ? GPOINTER_TO_UINT(g_hash_table_lookup(follower->newest, key)) : 0;
  gboolean is_host_made = earlier ? get_parcel(follower, earlier - 1)->is_host_made != 0 : !is_download;
  Parcel parcel = {.transfer = index,
                   .last_use = index,
                   .predecessor = NO_PARCEL,
                   .device = transfer->device,
                   .is_download = is_download,
                   .is_novel = !earlier,
                   .is_host_made = is_host_made && follower->table->facts.has_contents,
                   .is_read = is_download};
  /* Libraries round a buffer's size up. */
  gboolean fills_new_buffer = !buffer->is_touched && transfer->bytes >= buffer->bytes / 2;
  if (earlier && !is_download && follower->wastes[index] == WASTE_NONE)
    judge_elsewhere(follower, &parcel, earlier - 1, fills_new_buffer);
  if (buffer->placed->len == MAX_PARCELS_PER_BUFFER)
    forget_oldest(follower, buffer, 1);
  g_array_append_vals(buffer->placed, &(PlacedParcel){.range = range, .parcel = follower->parcels->len}, 1);
  g_array_append_val(follower->parcels, parcel);
  if (key)
    g_hash_table_insert(follower->newest, key, GUINT_TO_POINTER(follower->parcels->len));
}

static void follow_access(Follower *follower, guint32 index, const Accesses *accesses, Access access) {
  const Operation *operation = accesses->operation;
  FollowedBuffer *buffer = g_hash_table_lookup(follower->buffers, GSIZE_TO_POINTER(access.buffer));
  if (!buffer)
    return;
  forget_before_unknown_use(follower, buffer);
  /* Operations are followed in the order of their calls, which user events and other queues can overturn. */
  gboolean is_in_order =
      operation->end >= MAX(buffer->busy_until, follower->unknown_until) && !follower->overtaken[index];
  if (!is_in_order && access.may_write)
    forget_oldest(follower, buffer, buffer->placed->len);
  gboolean is_certain = is_in_order && buffer->open_maps == 0 && !operation->failed && !operation->unreturned;
  gboolean uploads = is_certain && is_explicit_upload(operation) && access.may_write;
  Waste waste = uploads ? judge_in_place(follower, buffer, operation, access) : WASTE_NONE;
  if (waste != WASTE_NONE)
    follower->wastes[index] = waste;
  /* What follows is judged as if a needless upload had been left out. */
  if (!follower->table->facts.has_contents || waste == WASTE_NONE || waste == WASTE_REPEAT_IN_DOUBT) {
    apply_access(follower, buffer, accesses, access);
    if (uploads || (is_certain && operation->activity == ACTIVITY_READ))
      add_parcel(follower, buffer, index, access.range);
  }
  buffer->is_touched = TRUE;
  buffer->busy_until = MAX(buffer->busy_until, operation->end);
  if (operation->activity == ACTIVITY_MAP && !operation->failed)
    buffer->open_maps++;
  else if (operation->activity == ACTIVITY_UNMAP && !operation->failed && buffer->open_maps > 0)
    buffer->open_maps--;
}

static void follow(Follower *follower, guint32 index) {
  const Operation *operation = table_get_operation(follower->table, index);
  if (operation->activity == ACTIVITY_ALLOCATE)
    follow_allocation(follower, operation);
  else if (operation->activity == ACTIVITY_RELEASE)
    follow_release(follower, operation);
  Accesses accesses = dataflow_get_accesses(follower->table, operation);
  if (accesses.reaches_more) {
    follower->unknown_at = index;
    follower->unknown_until = MAX(follower->unknown_until, operation->end);
  }
  for (guint i = 0; i < accesses.count; i++)
    follow_access(follower, index, &accesses, accesses_get(&accesses, i));
}

/* One buffer can stand for both if kernels changed neither, and the earlier was done with. */
static void judge_new_buffers(const Follower *follower) {
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, follower->buffers);
  for (gpointer buffer = NULL; g_hash_table_iter_next(&iterator, NULL, &buffer);)
    forget_before_unknown_use(follower, buffer);
  for (guint i = 0; i < follower->parcels->len; i++) {
    const Parcel *parcel = get_parcel(follower, i);
    if (parcel->predecessor == NO_PARCEL || !parcel->is_read || parcel->is_changed)
      continue;
    const Parcel *earlier = get_parcel(follower, parcel->predecessor);
    if (!earlier->is_read || earlier->is_changed || earlier->last_use > parcel->transfer ||
        earlier->device != parcel->device)
      continue;
    gboolean is_sure = !earlier->is_used_in_doubt && !parcel->is_used_in_doubt;
    follower->wastes[parcel->transfer] = is_sure ? WASTE_REPEAT_TO_NEW_BUFFER : WASTE_REPEAT_IN_DOUBT;
  }
}

/* Marks each transfer that ended after a later call's command on the same buffer. */
static guint8 *dup_overtaken(const OperationTable *table) {
  guint8 *overtaken = g_malloc0(table->operations->len + 1);
  g_autoptr(GHashTable) first_to_end = g_hash_table_new(NULL, NULL); /* buffer -> Operation, of the later calls */
  gint64 unknown_end = G_MAXINT64;
  for (guint index = table->operations->len; index-- > 0;) {
    Operation *operation = table_get_operation(table, index);
    if (!operation->has_stamps)
      continue;
    Accesses accesses = dataflow_get_accesses(table, operation);
    for (guint i = 0; i < accesses.count; i++) {
      gpointer buffer = GSIZE_TO_POINTER(accesses_get(&accesses, i).buffer);
      const Operation *later = g_hash_table_lookup(first_to_end, buffer);
      if (!later || operation->end <= later->end)
        g_hash_table_insert(first_to_end, buffer, operation);
      overtaken[index] |= !accesses.launch && operation->end > MIN(later ? later->end : G_MAXINT64, unknown_end);
    }
    if (accesses.reaches_more)
      unknown_end = MIN(unknown_end, operation->end);
  }
  return overtaken;
}

const guint8 *table_get_wastes(OperationTable *table) {
  if (table->wastes)
    return table->wastes;
  table->wastes = g_malloc0(table->operations->len + 1);
  g_autoptr(GArray) parcels = g_array_new(FALSE, FALSE, sizeof(Parcel));
  g_autoptr(GHashTable) buffers = g_hash_table_new_full(NULL, NULL, NULL, followed_buffer_free);
  g_autoptr(GHashTable) newest = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) high_waters = g_array_new(FALSE, FALSE, sizeof(HighWater));
  g_autofree guint8 *overtaken = dup_overtaken(table);
  Follower follower = {.table = table,
                       .wastes = table->wastes,
                       .overtaken = overtaken,
                       .high_waters = high_waters,
                       .parcels = parcels,
                       .buffers = buffers,
                       .newest = newest};
  for (guint32 i = 0; i < table->operations->len; i++)
    follow(&follower, i);
  judge_new_buffers(&follower);
  return table->wastes;
}
