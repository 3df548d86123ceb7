/* The questions that are answered by comparing a time with the link's. */
#include "bench/suites/memory-probe.h"
#include "support/units.h"

/* How far apart two rates must be for the difference to mean something. */
#define CLEARLY 1.3
#define FAR_BEYOND 4
#define AGREEMENT 0.1
#define MAX_ATTEMPTS 5
#define NO_LINK "the device shares the host's memory, so nothing has to cross a link"

static const guint alignments[] = {PAGE_BYTES, 1024, 256, 64, 16};

static double link_rate(const MemoryProbe *probe) {
  return probe->runner->report->link.upload;
}

/* One fast run proves that nothing crossed, but slow runs prove something only where they agree. */
static gboolean is_conclusive(const MemoryProbe *probe, const BenchResult *result) {
  return (double)result->bytes / result->best_seconds > FAR_BEYOND * link_rate(probe) ||
         result->spread_seconds < AGREEMENT * result->median_seconds;
}

/* Sets `rate` from the best run. */
static gboolean try_method(MemoryProbe *probe, TransferMethod method, guint64 bytes, double *rate, GError **error) {
  method.role = probe->role;
  method.direction = BENCH_UPLOAD;
  BenchResult result = {.bytes = bytes, .count = 1};
  for (guint attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    BenchResult latest = result;
    if (!method_time(probe->runner, &method, &latest, error))
      return FALSE;
    if (attempt == 0 || latest.best_seconds < result.best_seconds)
      result = latest;
    if (is_conclusive(probe, &result))
      break;
  }
  g_autofree char *experiment =
      method.offset ? g_strdup_printf("%s+%u", method.name, method.offset) : g_strdup(method.name);
  *rate = memory_probe_add(probe, experiment, result);
  return TRUE;
}

gboolean ask_pinned(MemoryProbe *probe, GError **error) {
  BenchFact fact = {.question = BENCH_IS_PINNED};
  if (probe->runner->info->shares_host_memory)
    return memory_probe_conclude(probe, fact, NO_LINK);
  double rate = 0, link = link_rate(probe);
  if (!try_method(probe, (TransferMethod){"write", .move = MOVE_HOST_POINTER}, probe->bytes, &rate, error))
    return FALSE;
  if (probe->memory == MEMORY_HEAP)
    probe->heap_upload = rate;
  double heap = probe->heap_upload;
  /* Nearer in ratio to the link, or to heap. */
  if (heap > 0 && link > CLEARLY * heap)
    fact.verdict = rate * rate > link * heap ? BENCH_YES : BENCH_NO;
  return memory_probe_conclude(probe, fact,
                               "a write from its host pointer runs at %s; from heap at %s, on a link of %s",
                               rate_text(rate, "B/s").text, rate_text(heap, "B/s").text, rate_text(link, "B/s").text);
}

gboolean ask_shadowed(MemoryProbe *probe, GError **error) {
  BenchFact fact = {.question = BENCH_IS_SHADOWED};
  if (probe->memory == MEMORY_HEAP)
    return TRUE;
  if (probe->runner->info->shares_host_memory)
    return memory_probe_conclude(probe, fact, NO_LINK);
  double rate = 0, link = link_rate(probe);
  if (!try_method(probe, (TransferMethod){"kernel", .move = MOVE_KERNEL}, probe->bytes, &rate, error))
    return FALSE;
  if (probe->memory == MEMORY_DEVICE)
    probe->kernel_on_device = rate;
  if (rate > CLEARLY * link)
    fact.verdict = BENCH_YES;
  else if (probe->kernel_on_device > CLEARLY * CLEARLY * link)
    fact.verdict = BENCH_NO;
  return memory_probe_conclude(probe, fact, "a kernel reads %s of it at %s, and device memory at %s, on a link of %s",
                               size_text(probe->bytes).text, rate_text(rate, "B/s").text,
                               rate_text(probe->kernel_on_device, "B/s").text, rate_text(link, "B/s").text);
}

/* The host's time for a map and an unmap, since some drivers show the copy in no event. */
static gboolean time_unmap(MemoryProbe *probe, guint64 bytes, guint offset, double *seconds, GError **error) {
  double rate = 0;
  if (!try_method(probe, (TransferMethod){"unmap", .maps = CL_MAP_WRITE_INVALIDATE_REGION, .offset = offset}, bytes,
                  &rate, error))
    return FALSE;
  *seconds = (double)bytes / rate;
  return TRUE;
}

static double copy_seconds(const MemoryProbe *probe, guint64 bytes) {
  return (double)bytes / link_rate(probe);
}

static gboolean unmap_copied(const MemoryProbe *probe, guint64 bytes, double seconds, double latency) {
  return seconds - latency > copy_seconds(probe, bytes) / 2;
}

static gboolean conclude_free_unmap(MemoryProbe *probe, guint64 bytes, double seconds) {
  BenchFact fact = {.question = BENCH_IS_ZERO_COPY, .verdict = BENCH_YES, .amount = bytes};
  const char *caveat = "";
  if (bytes < probe->bytes) {
    g_snprintf(fact.answer, sizeof fact.answer, "up to %s", size_text(bytes).text);
    caveat = "; at twice that size, unmap copies";
  } else if (memory_probe_recall(probe, BENCH_IS_SHADOWED).verdict == BENCH_YES && probe->memory != MEMORY_PERSISTENT) {
    fact = (BenchFact){.question = BENCH_IS_ZERO_COPY, .verdict = BENCH_NO};
    caveat = "; but kernels read it on the device, so it moves at its first use";
  }
  return memory_probe_conclude(probe, fact, "mapping and unmapping %s takes %s, where a copy would take %s%s",
                               size_text(bytes).text, duration_text(seconds).text,
                               duration_text(copy_seconds(probe, bytes)).text, caveat);
}

/* Halves the size until unmap is free, or a copy would be lost in a command's latency. */
gboolean ask_zero_copy(MemoryProbe *probe, GError **error) {
  if (probe->memory == MEMORY_HEAP)
    return TRUE;
  double latency = 0, seconds = 0, at_largest = 0;
  if (!time_unmap(probe, PAGE_BYTES, 0, &latency, error))
    return FALSE;
  guint64 bytes = probe->bytes;
  for (; bytes > PAGE_BYTES && copy_seconds(probe, bytes) > 2 * latency; bytes /= 2) {
    if (!time_unmap(probe, bytes, 0, &seconds, error))
      return FALSE;
    if (!unmap_copied(probe, bytes, seconds, latency))
      return conclude_free_unmap(probe, bytes, seconds);
    at_largest = at_largest > 0 ? at_largest : seconds;
  }
  BenchFact fact = {.question = BENCH_IS_ZERO_COPY};
  if (bytes == probe->bytes)
    return memory_probe_conclude(probe, fact, "a copy of %s would be lost in the %s that any map and unmap take",
                                 size_text(bytes).text, duration_text(latency).text);
  fact.verdict = BENCH_NO;
  return memory_probe_conclude(probe, fact,
                               "mapping and unmapping %s takes %s, or %s; unmap copies down to %s at least",
                               size_text(probe->bytes).text, duration_text(at_largest).text,
                               rate_text((double)probe->bytes / at_largest, "B/s").text, size_text(2 * bytes).text);
}

static BenchFact alignment_fact(guint64 bytes) {
  BenchFact fact = {.question = BENCH_ALIGNMENT, .verdict = BENCH_YES, .amount = bytes};
  g_strlcpy(fact.answer, size_text(bytes).text, sizeof fact.answer);
  return fact;
}

/* The least alignment at which a write keeps half the rate that it has from the start of a page. */
static gboolean ask_heap_alignment(MemoryProbe *probe, GError **error) {
  double rates[G_N_ELEMENTS(alignments)] = {0};
  gsize least = 0, tried = 0;
  for (; tried < G_N_ELEMENTS(alignments) && tried <= least + 1; tried++) {
    TransferMethod method = {"write", .move = MOVE_HOST_POINTER, .offset = alignments[tried]};
    if (!try_method(probe, method, probe->bytes, &rates[tried], error))
      return FALSE;
    if (rates[tried] > rates[0] / 2)
      least = tried;
  }
  return memory_probe_conclude(probe, alignment_fact(alignments[least]),
                               "a write runs at %s from the start of a page, and %s from %u bytes into one",
                               rate_text(rates[0], "B/s").text, rate_text(rates[tried - 1], "B/s").text,
                               alignments[tried - 1]);
}

/* The least alignment at which USE_HOST_PTR is still zero-copy. */
static gboolean ask_wrapped_alignment(MemoryProbe *probe, GError **error) {
  guint64 bytes = memory_probe_recall(probe, BENCH_IS_ZERO_COPY).amount;
  if (bytes == 0)
    return memory_probe_conclude(probe, (BenchFact){.question = BENCH_ALIGNMENT},
                                 "it was not found to be zero-copy even at the start of a page");
  double seconds = 0;
  gsize least = 0;
  for (; least + 1 < G_N_ELEMENTS(alignments); least++) {
    if (!time_unmap(probe, bytes, alignments[least + 1], &seconds, error))
      return FALSE;
    if (unmap_copied(probe, bytes, seconds, 0))
      break;
  }
  return memory_probe_conclude(probe, alignment_fact(alignments[least]),
                               "%u bytes into a page, mapping and unmapping %s takes %s, where a copy would take %s",
                               alignments[MIN(least + 1, G_N_ELEMENTS(alignments) - 1)], size_text(bytes).text,
                               duration_text(seconds).text, duration_text(copy_seconds(probe, bytes)).text);
}

gboolean ask_alignment(MemoryProbe *probe, GError **error) {
  if (probe->memory == MEMORY_HEAP || probe->memory == MEMORY_USE_HOST)
    return (probe->memory == MEMORY_HEAP ? ask_heap_alignment : ask_wrapped_alignment)(probe, error);
  g_autoptr(Buffer) buffer = memory_allocate_mapped(probe->runner->device, probe->memory, probe->bytes, error);
  if (!buffer)
    return FALSE;
  guint64 address = (guintptr)buffer->mapped | PAGE_BYTES;
  return memory_probe_conclude(probe, alignment_fact(address & -address),
                               "the driver chooses the pointer, and gave one at offset %u in its page",
                               (guint)(address % PAGE_BYTES));
}
