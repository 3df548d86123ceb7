#include "engine/scan/scanner.h"

#include "engine/scan/workspace.h"
#include "support/parallel.h"
#include "support/units.h"

#include <string.h>

/* Kernels load probes as vectors of this many bytes. */
#define PROBE_ALIGNMENT 64
/* Fetched with the header, so that one command usually brings a whole scan's result. */
#define MIN_FETCH 255
/* One thread takes as long to copy a batch of long probes as a fast card takes to scan a chunk for them. */
#define COPIED_BYTES_A_THREAD (512 * KIB)

typedef struct {
  Buffer *staging, *inputs; /* limits, any subset, then probes */
  Readback *readback;
  guint64 probes_serial, probes_offset;
  guint32 first_probe, probe_count; /* what `inputs` holds */
  guint32 header_base, unproven_base, fetched;
  guint64 stamps[STAMP_COUNT];
  gint64 launched_at;
} Slot;

struct Scanner {
  Device *device;
  guint64 unit;
  Slot slots[SCAN_SLOTS];
  guint oldest, running;
  guint32 recent_count;
  gint64 collected_at;
  BulkSpace bulk_space;
};

Scanner *scanner_new(Device *device, const ReadbackMode *mode, guint64 unit, gboolean may_pin, GError **error) {
  const DeviceInfo *info = device_get_info(device);
  Memory staging = memory_for(may_pin && !info->shares_host_memory ? ROLE_PINNED : ROLE_HEAP, info);
  g_autoptr(Scanner) scanner = g_new(Scanner, 1);
  *scanner = (Scanner){.device = device, .unit = unit};
  for (gsize i = 0; i < SCAN_SLOTS; i++) {
    Slot *slot = &scanner->slots[i];
    slot->inputs = memory_allocate_touched(device, MEMORY_DEVICE, INPUT_UNITS * unit, error);
    slot->staging = slot->inputs ? memory_allocate_mapped(device, staging, INPUT_UNITS * unit, error) : NULL;
    slot->readback = slot->staging ? readback_new(device, mode, CANDIDATE_UNITS * unit, error) : NULL;
    if (!slot->readback)
      return NULL;
  }
  return scanner_reset(scanner, error) ? g_steal_pointer(&scanner) : NULL;
}

void scanner_free(Scanner *scanner) {
  for (gsize i = 0; i < SCAN_SLOTS; i++) {
    g_clear_pointer(&scanner->slots[i].staging, buffer_free);
    g_clear_pointer(&scanner->slots[i].inputs, buffer_free);
    g_clear_pointer(&scanner->slots[i].readback, readback_free);
  }
  bulk_space_clear(&scanner->bulk_space);
  g_free(scanner);
}

Device *scanner_get_device(const Scanner *scanner) {
  return scanner->device;
}

guint64 scanner_get_unit(const Scanner *scanner) {
  return scanner->unit;
}

guint32 scanner_get_capacity(const Scanner *scanner) {
  return (guint32)((CANDIDATE_UNITS * scanner->unit - sizeof(CandidateHeader)) / sizeof(Candidate));
}

/* A subset's bits may take half of what one probe leaves of a slot's inputs. */
static guint64 count_subset_words(const Scanner *scanner, const Scoring *scoring) {
  guint64 spare = INPUT_UNITS * scanner->unit - PROBE_ALIGNMENT - probes_stride(scoring) - sizeof(ProbeLimit);
  return scoring->has_subset ? spare / 2 / sizeof(guint64) : 0;
}

guint32 scanner_get_most_probes(const Scanner *scanner, const Scoring *scoring) {
  guint64 room = INPUT_UNITS * scanner->unit - PROBE_ALIGNMENT - count_subset_words(scanner, scoring) * sizeof(guint64);
  return (guint32)MIN(room / (probes_stride(scoring) + sizeof(ProbeLimit)), MAX_SCAN_PROBES);
}

guint64 scanner_get_most_records(const Scanner *scanner, const Scoring *scoring) {
  return scoring->has_subset ? 64 * count_subset_words(scanner, scoring) : G_MAXUINT64;
}

BulkSpace *scanner_get_bulk_space(Scanner *scanner) {
  return &scanner->bulk_space;
}

gboolean scanner_reset(Scanner *scanner, GError **error) {
  scanner->running = 0;
  for (gsize i = 0; i < SCAN_SLOTS; i++) {
    Slot *slot = &scanner->slots[i];
    slot->header_base = slot->unproven_base = 0;
    slot->probes_serial = 0;
    Region header = {readback_get_target(slot->readback), 0};
    if (!readback_end(slot->readback, error) ||
        !enqueue_zero((EnqueueInfo){QUEUE_COMPUTE, "tally"}, header, sizeof(CandidateHeader), error))
      return FALSE;
  }
  return device_finish(scanner->device, error);
}

typedef struct {
  guint8 *to;
  const guint8 *from;
} Copy;

static gboolean copy_piece(guint64 first, guint64 count, gpointer data, GError **error) {
  const Copy *copy = data;
  memcpy(copy->to + first, copy->from + first, count);
  return TRUE;
}

/* The bytes of the limits, and of any subset's bits after them. */
static guint64 count_leading_bytes(const ScanRequest *request) {
  guint64 words = request->program->scoring.has_subset ? divide_up(request->span.records, 64) : 0;
  return request->span.probes * sizeof(ProbeLimit) + words * sizeof(guint64);
}

/* One write carries those and, unless the slot has them already, the probes. It goes on the upload queue, since a
 * copy engine drains one queue before it turns to another, and the scan would wait for the next chunk's upload too. */
static CommandId send_inputs(Slot *slot, const ScanRequest *request, guint64 probes_offset, GError **error) {
  const PairRange *span = &request->span;
  const Probes *probes = request->probes;
  ProbeLimit *probe_limits = (ProbeLimit *)slot->staging->mapped;
  const Scoring *scoring = &request->program->scoring;
  gboolean rounds = request->program->host_rescores && scoring_is_float64(scoring);
  collector_get_limits(request->collector, span, probe_limits);
  for (guint32 i = 0; i < span->probes; i++) {
    gboolean is_wanted = !request->wanted || request->wanted[i];
    probe_limits[i].limit = scoring_clamp_limit(scoring, is_wanted ? probe_limits[i].limit : KEY_NOTHING);
    probe_limits[i].weight =
        rounds ? probes_get_rounded_weight(probes, span->first_probe + i) : probes->weights[span->first_probe + i];
  }
  if (scoring->has_subset)
    subset_copy_bits(collector_get_query(request->collector)->subset, span->first_record,
                     span->first_record + span->records, (guint64 *)(probe_limits + span->probes));
  guint64 bytes = count_leading_bytes(request);
  if (slot->probes_serial != probes->serial || slot->first_probe != span->first_probe ||
      slot->probe_count != span->probes || slot->probes_offset != probes_offset) {
    bytes = span->probes * probes->stride;
    guint8 *into = slot->staging->mapped + probes_offset;
    Copy copy = {into, probes->packed + span->first_probe * probes->stride};
    parallel_for(bytes, COPIED_BYTES_A_THREAD, copy_piece, &copy, NULL);
    for (guint32 i = 0; i < span->probes && rounds; i++)
      probes_copy_rounded(probes, span->first_probe + i, scoring->shape.dimension,
                          (float *)(into + i * probes->stride));
    bytes += probes_offset;
    slot->probes_serial = probes->serial;
    slot->probes_offset = probes_offset;
    slot->first_probe = span->first_probe;
    slot->probe_count = span->probes;
  }
  return enqueue_write((EnqueueInfo){QUEUE_UPLOAD, "bounds"}, (Region){slot->inputs, 0},
                       buffer_host_side(slot->staging, 0), bytes, error);
}

static gboolean start_fetch(Slot *slot, guint32 candidates, CommandId after, GError **error) {
  slot->fetched = candidates;
  return readback_start(slot->readback, sizeof(CandidateHeader) + candidates * sizeof(Candidate), after, error);
}

gboolean scanner_launch(Scanner *scanner, const ScanRequest *request, GError **error) {
  Slot *slot = &scanner->slots[(scanner->oldest + scanner->running++) % SCAN_SLOTS];
  const PairRange *span = &request->span;
  const Chunk *chunk = request->chunk;
  const ScanProgram *program = request->program;
  guint64 probes_offset = round_up(count_leading_bytes(request), PROBE_ALIGNMENT);
  CommandId inputs = send_inputs(slot, request, probes_offset, error);
  if (!inputs)
    return FALSE;

  guint64 skipped_bytes = (span->first_record - chunk->first) * program->scoring.shape.record_bytes;
  ScanCall call = {.enqueue = {QUEUE_COMPUTE, request->label, TRAFFIC_SCAN, {chunk->ready, inputs}, slot->stamps},
                   .records = {chunk->region.buffer, chunk->region.offset + skipped_bytes},
                   .record_count = span->records,
                   .record_bytes = program->scoring.shape.record_bytes,
                   .inputs = slot->inputs,
                   .probes_offset = probes_offset,
                   .probe_count = span->probes,
                   .candidates = readback_get_target(slot->readback),
                   .header_base = slot->header_base,
                   .capacity = scanner_get_capacity(scanner)};
  memset(slot->stamps, 0, sizeof slot->stamps);
  slot->launched_at = clock_now();
  CommandId last = request->bulk ? bulk_launch(&scanner->bulk_space, program, &call, request->bulk, error)
                                 : scan_call_enqueue(&call, program->kernel, &program->tiling, error);
  guint64 expected = request->expected ? request->expected : scanner->recent_count / 2 * 3;
  return last && start_fetch(slot, (guint32)MIN(call.capacity, MIN_FETCH + expected), last, error);
}

/* Some drivers give no stamps, or only count them up. The host's clock then stands in for them, or scans would grow too
 * long to cancel. */
static gint64 time_scan(Scanner *scanner, const Slot *slot) {
  gint64 now = clock_now();
  gint64 on_device = (gint64)(slot->stamps[STAMP_END] - slot->stamps[STAMP_START]);
  gint64 on_host = now - MAX(slot->launched_at, scanner->collected_at);
  scanner->collected_at = now;
  return on_device > PRETENDED_TIME ? MIN(on_device, now - slot->launched_at) : on_host;
}

gboolean scanner_collect(Scanner *scanner, ScanResult *result, GError **error) {
  Slot *slot = &scanner->slots[scanner->oldest];
  const CandidateHeader *header = readback_wait(slot->readback, error);
  if (!header)
    return FALSE;
  guint32 count = header->candidates - slot->header_base;
  slot->header_base = header->candidates;
  *result = (ScanResult){.overflowed = count > scanner_get_capacity(scanner),
                         .met_unscored = header->unscored != 0,
                         .has_unproven = header->unproven != slot->unproven_base,
                         .survivors = header->survivors,
                         .nanoseconds = time_scan(scanner, slot)};
  slot->unproven_base = header->unproven;
  if (result->overflowed)
    return TRUE;
  scanner->recent_count = count;
  if (count > slot->fetched)
    header = start_fetch(slot, count, 0, error) ? readback_wait(slot->readback, error) : NULL;
  if (!header)
    return FALSE;
  result->candidates = (const Candidate *)(header + 1);
  result->count = count;
  return TRUE;
}

gboolean scanner_dismiss(Scanner *scanner, GError **error) {
  Slot *slot = &scanner->slots[scanner->oldest];
  scanner->oldest = (scanner->oldest + 1) % SCAN_SLOTS;
  scanner->running--;
  return readback_end(slot->readback, error);
}
