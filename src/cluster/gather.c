/* Brings the ranks' reports and traces to rank 0. A message is a struct's bytes, then the text of its strings. */
#include "cluster/ranks.h"

#include "support/error.h"
#include "support/units.h"

#include <string.h>

#define BATCH_RECORDS 4096
/* Each rank's share of the ids that a trace needs to be unique. Linux's process ids are below 2^22. */
#define DEVICES_A_RANK 256
#define QUEUES_A_RANK 1024
#define PROCESS_BITS 22
#define ID_BITS 36

typedef struct {
  RifflePlacementStats placement;
  RifflePassStats pass;
} Reports;

static void send_for_matcher(const void *message, gsize length, gpointer ranks) {
  ((const Ranks *)ranks)->send(message, length);
}

static GBytes *receive_for_matcher(guint rank, gpointer ranks, GError **error) {
  return ((const Ranks *)ranks)->receive(rank, error);
}

void ranks_connect(const Ranks *ranks, RiffleMatcher *matcher) {
  riffle_matcher_set_exchange(matcher, send_for_matcher, receive_for_matcher, (gpointer)ranks);
}

gboolean ranks_check_inputs(const Ranks *ranks, guint64 records, guint64 probes, GError **error) {
  if (ranks->rank > 0)
    ranks->send((const guint64[]){records, probes}, 2 * sizeof(guint64));
  for (guint rank = 1; rank < ranks->size && ranks->rank == 0; rank++) {
    g_autoptr(GBytes) message = ranks->receive(rank, error);
    if (!message)
      return FALSE;
    const guint64 *counts = g_bytes_get_data(message, NULL);
    if (counts[0] != records || counts[1] != probes)
      return fail(error, RIFFLE_ERROR_INPUT,
                  "rank %u read %s records and %s probes, but rank 0 read %s and %s; give every rank the same files, "
                  "and no pipe or standard input",
                  rank, count_text(counts[0]).text, count_text(counts[1]).text, count_text(records).text,
                  count_text(probes).text);
  }
  return TRUE;
}

static void append_text(GByteArray *message, const char *text) {
  g_byte_array_append(message, (const guint8 *)(text ? text : ""), (guint)(text ? strlen(text) : 0) + 1);
}

static const char *take_text(const char **cursor) {
  const char *text = *cursor;
  *cursor += strlen(text) + 1;
  return *text ? g_intern_string(text) : NULL;
}

static void send_reports(const Ranks *ranks, const Reports *reports) {
  g_autoptr(GByteArray) message = g_byte_array_append(g_byte_array_new(), (const guint8 *)reports, sizeof *reports);
  append_text(message, reports->placement.devices);
  append_text(message, reports->placement.transfer);
  append_text(message, reports->placement.kernel);
  ranks->send(message->data, message->len);
}

static void add_reports(const char *message, RifflePlacementStats *placement, RifflePassStats *pass) {
  Reports other;
  memcpy(&other, message, sizeof other);
  message += sizeof other;
  g_auto(GStrv) devices = g_strsplit(take_text(&message), "\n", -1);
  for (gsize i = 0; devices[i]; i++)
    report_add_device(placement, devices[i]);
  report_add_name(&placement->transfer, take_text(&message));
  report_add_name(&placement->kernel, take_text(&message));
  placement->shares_host_memory &= other.placement.shares_host_memory;
  placement->resident_records += other.placement.resident_records;
  placement->chunks += other.placement.chunks;
  placement->chunk_bytes = MAX(placement->chunk_bytes, other.placement.chunk_bytes);
  placement->device_bytes_peak = MAX(placement->device_bytes_peak, other.placement.device_bytes_peak);
  placement->host_bytes_peak = MAX(placement->host_bytes_peak, other.placement.host_bytes_peak);
  placement->setup_seconds = MAX(placement->setup_seconds, other.placement.setup_seconds);
  report_add_pass(pass, &other.pass);
}

gboolean ranks_gather_reports(const Ranks *ranks, RifflePlacementStats *placement, RifflePassStats *pass,
                              GError **error) {
  if (ranks->rank > 0)
    send_reports(ranks, &(Reports){*placement, *pass});
  for (guint rank = 1; rank < ranks->size && ranks->rank == 0; rank++) {
    g_autoptr(GBytes) message = ranks->receive(rank, error);
    if (!message)
      return FALSE;
    add_reports(g_bytes_get_data(message, NULL), placement, pass);
  }
  return TRUE;
}

static guint64 id_of_rank(guint64 id, guint rank) {
  return id ? id + ((guint64)rank << ID_BITS) : 0;
}

static void make_portable(TraceRecord *record, guint rank) {
  record->process += rank << PROCESS_BITS;
  record->device += rank * DEVICES_A_RANK;
  record->queue += record->queue ? rank * QUEUES_A_RANK : 0;
  record->id = id_of_rank(record->id, rank);
  record->buffer = id_of_rank(record->buffer, rank);
  if (record->kind != RECORD_CALL)
    return;
  record->other_buffer = id_of_rank(record->other_buffer, rank);
  for (gsize i = 0; i < TRACE_MAX_WAITS; i++)
    record->waits[i] = id_of_rank(record->waits[i], rank);
}

/* An empty message ends it. */
static void send_trace(const Ranks *ranks, Trace *trace) {
  TracePosition position = {0};
  g_autofree TraceRecord *records = g_new(TraceRecord, BATCH_RECORDS);
  for (gsize count = 1; count > 0;) {
    g_autoptr(GByteArray) message = g_byte_array_new();
    count = trace_read(trace, &position, records, BATCH_RECORDS);
    for (gsize i = 0; i < count; i++) {
      make_portable(&records[i], ranks->rank);
      g_byte_array_append(message, (const guint8 *)&records[i], sizeof records[i]);
      append_text(message, records[i].name);
      append_text(message, records[i].label);
    }
    ranks->send(message->data, message->len);
  }
}

static void append_records(Trace *trace, const char *next, const char *end) {
  while (next < end) {
    TraceRecord record;
    memcpy(&record, next, sizeof record);
    next += sizeof record;
    record.name = take_text(&next);
    record.label = take_text(&next);
    trace_append_imported(trace, &record);
  }
}

gboolean ranks_gather_traces(const Ranks *ranks, Trace *trace, GError **error) {
  g_autofree char *name = g_strdup_printf("rank %u", ranks->rank);
  trace_append(trace, &(TraceRecord){.kind = RECORD_PROCESS, .name = g_intern_string(name)});
  if (ranks->rank > 0)
    send_trace(ranks, trace);
  for (guint rank = 1; rank < ranks->size && ranks->rank == 0;) {
    g_autoptr(GBytes) message = ranks->receive(rank, error);
    if (!message)
      return FALSE;
    gsize length = 0;
    const char *records = g_bytes_get_data(message, &length);
    if (length > 0)
      append_records(trace, records, records + length);
    else
      rank++;
  }
  return TRUE;
}
