#include "trace/store.h"

#include "support/units.h"
#include "trace/join.h"
#include "trace/record-log.h"

#include <unistd.h>

struct Trace {
  gint64 origin;
  guint32 process;
  guint64 capacity;
  SideTables *side_tables;
  GMutex lock;
  GArray *objects;
  RecordLog *records;
  guint64 length, object_count;
  TraceFacts facts; /* its dropped records do not include those that were replaced here */
  /* One reader at a time joins, under a lock of its own so that it does not hold up the recorders. */
  GMutex join_lock;
  Joiner *joiner;
  guint64 joined; /* how many records have been joined; it changes only under both locks */
};

Trace *trace_new(guint64 capacity) {
  g_autoptr(SideTables) tables = side_tables_new();
  return trace_new_with_tables(capacity, tables);
}

Trace *trace_new_with_tables(guint64 capacity, SideTables *tables) {
  Trace *trace = g_atomic_rc_box_new0(Trace);
  trace->side_tables = side_tables_ref(tables);
  trace->origin = clock_now();
  trace->process = (guint32)getpid();
  trace->capacity = capacity;
  g_mutex_init(&trace->lock);
  g_mutex_init(&trace->join_lock);
  trace->joiner = joiner_new();
  trace->objects = g_array_new(FALSE, FALSE, sizeof(TraceRecord));
  trace->records = record_log_new(capacity);
  return trace;
}

Trace *trace_ref(Trace *trace) {
  return g_atomic_rc_box_acquire(trace);
}

static void trace_clear(gpointer data) {
  Trace *trace = data;
  g_mutex_clear(&trace->lock);
  g_mutex_clear(&trace->join_lock);
  joiner_free(trace->joiner);
  side_tables_unref(trace->side_tables);
  g_array_unref(trace->objects);
  record_log_free(trace->records);
}

void trace_unref(Trace *trace) {
  g_atomic_rc_box_release_full(trace, trace_clear);
}

static TraceRecord *object_at(Trace *trace, guint64 index) {
  guint slot = index % TRACE_MAX_OBJECTS;
  if (slot == trace->objects->len)
    g_array_set_size(trace->objects, slot + 1);
  return &g_array_index(trace->objects, TraceRecord, slot);
}

static GSList *spare_threads;
static GMutex spare_lock;

static void give_up_thread(gpointer thread) {
  g_mutex_lock(&spare_lock);
  spare_threads = g_slist_prepend(spare_threads, thread);
  g_mutex_unlock(&spare_lock);
}

/* A thread takes over the id of one that has ended, so that a thread for each pass makes no lane for each pass. */
static guint32 current_thread(void) {
  static GPrivate own = G_PRIVATE_INIT(give_up_thread);
  gpointer thread = g_private_get(&own);
  if (!thread) {
    g_mutex_lock(&spare_lock);
    thread = spare_threads ? spare_threads->data : GINT_TO_POINTER(gettid());
    spare_threads = g_slist_remove(spare_threads, thread);
    g_mutex_unlock(&spare_lock);
    g_private_set(&own, thread);
  }
  return GPOINTER_TO_UINT(thread);
}

void trace_append_imported(Trace *trace, const TraceRecord *record) {
  g_mutex_lock(&trace->lock);
  if (record_is_object(record)) {
    *object_at(trace, trace->object_count++) = *record;
  } else {
    record_log_append(trace->records, record);
    trace->length++;
  }
  g_mutex_unlock(&trace->lock);
}

/* The open scope of this thread. */
static _Thread_local struct {
  ChunkTag chunk;
  guint32 device;
} scoped;

ChunkScope chunk_scope_open(const Trace *trace, guint32 device, const ChunkTag *chunk) {
  if (trace) {
    scoped.chunk = *chunk;
    scoped.device = device;
  }
  return (ChunkScope){.is_open = trace != NULL};
}

void chunk_scope_close(ChunkScope *scope) {
  if (scope->is_open)
    scoped.chunk = (ChunkTag){0};
}

void trace_append(Trace *trace, const TraceRecord *record) {
  if (!trace)
    return;
  TraceRecord stored = *record;
  if (!stored.process)
    stored.process = trace->process;
  if (!stored.thread)
    stored.thread = current_thread();
  if (scoped.chunk.load && (stored.kind == RECORD_CALL || stored.kind == RECORD_WORK)) {
    stored.chunk = scoped.chunk;
    stored.device = scoped.device;
  }
  stored.begin -= trace->origin;
  stored.end -= trace->origin;
  trace_append_imported(trace, &stored);
}

void trace_work(Trace *trace, Activity activity, const char *name, gint64 begin, guint64 bytes) {
  trace_append(trace, &(TraceRecord){.kind = activity == ACTIVITY_PHASE ? RECORD_PHASE : RECORD_WORK,
                                     .activity = activity,
                                     .name = name,
                                     .bytes = bytes,
                                     .begin = begin,
                                     .end = clock_now()});
}

void trace_phase(Trace *trace, const char *name, gint64 begin) {
  trace_work(trace, ACTIVITY_PHASE, name, begin, 0);
}

gint64 trace_get_origin(const Trace *trace) {
  return trace->origin;
}

SideTables *trace_get_side_tables(const Trace *trace) {
  return trace->side_tables;
}

guint64 trace_get_length(Trace *trace) {
  g_mutex_lock(&trace->lock);
  guint64 length = trace->length;
  g_mutex_unlock(&trace->lock);
  return length;
}

static guint64 oldest_kept(guint64 length, guint64 capacity) {
  return length - MIN(length, capacity);
}

TraceFacts trace_get_facts(Trace *trace) {
  g_mutex_lock(&trace->lock);
  TraceFacts facts = trace->facts;
  facts.dropped_records += oldest_kept(trace->length, trace->capacity);
  g_mutex_unlock(&trace->lock);
  return facts;
}

guint64 trace_get_dropped(Trace *trace) {
  return trace_get_facts(trace).dropped_records;
}

const char *trace_get_program(Trace *trace) {
  return trace_get_facts(trace).program;
}

guint64 trace_get_dropped_elsewhere(Trace *trace) {
  g_mutex_lock(&trace->lock);
  guint64 dropped = trace->facts.dropped_records;
  g_mutex_unlock(&trace->lock);
  return dropped;
}

void trace_set_facts(Trace *trace, const TraceFacts *facts) {
  g_mutex_lock(&trace->lock);
  trace->facts = *facts;
  g_mutex_unlock(&trace->lock);
}

void trace_add_lost(Trace *trace, guint64 count) {
  g_mutex_lock(&trace->lock);
  trace->facts.lost_records += count;
  trace->facts.dropped_records += count;
  g_mutex_unlock(&trace->lock);
}

void trace_set_program(Trace *trace, const char *name) {
  g_mutex_lock(&trace->lock);
  trace->facts.program = g_intern_string(name);
  g_mutex_unlock(&trace->lock);
}

void trace_set_end(Trace *trace, gint64 end) {
  g_mutex_lock(&trace->lock);
  trace->facts.end = end;
  g_mutex_unlock(&trace->lock);
}

void trace_set_recorded(Trace *trace, gboolean has_details, gboolean has_contents) {
  g_mutex_lock(&trace->lock);
  trace->facts.has_details = has_details;
  trace->facts.has_contents = has_contents;
  g_mutex_unlock(&trace->lock);
}

void trace_set_ending(Trace *trace, int signal, gboolean was_stopped) {
  g_mutex_lock(&trace->lock);
  trace->facts.signal = signal;
  trace->facts.was_stopped = was_stopped;
  g_mutex_unlock(&trace->lock);
}

void trace_set_exit_code(Trace *trace, int exit_code) {
  g_mutex_lock(&trace->lock);
  trace->facts.exit_code = exit_code;
  g_mutex_unlock(&trace->lock);
}

static void join_next_batch(Trace *trace) {
  g_mutex_lock(&trace->lock);
  guint64 first = MAX(trace->joined, oldest_kept(trace->length, trace->capacity));
  gsize count = MIN(trace->length - first, TRACE_BATCH_RECORDS);
  g_autofree TraceRecord *batch = g_new(TraceRecord, count);
  record_log_read(trace->records, first, count, batch);
  g_mutex_unlock(&trace->lock);

  if (first > trace->joined)
    joiner_forget_calls(trace->joiner);
  if (count > 0)
    joiner_join(trace->joiner, batch, count);

  g_mutex_lock(&trace->lock);
  record_log_settle(trace->records, first, count, batch);
  trace->joined = first + count;
  g_mutex_unlock(&trace->lock);
}

gsize trace_read(Trace *trace, TracePosition *position, TraceRecord *into, gsize most) {
  g_mutex_lock(&trace->join_lock);
  if (trace->joined < MAX(position->records, oldest_kept(trace_get_length(trace), trace->capacity)) + most)
    join_next_batch(trace);
  g_mutex_unlock(&trace->join_lock);

  gsize count = 0;
  g_mutex_lock(&trace->lock);
  position->objects = MAX(position->objects, oldest_kept(trace->object_count, TRACE_MAX_OBJECTS));
  while (count < most && position->objects < trace->object_count)
    into[count++] = *object_at(trace, position->objects++);
  guint64 next = MAX(position->records, oldest_kept(trace->length, trace->capacity));
  position->missed += next - position->records;
  gsize taken = next < trace->joined ? MIN(trace->joined - next, most - count) : 0;
  record_log_read(trace->records, next, taken, into + count);
  position->records = next + taken;
  g_mutex_unlock(&trace->lock);
  return count + taken;
}
