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
  OperationTable *table;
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
  Operation *map = table_get_operation(pairing->table, state->mapped_at - 1);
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

void mappings_pair(OperationTable *table) {
  g_autoptr(GHashTable) buffers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  Pairing pairing = {table, buffers};
  for (guint i = 0; i < table->operations->len; i++)
    follow(&pairing, table_get_operation(table, i), i + 1);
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
static gint64 find_fixed_time(const OperationTable *table) {
  g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(gint64));
  FOR_EACH_OPERATION(operation, table) {
    gint64 time = operation_time(operation);
    if (operation->in_run && is_mapping(operation) && operation->bytes > 0 && operation->bytes < BULK_BYTES)
      g_array_append_val(times, time);
  }
  g_array_sort(times, compare_times);
  return times->len > 0 ? g_array_index(times, gint64, times->len / 2) : 0;
}

gboolean mapping_may_copy(const Operation *operation) {
  return operation->in_run && is_mapping(operation) && !operation->is_setup && operation->bytes >= BULK_BYTES;
}

/* Maps or unmaps with the same flags, memory and alignment. */
typedef struct {
  double bytes, slow_bytes, proven_bytes;
} Group;

typedef struct {
  const Stalls *stalls;
  gint64 fixed_time;
  GHashTable *vouched_maps; /* those whose unmap's event shows that their buffer is not zero-copy */
  Group groups[2][2][2 * TRACE_MAP_INVALIDATE][MEMORY_COUNT];
} CopySearch;

static Group *group_of(CopySearch *search, const Operation *operation) {
  return &search->groups[operation->activity == ACTIVITY_MAP][operation->misaligned][operation->map_flags]
                        [operation->memory];
}

/* Whether its event, with this much of its overhead, lasts as long as a copy. */
static gboolean is_slow(const CopySearch *search, const Operation *operation, gint64 overhead) {
  gint64 least = MAX(shortest_copy(operation), 2 * search->fixed_time);
  return command_time(operation) >= least || command_time(operation) + overhead >= MAX(least, SHORTEST_COPY);
}

/* Time that only the host's clock shows is a copy if the caller worked through it, or if for most of it nobody waited
 * for a core. */
static gboolean is_proven_slow(const CopySearch *search, const Operation *operation) {
  StallParts parts = stalls_get(search->stalls, operation);
  gint64 doubted = parts.waited + (g_hash_table_contains(search->vouched_maps, operation) ? 0 : parts.unknown);
  return is_slow(search, operation, parts.worked) ||
         (2 * doubted < operation->overhead && is_slow(search, operation, operation->overhead - doubted));
}

/* cliloader gives a blocking map no event, and knows nothing of cores. */
static void vouch_for_maps(CopySearch *search, const OperationTable *table) {
  FOR_EACH_OPERATION(unmap, table) {
    Operation *map = unmap->map ? table_get_operation(table, unmap->map - 1) : NULL;
    if (map && !map->has_command && !(map->map_flags & TRACE_MAP_INVALIDATE) && mapping_may_copy(unmap) &&
        is_slow(search, unmap, 0))
      g_hash_table_add(search->vouched_maps, map);
  }
}

static void add_to_group(CopySearch *search, const Operation *operation) {
  Group *group = group_of(search, operation);
  group->bytes += (double)operation->bytes;
  if (is_slow(search, operation, operation->overhead))
    group->slow_bytes += (double)operation->bytes;
  if (is_proven_slow(search, operation))
    group->proven_bytes += (double)operation->bytes;
}

/* One slow map among many like it met a busy machine. Copies make most of their kind slow. */
static void judge(CopySearch *search, Operation *operation, MappingDoubts *doubts) {
  const Group *group = group_of(search, operation);
  if (2 * group->slow_bytes <= group->bytes || !is_slow(search, operation, operation->overhead))
    return;
  StallParts parts = stalls_get(search->stalls, operation);
  if (2 * group->proven_bytes <= group->bytes) {
    operation->overhead -= parts.waited + parts.unknown;
    doubts->on_busy_host += parts.waited;
    doubts->without_evidence += parts.unknown;
    return;
  }
  operation->traffic = operation->activity == ACTIVITY_MAP ? TRAFFIC_DOWNLOAD : TRAFFIC_UPLOAD;
  operation->overhead -= parts.waited;
  doubts->waited_in_copies += parts.waited;
}

MappingDoubts mappings_find_copies(OperationTable *table, const Stalls *stalls) {
  g_autoptr(GHashTable) vouched_maps = g_hash_table_new(NULL, NULL);
  CopySearch search = {stalls, find_fixed_time(table), vouched_maps};
  vouch_for_maps(&search, table);
  FOR_EACH_OPERATION(operation, table) {
    if (mapping_may_copy(operation))
      add_to_group(&search, operation);
  }
  MappingDoubts doubts = {0};
  FOR_EACH_OPERATION(operation, table) {
    if (is_mapping(operation) && (operation->is_setup || !operation->has_command || mapping_may_copy(operation)))
      operation->traffic = TRAFFIC_NONE;
    if (mapping_may_copy(operation))
      judge(&search, operation, &doubts);
  }
  return doubts;
}

Span transfer_span(const Operation *operation) {
  if (!is_copying_map(operation))
    return (Span){operation->begin, operation->end};
  if (operation->has_command && !mapping_event_looks_free(operation)) {
    /* The overhead came before the event, except while the call was returning. */
    gint64 after = CLAMP(operation->call_end - operation->end, 0, operation->overhead);
    return (Span){operation->begin - (operation->overhead - after), operation->end + after};
  }
  /* The copy was made within the call, or else in the wait that followed it. */
  gint64 length = command_time(operation) + operation->overhead;
  if (2 * (operation->call_end - operation->call_begin) >= length)
    return (Span){operation->call_end - length, operation->call_end};
  return (Span){operation->begin, operation->begin + length};
}
