#include "diagnose/coverage.h"

/* What the cures know of one process. Each has a layer of its own. */
typedef struct {
  guint64 stageable_bytes; /* so far */
  GHashTable *spares;      /* size -> how many buffers of it the pool holds */
  guint32 writing_queue;
  guint64 writes_in_run;
  GHashTable *threads_with_source; /* those whose latest program was made from source */
} Process;

typedef struct {
  const OperationTable *table;
  GHashTable *allocations; /* buffer -> the Operation that made it, until it is released */
  GHashTable *with_events; /* the ids of calls that have a wait list, or that are in one */
} Survey;

static gboolean is_named(const Operation *operation, const char *name) {
  return g_str_equal(operation->name, name);
}

static const Operation *find_allocation(const Survey *survey, const Operation *operation) {
  return g_hash_table_lookup(survey->allocations, GSIZE_TO_POINTER(operation->buffer));
}

/* Whether it reads or writes a buffer or an image of the device's own, on an in-order queue. */
static gboolean is_ordinary_transfer(const Survey *survey, const Operation *operation) {
  if (!g_str_has_prefix(operation->name, "clEnqueueWrite") && !g_str_has_prefix(operation->name, "clEnqueueRead"))
    return FALSE;
  if (g_hash_table_contains(survey->table->unordered_queues, GUINT_TO_POINTER(operation->queue)))
    return FALSE;
  const Operation *allocation = find_allocation(survey, operation);
  return !allocation || !memory_is_pinned(allocation->memory);
}

static gboolean makes_plain_buffer(const Operation *operation) {
  return operation->activity == ACTIVITY_ALLOCATE && operation->memory == MEMORY_DEVICE &&
         (is_named(operation, "clCreateBuffer") || is_named(operation, "clCreateBufferWithProperties"));
}

static gboolean follow_stage(const Survey *survey, Process *process, const Operation *operation) {
  if (operation->bytes < STAGE_MIN_BYTES)
    return FALSE;
  const TracedDevice *device = device_of(survey->table, operation);
  if (device->shares_host_memory || device->link.facts & FACT_PINNING_GAINS_NOTHING)
    return FALSE;
  gboolean may_be_heap = operation->memory == MEMORY_HEAP || operation->memory == MEMORY_UNKNOWN;
  gboolean moves_heap = is_host_transfer(operation) && may_be_heap && is_ordinary_transfer(survey, operation);
  if (!moves_heap && !(makes_plain_buffer(operation) && allocation_copies(operation)))
    return FALSE;
  process->stageable_bytes += operation->bytes;
  return process->stageable_bytes >= STAGE_START_BYTES;
}

static gboolean follow_pool(const Survey *survey, Process *process, const Operation *operation) {
  gboolean releases = operation->activity == ACTIVITY_RELEASE;
  const Operation *allocation = releases ? find_allocation(survey, operation) : operation;
  if (!allocation || !makes_plain_buffer(allocation))
    return FALSE;
  gboolean is_shared = device_of(survey->table, allocation)->shares_host_memory;
  if (allocation->bytes < (is_shared ? POOL_MIN_SHARED_BYTES : POOL_MIN_BYTES))
    return FALSE;
  gpointer size = GSIZE_TO_POINTER(allocation->bytes);
  guint spares = GPOINTER_TO_UINT(g_hash_table_lookup(process->spares, size));
  if (!releases && spares == 0)
    return FALSE;
  g_hash_table_insert(process->spares, size, GUINT_TO_POINTER(releases ? spares + 1 : spares - 1));
  return !releases;
}

/* A trace shows that a write had an event only where something waited for it. */
static gboolean is_batchable(const Survey *survey, const Operation *operation) {
  return operation->activity == ACTIVITY_WRITE && operation->bytes <= BATCH_MAX_BYTES &&
         is_named(operation, "clEnqueueWriteBuffer") && is_ordinary_transfer(survey, operation) &&
         !g_hash_table_contains(survey->with_events, GSIZE_TO_POINTER(operation->id));
}

static gboolean ends_batch(const Operation *operation) {
  return is_command(operation) || operation->activity == ACTIVITY_WAIT || operation->activity == ACTIVITY_FLUSH ||
         operation->activity == ACTIVITY_POLL;
}

static gboolean follow_batch(const Survey *survey, Process *process, const Operation *operation) {
  if (!is_batchable(survey, operation)) {
    if (ends_batch(operation))
      process->writes_in_run = 0;
    return FALSE;
  }
  if (operation->queue != process->writing_queue)
    process->writes_in_run = 0;
  process->writing_queue = operation->queue;
  process->writes_in_run++;
  return process->writes_in_run > BATCH_START_WRITES;
}

/* A trace does not say which program a build was of, so it is taken to be the one that its thread made last. */
static gboolean follow_builds(const Survey *survey, Process *process, const Operation *operation) {
  gpointer thread = GUINT_TO_POINTER(operation->thread);
  if (operation->activity == ACTIVITY_SETUP && is_named(operation, "clCreateProgramWithSource"))
    g_hash_table_add(process->threads_with_source, thread);
  else if (operation->activity == ACTIVITY_SETUP && g_str_has_prefix(operation->name, "clCreateProgramWith"))
    g_hash_table_remove(process->threads_with_source, thread);
  return operation->is_rebuild && is_named(operation, "clBuildProgram") &&
         g_hash_table_contains(process->threads_with_source, thread);
}

/* Each sees every call that succeeded, in order, and says whether its cure would act on it. */
static gboolean (*const followers[CURE_COUNT])(const Survey *survey, Process *process, const Operation *operation) = {
    [CURE_STAGE] = follow_stage,
    [CURE_POOL] = follow_pool,
    [CURE_BATCH] = follow_batch,
    [CURE_BUILDS] = follow_builds,
};

static void process_free(gpointer data) {
  g_autofree Process *process = data;
  g_hash_table_unref(process->spares);
  g_hash_table_unref(process->threads_with_source);
}

static Process *find_process(GHashTable *processes, guint32 number) {
  Process *process = g_hash_table_lookup(processes, GUINT_TO_POINTER(number));
  if (!process) {
    process = g_new(Process, 1);
    *process = (Process){.spares = g_hash_table_new(NULL, NULL), .threads_with_source = g_hash_table_new(NULL, NULL)};
    g_hash_table_insert(processes, GUINT_TO_POINTER(number), process);
  }
  return process;
}

static GHashTable *dup_ids_with_events(const OperationTable *table) {
  GHashTable *ids = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < table->dependencies->len; i++) {
    const Dependency *dependency = &g_array_index(table->dependencies, Dependency, i);
    g_hash_table_add(ids, GSIZE_TO_POINTER(dependency->waiter));
    g_hash_table_add(ids, GSIZE_TO_POINTER(dependency->awaited));
  }
  return ids;
}

static guint8 *dup_cures(const OperationTable *table) {
  g_autoptr(GHashTable) processes = g_hash_table_new_full(NULL, NULL, NULL, process_free);
  g_autoptr(GHashTable) allocations = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) with_events = dup_ids_with_events(table);
  Survey survey = {.table = table, .allocations = allocations, .with_events = with_events};
  guint8 *cures = g_new0(guint8, table->operations->len);
  for (guint i = 0; i < table->operations->len; i++) {
    Operation *operation = table_get_operation(table, i);
    if (operation->failed)
      continue;
    Process *process = find_process(processes, process_of(table, operation));
    for (CureId cure = 0; cure < CURE_COUNT; cure++) {
      if (followers[cure](&survey, process, operation))
        cures[i] |= 1U << cure;
    }
    if (operation->activity == ACTIVITY_ALLOCATE && operation->buffer)
      g_hash_table_insert(allocations, GSIZE_TO_POINTER(operation->buffer), operation);
    else if (operation->activity == ACTIVITY_RELEASE)
      g_hash_table_remove(allocations, GSIZE_TO_POINTER(operation->buffer));
  }
  return cures;
}

gboolean cure_acts_on(CureId cure, OperationTable *table, const Operation *operation) {
  if (table->is_own)
    return FALSE;
  if (!table->cures)
    table->cures = dup_cures(table);
  return (table->cures[operation - table_get_operation(table, 0)] & 1U << cure) != 0;
}
