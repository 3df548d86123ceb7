#include "trace/chrome-arguments.h"

#include "support/units.h"
#include "trace/json-text.h"

#include <string.h>

/* Even if every byte is escaped, the event is then shorter than the longest that a reader takes. */
#define LONGEST_LOG_BYTES (2 * MIB)

static void add_call(GString *json, const TraceRecord *call) {
  json_text_add_known_count(json, "device", call->device);
  json_text_add_known_count(json, "queue", call->queue);
  json_text_add_known_count(json, "flags", call->flags);
  json_text_add_known_count(json, "buffer", call->buffer);
  json_text_add_known_count(json, "offset", call->offset);
  if (call->activity != ACTIVITY_KERNEL && call->activity != ACTIVITY_BUILD)
    json_text_add_known_count(json, "row_bytes", call->row_bytes);
  json_text_add_known_count(json, "other_buffer", call->other_buffer);
  json_text_add_known_count(json, "host_address", call->host_address);
  PointerClass class = record_get_pointer_class(call);
  if (class)
    json_text_add_string(json, "host_pointer", pointer_class_name(class));
  json_text_add_flag(json, "blocking", call->blocking != 0);
  json_text_add_flag(json, "enqueued", call->enqueued != 0);
  json_text_add_flag(json, "unreturned", call->unreturned != 0);
  if (call->processor_time)
    json_text_add_microseconds(json, "processor_time", call->processor_time);
  if (call->pause_processor_time)
    json_text_add_microseconds(json, "pause_processor_time", call->pause_processor_time);
  json_text_add_known_count(json, "wait_count", call->wait_count);
  if (!call->waits[0])
    return;
  json_text_open(json, "waits", '[');
  for (gsize i = 0; i < TRACE_MAX_WAITS && call->waits[i]; i++)
    json_text_add_count(json, NULL, call->waits[i]);
  json_text_close(json, ']');
}

static void add_command(GString *json, const TraceRecord *command) {
  json_text_add_microseconds(json, "queued", command->queued);
  json_text_add_microseconds(json, "submitted", command->submitted);
  json_text_open(json, "stamps", '[');
  for (gsize i = 0; i < STAMP_COUNT; i++)
    json_text_add_wide_count(json, NULL, command->stamps[i]);
  json_text_close(json, ']');
}

static void add_chunk(GString *json, const TraceRecord *record) {
  json_text_add_count(json, "chunk", record->chunk.number);
  json_text_add_count(json, "first_record", record->chunk.first_record);
  json_text_add_count(json, "records", record->chunk.records);
  json_text_add_known_count(json, "chunk_buffer", record->chunk.buffer);
  json_text_add_count(json, "load", record->chunk.load);
  if (record->kind == RECORD_WORK)
    json_text_add_known_count(json, "device", record->device);
}

void arguments_add_event(GString *json, const TraceRecord *record) {
  json_text_add_known_count(json, "id", record->id);
  json_text_add_string(json, "activity", activity_name(record->activity));
  json_text_add_known_string(json, "label", record->label);
  json_text_add_known_count(json, "bytes", record->bytes);
  if (record->memory)
    json_text_add_string(json, "memory", memory_name(record->memory));
  if (record->traffic)
    json_text_add_string(json, "traffic", traffic_name(record->traffic));
  if (record->status)
    json_text_add_integer(json, "status", record->status);
  if (record->content)
    json_text_add_wide_count(json, "content", record->content);
  if (record->chunk.load)
    add_chunk(json, record);
  if (record->kind == RECORD_COMMAND)
    add_command(json, record);
  else if (record->kind == RECORD_CALL)
    add_call(json, record);
}

static void add_rate(GString *json, const char *key, double bytes_a_second) {
  if (bytes_a_second >= 1 && bytes_a_second < (double)G_MAXINT64)
    json_text_add_count(json, key, (guint64)bytes_a_second);
}

void arguments_add_device(GString *json, const TraceRecord *device) {
  const DeviceLink *link = &device->link;
  json_text_add_count(json, "device", device->device);
  json_text_add_string(json, "name", device->name);
  json_text_add_boolean(json, "shares_host_memory", device->flags != 0);
  add_rate(json, "upload_rate", link->upload);
  add_rate(json, "download_rate", link->download);
  json_text_add_known_count(json, "generation", link->generation);
  json_text_add_known_count(json, "lanes", link->lanes);
  json_text_add_known_count(json, "card_generation", link->card_generation);
  json_text_add_known_count(json, "card_lanes", link->card_lanes);
  if (link->card_node)
    json_text_add_count(json, "card_node", link->card_node - 1);
  if (link->memory_node)
    json_text_add_count(json, "memory_node", link->memory_node - 1);
  g_autofree char *address = g_strndup(link->address, sizeof link->address);
  if (*address)
    json_text_add_string(json, "address", address);
  g_autofree char *facts = memory_facts_dup_text(link->facts);
  if (*facts)
    json_text_add_string(json, "memory_facts", facts);
}

void arguments_add_stack(GString *json, const Stack *stack) {
  if (stack_get_site(stack))
    json_text_add_count(json, "site", stack->site);
  json_text_open(json, "frames", '[');
  for (const StackFrame *frame = stack->frames; frame < stack->frames + stack->count; frame++) {
    json_text_open(json, NULL, '{');
    json_text_add_known_string(json, "function", frame->function);
    json_text_add_known_string(json, "file", frame->file);
    json_text_add_known_count(json, "line", frame->line);
    json_text_add_known_string(json, "module", frame->module);
    json_text_add_known_count(json, "offset", frame->offset);
    json_text_close(json, '}');
  }
  json_text_close(json, ']');
}

static void add_work_size(GString *json, const char *key, const guint64 sizes[3]) {
  gsize dimensions = 3;
  while (dimensions > 0 && !sizes[dimensions - 1])
    dimensions--;
  if (dimensions == 0)
    return;
  json_text_open(json, key, '[');
  for (gsize i = 0; i < dimensions; i++)
    json_text_add_count(json, NULL, sizes[i]);
  json_text_close(json, ']');
}

void arguments_add_launch(GString *json, const KernelLaunch *launch) {
  add_work_size(json, "global_size", launch->global_size);
  add_work_size(json, "local_size", launch->local_size);
  json_text_add_flag(json, "reaches_more", launch->reaches_more != 0);
  json_text_open(json, "buffers", '[');
  for (const BufferArgument *argument = launch->arguments; argument < launch->arguments + launch->count; argument++) {
    json_text_open(json, NULL, '{');
    json_text_add_known_count(json, "buffer", argument->buffer);
    json_text_add_known_count(json, "offset", argument->offset);
    json_text_add_known_count(json, "bytes", argument->bytes);
    json_text_add_known_count(json, "access", argument->access);
    json_text_close(json, '}');
  }
  json_text_close(json, ']');
}

void arguments_add_log(GString *json, const char *log) {
  g_autofree char *start = g_strndup(log, strnlen(log, LONGEST_LOG_BYTES));
  json_text_add_string(json, "text", start);
}

/* Both events hold these, since a recorder may learn them late, and a file may lack its end. */
static void add_what_was_recorded(GString *json, const TraceFacts *facts) {
  json_text_add_flag(json, "has_details", facts->has_details);
  json_text_add_flag(json, "has_contents", facts->has_contents);
}

void arguments_add_first_facts(GString *json, const TraceFacts *facts) {
  json_text_add_count(json, "format", TRACE_FORMAT);
  /* Readers take the difference between this count and that of the last event for records lost within the run. */
  json_text_add_count(json, "dropped_records", facts->dropped_records - facts->lost_records);
  json_text_add_string(json, "producer", facts->program ? "layer" : "engine");
  json_text_add_known_string(json, "program", facts->program);
  json_text_add_flag(json, "program_is_name", facts->program != NULL);
  add_what_was_recorded(json, facts);
  json_text_add_known_count(json, "lacks", facts->lacks);
  json_text_add_known_string(json, "timing_advice", facts->timing_advice);
}

void arguments_add_last_facts(GString *json, const TraceFacts *facts) {
  json_text_add_count(json, "dropped_records", facts->dropped_records);
  if (facts->end)
    json_text_add_microseconds(json, "program_ended", facts->end);
  json_text_add_known_count(json, "signal", facts->signal);
  json_text_add_known_count(json, "exit_code", facts->exit_code);
  json_text_add_flag(json, "was_stopped", facts->was_stopped);
  json_text_add_flag(json, "was_cut", facts->was_cut || facts->lacks_end);
  add_what_was_recorded(json, facts);
}
