#include "timeline/lane-set.h"

#include "trace/store.h"

#include <string.h>

/* Past this many lanes, all further threads share one lane, and all further queues share another. */
#define MAX_LANES 1024

/* `kind` is a LaneKind among lanes, and a RecordKind among objects and owners. */
typedef struct {
  guint32 kind, process, device, number;
} Place;

static guint hash_place(gconstpointer key) {
  const Place *place = key;
  return ((place->kind * 31 + place->process) * 31 + place->device) * 31 + place->number;
}

static gboolean same_place(gconstpointer one, gconstpointer other) {
  return memcmp(one, other, sizeof(Place)) == 0;
}

static void put(GHashTable *table, Place place, gconstpointer value) {
  g_hash_table_insert(table, g_memdup2(&place, sizeof place), (gpointer)value);
}

void lane_set_init(LaneSet *set) {
  *set = (LaneSet){.lanes = g_ptr_array_new_with_free_func((GDestroyNotify)lane_free),
                   .devices = g_ptr_array_new_with_free_func(g_free),
                   .places = g_hash_table_new_full(hash_place, same_place, g_free, NULL),
                   .objects = g_hash_table_new_full(hash_place, same_place, g_free, g_free),
                   .owners = g_hash_table_new_full(hash_place, same_place, g_free, NULL)};
}

void lane_set_clear(LaneSet *set) {
  g_ptr_array_unref(set->lanes);
  g_ptr_array_unref(set->devices);
  g_hash_table_unref(set->places);
  g_hash_table_unref(set->objects);
  g_hash_table_unref(set->owners);
}

static Place object_place(RecordKind kind, const TraceRecord *record) {
  return (Place){.kind = kind,
                 .process = record->process,
                 .device = kind == RECORD_PROCESS ? 0 : record->device,
                 .number = kind == RECORD_QUEUE ? record->queue : 0};
}

void lane_set_name(LaneSet *set, const TraceRecord *object) {
  if (g_hash_table_size(set->objects) >= TRACE_MAX_OBJECTS)
    g_hash_table_remove_all(set->objects);
  put(set->objects, object_place(object->kind, object), g_memdup2(object, sizeof *object));
}

static const TraceRecord *object_of(const LaneSet *set, RecordKind kind, const TraceRecord *record) {
  static const TraceRecord unknown;
  Place place = object_place(kind, record);
  const TraceRecord *object = g_hash_table_lookup(set->objects, &place);
  return object ? object : &unknown;
}

static const char *numbered(const char *noun, guint32 number, const char *name) {
  g_autofree char *text = g_strdup_printf("%s %u%s%s", noun, number, name ? ": " : "", name ? name : "");
  return g_intern_string(text);
}

static Lane *new_thread_lane(LaneSet *set, const TraceRecord *record) {
  Place place = object_place(RECORD_PROCESS, record);
  const char *owner = g_hash_table_lookup(set->owners, &place);
  if (owner)
    return lane_new(LANE_THREAD, numbered("Thread", record->thread, NULL), owner);
  owner = numbered("Process", record->process, object_of(set, RECORD_PROCESS, record)->name);
  put(set->owners, place, owner);
  return lane_new(LANE_THREAD, "Host", owner);
}

static Lane *new_queue_lane(LaneSet *set, const TraceRecord *record) {
  Place place = object_place(RECORD_DEVICE, record);
  if (!g_hash_table_contains(set->owners, &place)) {
    const TraceRecord *device = object_of(set, RECORD_DEVICE, record);
    put(set->owners, place, numbered("Device", record->device, device->name));
    g_ptr_array_add(set->devices, g_memdup2(device, sizeof *device));
  }
  const TraceRecord *queue = object_of(set, RECORD_QUEUE, record);
  Lane *lane = lane_new(LANE_QUEUE, queue->name ? queue->name : numbered("Queue", record->queue, NULL),
                        g_hash_table_lookup(set->owners, &place));
  lane->out_of_order = (queue->flags & TRACE_QUEUE_OUT_OF_ORDER) != 0;
  lane->number = record->queue;
  return lane;
}

static Lane *new_lane(LaneSet *set, LaneKind kind, const TraceRecord *record) {
  if (kind == LANE_THREAD)
    return new_thread_lane(set, record);
  if (kind == LANE_QUEUE)
    return new_queue_lane(set, record);
  return lane_new(kind, kind == LANE_PHASES ? "Phase" : "Failed", NULL);
}

guint lane_set_find(LaneSet *set, LaneKind kind, const TraceRecord *record) {
  Place place = {.kind = kind};
  if (kind == LANE_THREAD)
    place = (Place){.kind = kind, .process = record->process, .number = record->thread};
  else if (kind == LANE_QUEUE)
    place = (Place){.kind = kind, .process = record->process, .device = record->device, .number = record->queue};
  guint found = GPOINTER_TO_UINT(g_hash_table_lookup(set->places, &place));
  gboolean overflows = !found && set->lanes->len >= MAX_LANES && (kind == LANE_THREAD || kind == LANE_QUEUE);
  if (overflows) {
    place = (Place){.kind = kind, .process = G_MAXUINT32, .device = G_MAXUINT32, .number = G_MAXUINT32};
    found = GPOINTER_TO_UINT(g_hash_table_lookup(set->places, &place));
  }
  if (!found) {
    const char *others = kind == LANE_THREAD ? "Other threads" : "Other queues";
    g_ptr_array_add(set->lanes, overflows ? lane_new(kind, others, "Others") : new_lane(set, kind, record));
    found = set->lanes->len;
    put(set->places, place, GUINT_TO_POINTER(found));
  }
  return found - 1;
}
