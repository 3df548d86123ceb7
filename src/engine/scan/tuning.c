#include "engine/scan/tuning.h"

#include "device/cache.h"
#include "engine/scan/selftest.h"
#include "engine/scan/workspace.h"
#include "support/random.h"
#include "support/units.h"
#include "transfer/memory.h"

#include <string.h>

#define FOLDER "kernels"
#define FEWEST_PROBES 8
/* A scan this long hides the cost of its launch. */
#define TRIAL_NANOSECONDS (NS_PER_SECOND / 500)
#define ROUNDS 5
/* Another arithmetic must take less than this share of the usual one's time, so that noise does not choose it. */
#define CLEAR_GAIN 0.97

/* Scans of made-up records, in which no pair passes. */
typedef struct {
  Scanner *scanner;
  ScanRequest request;
  PairRange most;
} Trial;

const char *arithmetic_name(Arithmetic arithmetic) {
  static const char *const names[ARITHMETIC_COUNT] = {[ARITHMETIC_USUAL] = "usual",
                                                      [ARITHMETIC_POPCOUNTS] = "popcounts",
                                                      [ARITHMETIC_MUL24] = "mul24",
                                                      [ARITHMETIC_DOT_PRODUCTS] = "dot-products"};
  return names[arithmetic];
}

static gboolean find_suitable(const char *name, const DeviceInfo *device, const Scoring *scoring, Arithmetic *found) {
  for (Arithmetic arithmetic = 0; arithmetic < ARITHMETIC_COUNT; arithmetic++) {
    if (g_strcmp0(name, arithmetic_name(arithmetic)) == 0 && arithmetic_suits(arithmetic, device, scoring)) {
      *found = arithmetic;
      return TRUE;
    }
  }
  return FALSE;
}

gboolean tuning_get_forced(const DeviceInfo *device, const Scoring *scoring, Arithmetic *arithmetic) {
  return find_suitable(g_getenv("RIFFLE_ARITHMETIC"), device, scoring, arithmetic);
}

gboolean tuning_has_choice(const DeviceInfo *device, const Scoring *scoring) {
  if (device->cuda_capability > 0 || variant_pick(device, scoring, NULL) != variant_get_portable())
    return FALSE;
  for (Arithmetic arithmetic = ARITHMETIC_USUAL + 1; arithmetic < ARITHMETIC_COUNT; arithmetic++) {
    if (arithmetic_suits(arithmetic, device, scoring))
      return TRUE;
  }
  return FALSE;
}

static char *dup_entry_name(const DeviceInfo *device, const Scoring *scoring) {
  g_autofree char *identity =
      g_strdup_printf("arithmetic\n%s\n%s\n%s\n%s %d %u %d", device->name, device->version, device->driver,
                      scoring->metric->choice.name, scoring->shape.type, scoring->shape.dimension, scoring->probe_type);
  return g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
}

gboolean tuning_load(const DeviceInfo *device, const Scoring *scoring, Arithmetic *arithmetic) {
  g_autofree char *entry_name = dup_entry_name(device, scoring);
  g_autoptr(GBytes) entry = cache_load(FOLDER, entry_name);
  g_autofree char *name = entry ? g_strndup(g_bytes_get_data(entry, NULL), g_bytes_get_size(entry)) : NULL;
  return find_suitable(name, device, scoring, arithmetic);
}

static void store(const DeviceInfo *device, const Scoring *scoring, Arithmetic arithmetic) {
  g_autofree char *entry_name = dup_entry_name(device, scoring);
  cache_store(FOLDER, entry_name, arithmetic_name(arithmetic), strlen(arithmetic_name(arithmetic)));
}

/* Any bytes are valid records or probes, since only bits and bytes have a choice of arithmetic. */
static gboolean read_random(gpointer row_bytes, guint64 first, guint64 count, void *into, GError **error) {
  random_fill(first + 1, 0, into, count * GPOINTER_TO_SIZE(row_bytes));
  return TRUE;
}

/* Together with its source, it takes the room that a self-test's two buffers have. */
static Buffer *upload_records(Device *device, guint64 bytes, GError **error) {
  g_autoptr(Buffer) source = memory_allocate_mapped(device, MEMORY_HEAP, bytes, error);
  g_autoptr(Buffer) records = source ? memory_allocate(device, MEMORY_DEVICE, bytes, error) : NULL;
  if (!records)
    return NULL;
  random_fill(0, 0, source->mapped, bytes);
  CommandId written = enqueue_write((EnqueueInfo){.queue = QUEUE_UPLOAD, .label = "tuning"}, (Region){records, 0},
                                    buffer_host_side(source, 0), bytes, error);
  return written && device_wait(device, written, error) ? g_steal_pointer(&records) : NULL;
}

static gboolean time_scan(Trial *trial, const ScanProgram *program, gint64 *nanoseconds, GError **error) {
  ScanResult result;
  trial->request.program = program;
  if (!scanner_launch(trial->scanner, &trial->request, error) || !scanner_collect(trial->scanner, &result, error))
    return FALSE;
  *nanoseconds = result.nanoseconds;
  return scanner_dismiss(trial->scanner, error);
}

/* Doubles the probes until a scan is long enough to time. The first scan is not believed, since it may be slow. */
static gboolean size_trial(Trial *trial, const ScanProgram *program, GError **error) {
  PairRange *span = &trial->request.span;
  *span = (PairRange){.records = trial->most.records, .probes = MIN(FEWEST_PROBES, trial->most.probes)};
  gint64 nanoseconds = 0;
  if (!time_scan(trial, program, &nanoseconds, error))
    return FALSE;
  while (time_scan(trial, program, &nanoseconds, error)) {
    if (nanoseconds >= TRIAL_NANOSECONDS || span->probes == trial->most.probes)
      return TRUE;
    span->probes = MIN(2 * span->probes, trial->most.probes);
  }
  return FALSE;
}

/* The programs take turns, so that a clock that is still rising favours none. One without a kernel takes no part. */
static gboolean race(Trial *trial, const ScanProgram *programs, Arithmetic *fastest, GError **error) {
  double best = G_MAXDOUBLE;
  for (guint turn = 0; turn < ROUNDS * ARITHMETIC_COUNT; turn++) {
    Arithmetic arithmetic = turn % ARITHMETIC_COUNT;
    gint64 nanoseconds = 0;
    if (!programs[arithmetic].kernel)
      continue;
    if (!time_scan(trial, &programs[arithmetic], &nanoseconds, error))
      return FALSE;
    g_debug("%s arithmetic: %" G_GINT64_FORMAT " ns", arithmetic_name(arithmetic), nanoseconds);
    double time = (double)nanoseconds * (arithmetic == ARITHMETIC_USUAL ? CLEAR_GAIN : 1);
    if (time < best) {
      best = time;
      *fastest = arithmetic;
    }
  }
  return TRUE;
}

static gboolean time_programs(Scanner *scanner, const ScanProgram *programs, Arithmetic *fastest, GError **error) {
  const Scoring *scoring = &programs[ARITHMETIC_USUAL].scoring;
  gsize row_bytes = scoring->shape.record_bytes;
  guint64 unit = scanner_get_unit(scanner);
  guint64 record_count = SAMPLE_UNITS * unit / row_bytes;
  guint32 probe_count = (guint32)CLAMP(unit / probes_stride(scoring), 1, MAX_SCAN_PROBES);
  Feed feed = {.record_bytes = row_bytes, .read = read_random, .data = GSIZE_TO_POINTER(row_bytes)};
  g_autoptr(Probes) probes = probes_load(scoring, &feed, 0, probe_count, error);
  Query query = {.k = 1, .threshold = KEY_NOTHING};
  g_autoptr(Collector) collector = probes ? collector_new(&query, probes, record_count, G_MAXUINT64, error) : NULL;
  g_autoptr(Buffer) records =
      collector ? upload_records(scanner_get_device(scanner), record_count * row_bytes, error) : NULL;
  if (!records)
    return FALSE;
  Chunk chunk = {.records = record_count, .region = {.buffer = records}};
  Trial trial = {.scanner = scanner,
                 .request = {.label = "tuning", .chunk = &chunk, .probes = probes, .collector = collector},
                 .most = {.records = MIN(record_count, scanner_get_most_records(scanner, scoring)),
                          .probes = MIN(probe_count, scanner_get_most_probes(scanner, scoring))}};
  return size_trial(&trial, &programs[ARITHMETIC_USUAL], error) && race(&trial, programs, fastest, error);
}

/* Leaves the program without a kernel where the driver cannot build it, or gets it wrong. */
static gboolean prepare_rival(Scanner *scanner, const Scoring *scoring, Arithmetic arithmetic, ScanProgram *program,
                              GError **error) {
  Device *device = scanner_get_device(scanner);
  g_autoptr(GError) cause = NULL;
  if (scan_program_build(program, device, variant_get_portable(), arithmetic, scoring, &cause) &&
      selftest_run(scanner, program, &cause))
    return TRUE;
  g_debug("%s arithmetic: %s", arithmetic_name(arithmetic), cause->message);
  program->kernel = NULL;
  device_finish(device, NULL);
  return scanner_reset(scanner, error);
}

gboolean tuning_run(Scanner *scanner, const Scoring *scoring, Arithmetic *fastest, GError **error) {
  Device *device = scanner_get_device(scanner);
  const DeviceInfo *info = device_get_info(device);
  ScanProgram programs[ARITHMETIC_COUNT] = {0};
  if (!scan_program_build(&programs[ARITHMETIC_USUAL], device, variant_get_portable(), ARITHMETIC_USUAL, scoring,
                          error))
    return FALSE;
  for (Arithmetic rival = ARITHMETIC_USUAL + 1; rival < ARITHMETIC_COUNT; rival++) {
    if (arithmetic_suits(rival, info, scoring) && !prepare_rival(scanner, scoring, rival, &programs[rival], error))
      return FALSE;
  }
  if (!time_programs(scanner, programs, fastest, error))
    return FALSE;
  store(info, scoring, *fastest);
  return TRUE;
}
