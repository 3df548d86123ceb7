#include "diagnose/mappings.h"

/* No link or memcpy is faster. */
#define FASTEST_BYTES_PER_NS 150
/* Waking a thread can take this long. */
#define SHORTEST_COPY (100 * NS_PER_MICROSECOND)

/* Counts are of operations so far, so that a later one is larger. In a trace without buffers, all count as one. */
typedef struct {
  guint allocated_at, used_at, mapped_at;
  gboolean misaligned;
} BufferState;

typedef struct {
  Profile *profile;
  GHashTable *buffers; /* id -> BufferState */
  guint kernel_at, pinned_transfer_at;
} Pairing;

static BufferState *state_of(Pairing *pairing, guint64 buffer) {
  BufferState *state = g_hash_table_lookup(pairing->buffers, GSIZE_TO_POINTER(buffer));
  if (!state) {
    state = g_new0(BufferState, 1);
    g_hash_table_insert(pairing->buffers, GSIZE_TO_POINTER(buffer), state);
  }
  return state;
}

/* A mapping that stayed open as the host's side of transfers was only a way to get pinned memory. */
static void close_mapping(const Pairing *pairing, const BufferState *state, Operation *unmap) {
  Operation *map = profile_get_operation(pairing->profile, state->mapped_at - 1);
  unmap->map = state->mapped_at;
  unmap->map_flags = unmap->map_flags ? unmap->map_flags : map->map_flags;
  gboolean may_be_pinned = memory_is_pinned(map->memory) || map->memory == MEMORY_UNKNOWN;
  unmap->is_setup = may_be_pinned && map->is_setup && pairing->pinned_transfer_at > state->mapped_at;
}

static void follow(Pairing *pairing, Operation *operation, guint count) {
  if (operation->activity == ACTIVITY_KERNEL) {
    pairing->kernel_at = count;
    return;
  }
  if (is_host_transfer(operation) && operation->memory != MEMORY_HEAP)
    pairing->pinned_transfer_at = count;
  if (operation->activity == ACTIVITY_RELEASE && operation->buffer) {
    g_hash_table_remove(pairing->buffers, GSIZE_TO_POINTER(operation->buffer));
  } else if (operation->activity == ACTIVITY_ALLOCATE) {
    BufferState *state = state_of(pairing, operation->buffer);
    state->allocated_at = count;
    state->misaligned = operation->misaligned && operation->memory == MEMORY_USE_HOST;
  } else if (operation->activity == ACTIVITY_MAP) {
    BufferState *state = state_of(pairing, operation->buffer);
    operation->misaligned = state->misaligned;
    /* A trace does not show a kernel's arguments, so any kernel may have filled the buffer. */
    gboolean only_pins = memory_is_pinned(operation->memory) && operation->map_flags != TRACE_MAP_READ;
    operation->is_setup = state->allocated_at > MAX(state->used_at, only_pins ? 0 : pairing->kernel_at);
    state->mapped_at = count;
  } else if (is_command(operation)) {
    BufferState *state = state_of(pairing, operation->buffer);
    state->used_at = count;
    operation->misaligned |= operation->activity == ACTIVITY_UNMAP && state->misaligned;
    if (operation->activity == ACTIVITY_UNMAP && state->mapped_at)
      close_mapping(pairing, state, operation);
  }
}

void mappings_pair(Profile *profile) {
  g_autoptr(GHashTable) buffers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  Pairing pairing = {profile, buffers};
  for (guint i = 0; i < profile->operations->len; i++)
    follow(&pairing, profile_get_operation(profile, i), i + 1);
}

static gint64 shortest_copy(const Operation *operation) {
  return (gint64)(operation->bytes / FASTEST_BYTES_PER_NS);
}

gboolean mapping_event_looks_free(const Operation *operation) {
  return is_mapping(operation) && operation->bytes >= BULK_BYTES && command_time(operation) < shortest_copy(operation);
}

static int compare_times(gconstpointer first, gconstpointer second) {
  gint64 a = *(const gint64 *)first, b = *(const gint64 *)second;
  return (a > b) - (a < b);
}

/* What a map or unmap takes whatever its size: the median of the small ones. */
static gint64 find_fixed_time(const Profile *profile) {
  g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(gint64));
  FOR_EACH_OPERATION(operation, profile) {
    gint64 time = operation_time(operation);
    if (operation->in_run && is_mapping(operation) && operation->bytes > 0 && operation->bytes < BULK_BYTES)
      g_array_append_val(times, time);
  }
  g_array_sort(times, compare_times);
  return times->len > 0 ? g_array_index(times, gint64, times->len / 2) : 0;
}

static gboolean may_copy(const Operation *operation) {
  return operation->in_run && is_mapping(operation) && !operation->is_setup && operation->bytes >= BULK_BYTES;
}

static gboolean is_slow(const Operation *operation, gint64 fixed_time) {
  gint64 least = MAX(shortest_copy(operation), 2 * fixed_time);
  return may_copy(operation) &&
         (command_time(operation) >= least || operation_time(operation) >= MAX(least, SHORTEST_COPY));
}

typedef struct {
  double bytes, slow_bytes;
} Group;

typedef Group Groups[2][2][2 * TRACE_MAP_INVALIDATE][MEMORY_COUNT];

static Group *group_of(Groups groups, const Operation *operation) {
  return &groups[operation->activity == ACTIVITY_MAP][operation->misaligned][operation->map_flags][operation->memory];
}

/* One slow map among many like it met a busy machine. Copies make most of their kind slow. */
void mappings_find_copies(Profile *profile) {
  gint64 fixed_time = find_fixed_time(profile);
  Groups groups = {0};
  FOR_EACH_OPERATION(operation, profile) {
    if (may_copy(operation))
      group_of(groups, operation)->bytes += (double)operation->bytes;
    if (is_slow(operation, fixed_time))
      group_of(groups, operation)->slow_bytes += (double)operation->bytes;
  }
  FOR_EACH_OPERATION(operation, profile) {
    if (!is_mapping(operation))
      continue;
    const Group *group = group_of(groups, operation);
    gboolean copies = is_slow(operation, fixed_time) && 2 * group->slow_bytes > group->bytes;
    operation->traffic = !copies                               ? TRAFFIC_NONE
                         : operation->activity == ACTIVITY_MAP ? TRAFFIC_DOWNLOAD
                                                               : TRAFFIC_UPLOAD;
  }
}
