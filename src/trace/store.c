#include "trace/store.h"

#include "support/units.h"

#include <unistd.h>

/* Growing by pages keeps an append from ever copying the log. */
#define PAGE_RECORDS 4096

struct Trace {
  gint64 origin;
  guint32 process;
  guint64 capacity;
  GMutex lock;
  GArray *objects;
  GPtrArray *pages;
  guint64 length, lost;
  const char *program;
};

Trace *trace_new(guint64 capacity) {
  Trace *trace = g_atomic_rc_box_new0(Trace);
  trace->origin = clock_now();
  trace->process = (guint32)getpid();
  trace->capacity = capacity;
  g_mutex_init(&trace->lock);
  trace->objects = g_array_new(FALSE, FALSE, sizeof(TraceRecord));
  trace->pages = g_ptr_array_new_with_free_func(g_free);
  return trace;
}

Trace *trace_ref(Trace *trace) {
  return g_atomic_rc_box_acquire(trace);
}

static void trace_clear(gpointer data) {
  Trace *trace = data;
  g_mutex_clear(&trace->lock);
  g_array_unref(trace->objects);
  g_ptr_array_unref(trace->pages);
}

void trace_unref(Trace *trace) {
  g_atomic_rc_box_release_full(trace, trace_clear);
}

static TraceRecord *record_at(Trace *trace, guint64 index) {
  guint64 slot = index % trace->capacity;
  if (slot / PAGE_RECORDS == trace->pages->len)
    g_ptr_array_add(trace->pages, g_new(TraceRecord, PAGE_RECORDS));
  TraceRecord *page = trace->pages->pdata[slot / PAGE_RECORDS];
  return page + slot % PAGE_RECORDS;
}

static guint32 current_thread(void) {
  static _Thread_local guint32 thread;
  if (!thread)
    thread = (guint32)gettid();
  return thread;
}

void trace_append(Trace *trace, const TraceRecord *record) {
  if (!trace)
    return;
  TraceRecord stored = *record;
  if (!stored.process)
    stored.process = trace->process;
  if (!stored.thread)
    stored.thread = current_thread();
  g_mutex_lock(&trace->lock);
  if (record_is_object(&stored))
    g_array_append_val(trace->objects, stored);
  else
    *record_at(trace, trace->length++) = stored;
  g_mutex_unlock(&trace->lock);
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

guint64 trace_get_length(Trace *trace) {
  g_mutex_lock(&trace->lock);
  guint64 length = trace->length;
  g_mutex_unlock(&trace->lock);
  return length;
}

static guint64 oldest_kept(guint64 length, guint64 capacity) {
  return length - MIN(length, capacity);
}

guint64 trace_get_dropped(Trace *trace) {
  return oldest_kept(trace_get_length(trace), trace->capacity) + trace_get_lost(trace);
}

void trace_add_lost(Trace *trace, guint64 count) {
  g_mutex_lock(&trace->lock);
  trace->lost += count;
  g_mutex_unlock(&trace->lock);
}

guint64 trace_get_lost(Trace *trace) {
  g_mutex_lock(&trace->lock);
  guint64 lost = trace->lost;
  g_mutex_unlock(&trace->lock);
  return lost;
}

void trace_set_program(Trace *trace, const char *command_line) {
  g_atomic_pointer_set(&trace->program, g_intern_string(command_line));
}

const char *trace_get_program(Trace *trace) {
  return g_atomic_pointer_get(&trace->program);
}

gsize trace_read(Trace *trace, TracePosition *position, TraceRecord *into, gsize most) {
  gsize count = 0;
  g_mutex_lock(&trace->lock);
  while (count < most && position->objects < trace->objects->len)
    into[count++] = g_array_index(trace->objects, TraceRecord, position->objects++);
  position->records = MAX(position->records, oldest_kept(trace->length, trace->capacity));
  while (count < most && position->records < trace->length)
    into[count++] = *record_at(trace, position->records++);
  g_mutex_unlock(&trace->lock);
  return count;
}
