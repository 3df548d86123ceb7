#include "trace/record.h"

#include <string.h>

#define CACHE_LINE_BYTES 64
#define PAGE_BYTES 4096

PointerClass record_get_pointer_class(const TraceRecord *record) {
  gboolean transfers = record->activity == ACTIVITY_WRITE || record->activity == ACTIVITY_READ;
  gboolean allocates = record->activity == ACTIVITY_ALLOCATE && record->memory != MEMORY_SVM;
  if (!record->host_address || !(transfers || allocates))
    return POINTER_NONE;
  if (allocates && record->memory == MEMORY_USE_HOST)
    return record->host_address % PAGE_BYTES || record->bytes % CACHE_LINE_BYTES ? POINTER_MISALIGNED : POINTER_PINNED;
  if (transfers && record->memory != MEMORY_HEAP)
    return record->memory == MEMORY_UNKNOWN ? POINTER_NONE : POINTER_PINNED;
  return record->host_address % CACHE_LINE_BYTES ? POINTER_MISALIGNED : POINTER_HEAP;
}

Traffic activity_get_traffic(Activity activity) {
  static const Traffic traffic[ACTIVITY_COUNT] = {
      [ACTIVITY_WRITE] = TRAFFIC_UPLOAD, [ACTIVITY_READ] = TRAFFIC_DOWNLOAD, [ACTIVITY_KERNEL] = TRAFFIC_SCAN};
  return traffic[activity];
}

/* These names are stored in trace files. */

const char *activity_name(Activity activity) {
  static const char *const names[ACTIVITY_COUNT] = {
      [ACTIVITY_OTHER] = "other",         [ACTIVITY_WRITE] = "write",       [ACTIVITY_READ] = "read",
      [ACTIVITY_COPY] = "copy",           [ACTIVITY_MAP] = "map",           [ACTIVITY_UNMAP] = "unmap",
      [ACTIVITY_KERNEL] = "kernel",       [ACTIVITY_ALLOCATE] = "allocate", [ACTIVITY_RELEASE] = "release",
      [ACTIVITY_BUILD] = "build",         [ACTIVITY_FLUSH] = "flush",       [ACTIVITY_WAIT] = "wait",
      [ACTIVITY_STAGE] = "stage",         [ACTIVITY_MERGE] = "merge",       [ACTIVITY_PHASE] = "phase",
      [ACTIVITY_SETUP] = "setup",         [ACTIVITY_POLL] = "poll",         [ACTIVITY_USER_EVENT] = "user-event",
      [ACTIVITY_SET_EVENT] = "set-event",
  };
  return names[activity];
}

const char *memory_name(Memory memory) {
  static const char *const names[MEMORY_COUNT] = {
      [MEMORY_UNKNOWN] = "unknown",       [MEMORY_HEAP] = "heap",         [MEMORY_VENDOR_PINNED] = "vendor-pinned",
      [MEMORY_ALLOC_HOST] = "alloc-host", [MEMORY_USE_HOST] = "use-host", [MEMORY_DEVICE] = "device",
      [MEMORY_PERSISTENT] = "persistent", [MEMORY_SVM] = "svm",
  };
  return names[memory];
}

static const GDebugKey fact_words[] = {
    {"measured", FACTS_MEASURED},
    {"device-maps-copy", FACT_DEVICE_MAPS_COPY},
    {"alloc-host-maps-copy", FACT_ALLOC_HOST_MAPS_COPY},
    {"use-host-maps-copy", FACT_USE_HOST_MAPS_COPY},
    {"pinning-gains-nothing", FACT_PINNING_GAINS_NOTHING},
};

MemoryFacts memory_facts_parse(const char *text) {
  g_auto(GStrv) words = g_strsplit(text ? text : "", ",", -1);
  MemoryFacts facts = 0;
  for (gsize i = 0; i < G_N_ELEMENTS(fact_words); i++) {
    if (g_strv_contains((const char *const *)words, fact_words[i].key))
      facts |= fact_words[i].value;
  }
  return facts;
}

char *memory_facts_dup_text(MemoryFacts facts) {
  GString *text = g_string_new(NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(fact_words); i++) {
    if (facts & fact_words[i].value)
      g_string_append_printf(text, "%s%s", text->len > 0 ? "," : "", fact_words[i].key);
  }
  return g_string_free(text, FALSE);
}

gboolean memory_facts_say_maps_copy(MemoryFacts facts, Memory memory) {
  static const MemoryFacts copying[MEMORY_COUNT] = {[MEMORY_DEVICE] = FACT_DEVICE_MAPS_COPY,
                                                    [MEMORY_ALLOC_HOST] = FACT_ALLOC_HOST_MAPS_COPY,
                                                    [MEMORY_USE_HOST] = FACT_USE_HOST_MAPS_COPY};
  return (facts & copying[memory]) != 0;
}

gboolean call_is_barrier(const char *name) {
  return name && (strstr(name, "Barrier") || strstr(name, "Marker"));
}

const char *traffic_name(Traffic traffic) {
  static const char *const names[TRAFFIC_COUNT] = {"none", "upload", "download", "scan"};
  return names[traffic];
}

const char *pointer_class_name(PointerClass class) {
  static const char *const names[POINTER_COUNT] = {"none", "heap", "pinned", "misaligned"};
  return names[class];
}
