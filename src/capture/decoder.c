#include "capture/decoder.h"

#include "device/facts.h"
#include "device/link-rate.h"
#include <string.h>

/* Each process counts its calls from 1, in this many bits of an id. The bits above them number the process. For the
 * first 131,072 processes, the id fits the 53 bits of a JSON number. */
#define CALL_ID_BITS 36

struct Decoder {
  DecoderShared *shared;
  SideTables *tables;
  guint64 first_id;
  GHashTable *devices, *queues; /* their numbers in the trace, by those in the process */
  /* By the number of an entry: an interned string for a text, a SymbolModule, or else an index of the side tables. */
  GHashTable *defined[WIRE_KIND_COUNT];
};

void decoder_shared_init(DecoderShared *shared, Trace *trace) {
  *shared = (DecoderShared){.trace = trace_ref(trace), .symbolizer = symbolizer_new(), .salt = g_uuid_string_random()};
}

void decoder_shared_clear(DecoderShared *shared) {
  symbolizer_free(shared->symbolizer);
  trace_unref(shared->trace);
  g_free(shared->salt);
}

Decoder *decoder_new(DecoderShared *shared, guint process_index) {
  Decoder *decoder = g_new(Decoder, 1);
  *decoder = (Decoder){.shared = shared,
                       .tables = trace_get_side_tables(shared->trace),
                       .first_id = (guint64)process_index << CALL_ID_BITS,
                       .devices = g_hash_table_new(NULL, NULL),
                       .queues = g_hash_table_new(NULL, NULL)};
  for (WireKind kind = 0; kind < WIRE_KIND_COUNT; kind++)
    decoder->defined[kind] = g_hash_table_new(NULL, NULL);
  return decoder;
}

void decoder_free(Decoder *decoder) {
  for (WireKind kind = 0; kind < WIRE_KIND_COUNT; kind++)
    g_hash_table_unref(decoder->defined[kind]);
  g_hash_table_unref(decoder->devices);
  g_hash_table_unref(decoder->queues);
  g_free(decoder);
}

static void define(Decoder *decoder, const WireEntry *entry, gconstpointer value) {
  g_hash_table_insert(decoder->defined[entry->kind], GUINT_TO_POINTER(entry->number), (gpointer)value);
}

static gconstpointer look_up(const Decoder *decoder, WireKind kind, guint32 number) {
  return number ? g_hash_table_lookup(decoder->defined[kind], GUINT_TO_POINTER(number)) : NULL;
}

static guint32 look_up_index(const Decoder *decoder, WireKind kind, guint32 number) {
  return GPOINTER_TO_UINT(look_up(decoder, kind, number));
}

static guint64 id_in_trace(const Decoder *decoder, guint64 in_process) {
  return in_process ? decoder->first_id + in_process : 0;
}

/* Both numbers count from 1. */
static guint32 number_in_trace(GHashTable *numbers, guint32 in_process, guint32 *count) {
  guint32 number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, GUINT_TO_POINTER(in_process)));
  if (!number) {
    number = ++*count;
    g_hash_table_insert(numbers, GUINT_TO_POINTER(in_process), GUINT_TO_POINTER(number));
  }
  return number;
}

static void renumber(Decoder *decoder, TraceRecord *record) {
  DecoderShared *shared = decoder->shared;
  /* A call that comes before its process has any device must not use up a number. */
  if (record->kind == RECORD_DEVICE || g_hash_table_size(decoder->devices) > 0)
    record->device = number_in_trace(decoder->devices, record->device + 1, &shared->device_count) - 1;
  if (record->queue)
    record->queue = number_in_trace(decoder->queues, record->queue, &shared->queue_count);
  record->id = id_in_trace(decoder, record->id);
  record->buffer = id_in_trace(decoder, record->buffer);
}

/* The members that only a call has. */
static void renumber_call(const Decoder *decoder, TraceRecord *call) {
  call->other_buffer = id_in_trace(decoder, call->other_buffer);
  for (gsize i = 0; i < TRACE_MAX_WAITS; i++)
    call->waits[i] = id_in_trace(decoder, call->waits[i]);
  call->stack = look_up_index(decoder, WIRE_STACK, call->stack);
  if (call->activity == ACTIVITY_KERNEL)
    call->launch = look_up_index(decoder, WIRE_LAUNCH, call->launch);
  else if (call->activity == ACTIVITY_BUILD)
    call->log = look_up_index(decoder, WIRE_BUILD_LOG, call->log);
}

static const char *name_queue(guint32 number) {
  g_autofree char *name = g_strdup_printf("Queue %u", number);
  /* An interned name is never freed, and a program may make queues without end. */
  return number <= TRACE_MAX_OBJECTS ? g_intern_string(name) : "Queue";
}

/* Anyone could find a few bytes from their plain hash by trying them all. A keyed one shows only which are equal. */
static guint64 salt_hash(const DecoderShared *shared, guint64 hash) {
  g_autofree char *digits = g_compute_hmac_for_data(G_CHECKSUM_SHA256, (const guchar *)shared->salt,
                                                    strlen(shared->salt), (const guchar *)&hash, sizeof hash);
  digits[2 * sizeof hash] = '\0';
  return g_ascii_strtoull(digits, NULL, 16);
}

/* A trace carries its device's measured rates and facts, so that it can be judged on another machine. */
static void complete_device(TraceRecord *device) {
  device->link.address[sizeof device->link.address - 1] = '\0';
  link_take_cached_rates(&device->link, device->name, NULL);
  device->link.facts = device->name ? facts_load(device->name, NULL) : 0;
}

static void count_call(DecoderShared *shared, const TraceRecord *call) {
  shared->calls++;
  shared->failed_calls += call->status < 0;
  shared->searches += call->activity == ACTIVITY_SETUP && g_str_has_suffix(call->name, "IDs");
}

static gboolean take_record(Decoder *decoder, const WireRecord *sent) {
  TraceRecord record = sent->record;
  if (record.kind > RECORD_CORE_WAIT || record.activity >= ACTIVITY_COUNT || record.memory >= MEMORY_COUNT ||
      record.traffic >= TRAFFIC_COUNT)
    return FALSE;
  const char *name = look_up(decoder, WIRE_TEXT, sent->name);
  record.name = name ? name : "";
  record.label = look_up(decoder, WIRE_TEXT, sent->label);
  renumber(decoder, &record);
  if (record.kind == RECORD_CALL)
    renumber_call(decoder, &record);
  else if (record.kind == RECORD_QUEUE)
    record.name = name_queue(record.queue);
  else if (record.kind == RECORD_DEVICE)
    complete_device(&record);
  if (record.content)
    record.content = salt_hash(decoder->shared, record.content);
  if (record.kind == RECORD_CALL)
    count_call(decoder->shared, &record);
  decoder->shared->commands += record.kind == RECORD_COMPLETION;
  trace_append(decoder->shared->trace, &record);
  return TRUE;
}

void decoder_take_unreturned(Decoder *decoder, const WireRecord *call, gint64 end) {
  WireRecord ended = *call;
  ended.record.unreturned = !call->record.end;
  ended.record.end = MAX(call->record.end ? call->record.end : end, ended.record.begin);
  if (ended.record.kind == RECORD_CALL)
    take_record(decoder, &ended);
}

static void take_text(Decoder *decoder, const WireEntry *entry) {
  g_autofree char *text = g_strndup((const char *)entry->payload, entry->payload_bytes);
  define(decoder, entry, g_intern_string(text));
}

static void take_build_log(Decoder *decoder, const WireEntry *entry) {
  g_autofree char *log = g_utf8_make_valid((const char *)entry->payload, entry->payload_bytes);
  define(decoder, entry, GUINT_TO_POINTER(side_tables_add_log(decoder->tables, log)));
}

static gboolean take_launch(Decoder *decoder, const WireEntry *entry) {
  const KernelLaunch *sent = (const KernelLaunch *)entry->payload;
  if (entry->payload_bytes < sizeof *sent || entry->payload_bytes != kernel_launch_size(sent->count))
    return FALSE;
  g_autofree KernelLaunch *launch = g_memdup2(sent, entry->payload_bytes);
  for (guint32 i = 0; i < launch->count; i++)
    launch->arguments[i].buffer = id_in_trace(decoder, launch->arguments[i].buffer);
  define(decoder, entry, GUINT_TO_POINTER(side_tables_add_launch(decoder->tables, launch)));
  return TRUE;
}

static gboolean take_module(Decoder *decoder, const WireEntry *entry) {
  WireModule module = {0};
  if (entry->payload_bytes >= sizeof module)
    return FALSE;
  memcpy(&module, entry->payload, entry->payload_bytes);
  define(decoder, entry, symbolizer_get_module(decoder->shared->symbolizer, module.path, &module.version));
  return TRUE;
}

static void take_stack(Decoder *decoder, const WireEntry *entry) {
  const WireFrame *sent = (const WireFrame *)entry->payload;
  guint count = entry->payload_bytes / sizeof *sent;
  g_autofree RawFrame *frames = g_new(RawFrame, count);
  for (guint i = 0; i < count; i++) {
    frames[i] = (RawFrame){.module = (SymbolModule *)look_up(decoder, WIRE_MODULE, sent[i].module),
                           .offset = sent[i].offset,
                           .function = look_up(decoder, WIRE_TEXT, sent[i].function),
                           .file = look_up(decoder, WIRE_TEXT, sent[i].file),
                           .line = sent[i].line};
    /* The layer had no room for this frame's entry, and without the frame the site could be wrong. */
    if (!frames[i].module && !frames[i].file)
      return;
  }
  g_autofree Stack *stack = count ? symbolizer_make_stack(decoder->shared->symbolizer, frames, count) : NULL;
  if (stack)
    define(decoder, entry, GUINT_TO_POINTER(side_tables_add_stack(decoder->tables, stack)));
}

gboolean decoder_take(Decoder *decoder, const WireEntry *entry) {
  switch (entry->kind) {
  case WIRE_RECORD:
    return entry->payload_bytes == sizeof(WireRecord) && take_record(decoder, (const WireRecord *)entry->payload);
  case WIRE_TEXT:
    take_text(decoder, entry);
    return TRUE;
  case WIRE_LAUNCH:
    return take_launch(decoder, entry);
  case WIRE_BUILD_LOG:
    take_build_log(decoder, entry);
    return TRUE;
  case WIRE_MODULE:
    return take_module(decoder, entry);
  case WIRE_STACK:
    take_stack(decoder, entry);
    return TRUE;
  default:
    return FALSE;
  }
}
