#include "engine/scan/scanner.h"

#include "engine/scan/workspace.h"
#include "support/units.h"

#include <string.h>

#define MAX_PROBES 8192
#define PROBE_TILE 8
#define GROUPS_A_COMPUTE_UNIT 16
#define SHORTEST_FILTERED_GROUP 256
/* Kernels load probes as vectors of this many bytes. */
#define PROBE_ALIGNMENT 64
/* Fetched with the header, so that one command usually brings a whole scan's result. */
#define MIN_FETCH 255

typedef struct {
  Buffer *staging, *inputs; /* limits, then probes */
  Readback *readback;
  guint64 probes_serial;
  guint32 first_probe, probe_count; /* what `inputs` holds */
  guint32 header_base, fetched;
  guint64 stamps[STAMP_COUNT];
} Slot;

struct Scanner {
  Device *device;
  guint64 unit;
  Slot slots[SCAN_SLOTS];
  guint oldest, running;
  guint32 recent_count;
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

guint32 scanner_get_most_probes(const Scanner *scanner, const Probes *probes) {
  return (guint32)MIN((INPUT_UNITS * scanner->unit - PROBE_ALIGNMENT) / (probes->stride + sizeof(ProbeLimit)),
                      MAX_PROBES);
}

gboolean scanner_reset(Scanner *scanner, GError **error) {
  scanner->running = 0;
  for (gsize i = 0; i < SCAN_SLOTS; i++) {
    Slot *slot = &scanner->slots[i];
    slot->header_base = 0;
    slot->probes_serial = 0;
    Region header = {readback_get_target(slot->readback), 0};
    if (!readback_end(slot->readback, error) ||
        !enqueue_zero((EnqueueInfo){QUEUE_COMPUTE, "tally"}, header, sizeof(CandidateHeader), error))
      return FALSE;
  }
  return device_finish(scanner->device, error);
}

/* One write carries the limits and, unless the slot has them already, the probes. It goes on the upload queue, since a
 * copy engine drains one queue before it turns to another, and the scan would wait for the next chunk's upload too. */
static CommandId send_inputs(Slot *slot, const ScanRequest *request, guint64 probes_offset, GError **error) {
  const PairRange *span = &request->span;
  const Probes *probes = request->probes;
  ProbeLimit *probe_limits = (ProbeLimit *)slot->staging->mapped;
  const Scoring *scoring = &request->program->scoring;
  gboolean rounds = request->program->host_rescores && scoring_is_float64(scoring);
  collector_get_limits(request->collector, span, probe_limits);
  for (guint32 i = 0; i < span->probes; i++) {
    probe_limits[i].limit = scoring_clamp_limit(scoring, probe_limits[i].limit);
    probe_limits[i].weight =
        rounds ? probes_get_rounded_weight(probes, span->first_probe + i) : probes->weights[span->first_probe + i];
  }
  guint64 bytes = span->probes * sizeof(ProbeLimit);
  if (slot->probes_serial != probes->serial || slot->first_probe != span->first_probe ||
      slot->probe_count != span->probes) {
    bytes = span->probes * probes->stride;
    guint8 *into = slot->staging->mapped + probes_offset;
    memcpy(into, probes->packed + span->first_probe * probes->stride, bytes);
    for (guint32 i = 0; i < span->probes && rounds; i++)
      probes_copy_rounded(probes, span->first_probe + i, scoring->shape.dimension,
                          (float *)(into + i * probes->stride));
    bytes += probes_offset;
    slot->probes_serial = probes->serial;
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

/* The processor's filter pays best on long groups, but each core needs some, and a chunk may hold few wide records. */
static guint64 count_record_groups(const Scanner *scanner, const Tiling *tiling, const PairRange *span) {
  guint64 fewest = divide_up(span->records, tiling->group_records);
  if (tiling->fewest_filtered == 0)
    return fewest;
  if (span->probes < tiling->fewest_filtered)
    return divide_up(span->records, tiling->slice_records);
  guint64 cores = MAX(device_get_info(scanner->device)->compute_units, 1);
  return MAX(fewest, MIN(round_up(fewest, cores), span->records / SHORTEST_FILTERED_GROUP));
}

/* A short scan is split over the probes too, or a few work-groups would emit all its candidates one by one. */
static guint64 probes_a_group(const Scanner *scanner, const Tiling *tiling, guint64 record_groups, guint64 probes) {
  guint64 groups = GROUPS_A_COMPUTE_UNIT * (guint64)MAX(device_get_info(scanner->device)->compute_units, 1);
  guint64 tile = probes >= tiling->fewest_filtered ? MAX(tiling->probe_tile, PROBE_TILE) : PROBE_TILE;
  guint64 share = MAX(round_up(divide_up(probes, divide_up(groups, record_groups)), tile), tile);
  return tiling->group_probes ? MIN(share, tiling->group_probes) : share;
}

gboolean scanner_launch(Scanner *scanner, const ScanRequest *request, GError **error) {
  Slot *slot = &scanner->slots[(scanner->oldest + scanner->running++) % SCAN_SLOTS];
  const PairRange *span = &request->span;
  const Chunk *chunk = request->chunk;
  const ScanProgram *program = request->program;
  guint64 probes_offset = round_up(span->probes * sizeof(ProbeLimit), PROBE_ALIGNMENT);
  CommandId inputs = send_inputs(slot, request, probes_offset, error);
  if (!inputs)
    return FALSE;

  gsize record_bytes = program->scoring.shape.record_bytes;
  guint32 capacity = scanner_get_capacity(scanner);
  guint64 record_groups = count_record_groups(scanner, &program->tiling, span);
  guint64 group_probes = probes_a_group(scanner, &program->tiling, record_groups, span->probes);
  Argument arguments[] = {{chunk->region.buffer},
                          {.number = chunk->region.offset + (span->first_record - chunk->first) * record_bytes},
                          {.number = span->records},
                          {slot->inputs},
                          {.number = probes_offset},
                          {.number = span->probes},
                          {.number = group_probes},
                          {readback_get_target(slot->readback)},
                          {.number = slot->header_base},
                          {.number = capacity}};
  Launch launch = {arguments, G_N_ELEMENTS(arguments), record_groups * divide_up(span->probes, group_probes),
                   program->tiling.group_size, span->records * record_bytes};
  EnqueueInfo enqueue = {QUEUE_COMPUTE, request->label, TRAFFIC_SCAN, {chunk->ready, inputs}, slot->stamps};
  CommandId scan = enqueue_kernel(enqueue, program->kernel, launch, error);
  return scan && start_fetch(slot, MIN(capacity, MIN_FETCH + scanner->recent_count / 2 * 3), scan, error);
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
                         .nanoseconds = (gint64)(slot->stamps[STAMP_END] - slot->stamps[STAMP_START])};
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
