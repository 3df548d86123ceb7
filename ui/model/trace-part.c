#include "model/trace-part.h"

#include "model/history.h"

Trace *trace_dup_part(Trace *trace, guint64 first, guint64 end) {
  Trace *part = trace_new_with_tables(history_get_capacity(), trace_get_side_tables(trace));
  g_autofree TraceRecord *batch = g_new(TraceRecord, TRACE_BATCH_RECORDS);
  g_autoptr(GArray) objects = g_array_new(FALSE, FALSE, sizeof(TraceRecord));
  g_autoptr(GHashTable) used_devices = g_hash_table_new(NULL, NULL);
  TracePosition position = {.records = first};
  while (position.records < end) {
    gsize count = trace_read(trace, &position, batch, MIN(end - position.records, TRACE_BATCH_RECORDS));
    for (const TraceRecord *record = batch; record < batch + count; record++) {
      if (record->kind == RECORD_COMMAND)
        g_hash_table_add(used_devices, GUINT_TO_POINTER(record->device));
      if (record_is_object(record))
        g_array_append_vals(objects, record, 1);
      else
        trace_append_imported(part, record);
    }
  }
  /* The rest of the trace may have run on another device, which would count as an idle one here. */
  for (guint i = 0; i < objects->len; i++) {
    const TraceRecord *object = &g_array_index(objects, TraceRecord, i);
    gboolean has_device = object->kind == RECORD_DEVICE || object->kind == RECORD_QUEUE;
    if (!has_device || g_hash_table_contains(used_devices, GUINT_TO_POINTER(object->device)))
      trace_append_imported(part, object);
  }
  trace_set_facts(part, &(TraceFacts){.dropped_records = position.missed});
  return part;
}
