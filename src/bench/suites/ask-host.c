/* The questions about what a kind of memory costs the host. */
#include "bench/pattern.h"
#include "bench/suites/memory-probe.h"
#include "support/units.h"

#include <string.h>

/* Small enough to stay in the processor's nearest cache, if it may. */
#define BLOCK_BYTES (8 * KIB)
#define BLOCK_ROUNDS 128
/* Uncached and write-combined memory are ten or more times slower. */
#define UNCACHED_SLOWDOWN 4
#define QUICK_MAX_PINNED GIB
#define FINEST_SHARE 8

typedef struct {
  void *to;
  const void *from;
} Block;

static gboolean copy_block(gpointer data, Lap *lap, GError **error) {
  /* Volatile, or the compiler would make one copy of many. */
  const volatile Block *block = data;
  lap_start(lap);
  for (guint i = 0; i < BLOCK_ROUNDS; i++)
    memcpy(block->to, block->from, BLOCK_BYTES);
  lap_stop(lap);
  return TRUE;
}

static gboolean ask_cached_one_method(MemoryProbe *probe, BenchQuestion question, Block block, GError **error) {
  gboolean reads = question == BENCH_READS_CACHED;
  BenchResult result = {.bytes = BLOCK_BYTES, .count = BLOCK_ROUNDS};
  if (!runner_time(probe->runner, copy_block, &block, &result, error))
    return FALSE;
  double rate = memory_probe_add(probe, reads ? "host-read" : "host-write", result);
  double *heap = reads ? &probe->heap_reads : &probe->heap_writes;
  if (probe->memory == MEMORY_HEAP)
    *heap = rate;
  BenchFact fact = {.question = question, .verdict = rate * UNCACHED_SLOWDOWN > *heap ? BENCH_YES : BENCH_NO};
  return memory_probe_conclude(probe, fact, "the host %s the same %s again and again at %s; heap at %s",
                               reads ? "reads" : "writes", size_text(BLOCK_BYTES).text, rate_text(rate, "B/s").text,
                               rate_text(*heap, "B/s").text);
}

gboolean ask_cached(MemoryProbe *probe, GError **error) {
  BenchRunner *runner = probe->runner;
  g_autoptr(Buffer) heap = memory_allocate(runner->device, MEMORY_HEAP, 2 * BLOCK_BYTES, error);
  g_autoptr(Buffer) buffer = heap ? memory_allocate_mapped(runner->device, probe->memory, probe->bytes, error) : NULL;
  if (!buffer)
    return FALSE;
  guint8 *source = heap->mapped, *returned = heap->mapped + BLOCK_BYTES;
  Pattern pattern = pattern_new(runner, memory_name(probe->memory), BLOCK_BYTES);
  pattern_write(pattern, source);
  return ask_cached_one_method(probe, BENCH_WRITES_CACHED, (Block){buffer->mapped, source}, error) &&
         ask_cached_one_method(probe, BENCH_READS_CACHED, (Block){returned, buffer->mapped}, error) &&
         pattern_check(runner, pattern, returned, error);
}

typedef struct {
  MemoryProbe *probe;
  Buffer *heap; /* for USE_HOST_PTR, whose memory the program has filled already */
} Allocation;

static gboolean allocate_once(gpointer data, Lap *lap, GError **error) {
  const Allocation *allocation = data;
  const MemoryProbe *probe = allocation->probe;
  lap_start(lap);
  g_autoptr(Buffer) buffer = allocation->heap
                                 ? method_wrap_heap(allocation->heap, 0, probe->bytes, error)
                                 : memory_allocate(probe->runner->device, probe->memory, probe->bytes, error);
  if (!buffer || (!buffer->mapped && !buffer_map((EnqueueInfo){QUEUE_UPLOAD}, (Region){buffer, 0}, probe->bytes,
                                                 CL_MAP_WRITE_INVALIDATE_REGION, error)))
    return FALSE;
  for (guint64 at = 0; at < probe->bytes; at += PAGE_BYTES)
    buffer->mapped[at] = 1;
  lap_stop(lap);
  return TRUE;
}

gboolean ask_allocation_rate(MemoryProbe *probe, GError **error) {
  gboolean wraps = probe->memory == MEMORY_USE_HOST;
  g_autoptr(Buffer) heap = wraps ? memory_allocate(probe->runner->device, MEMORY_HEAP, probe->bytes, error) : NULL;
  BenchResult result = {.bytes = probe->bytes, .count = 1};
  if ((wraps && !heap) || !runner_time(probe->runner, allocate_once, &(Allocation){probe, heap}, &result, error))
    return FALSE;
  memory_probe_add(probe, "allocate", result);
  double rate = bench_result_get_rate(&result);
  BenchFact fact = {.question = BENCH_ALLOCATION_RATE, .verdict = BENCH_YES, .amount = (guint64)rate};
  g_strlcpy(fact.answer, rate_text(rate, "B/s").text, sizeof fact.answer);
  return memory_probe_conclude(probe, fact, "%s %s, mapping it and touching each page takes %s",
                               wraps ? "wrapping a filled" : "allocating", size_text(probe->bytes).text,
                               duration_text(result.median_seconds).text);
}

/* How much the budgets let it try, and the option that would let it try more. */
static guint64 most_to_hold(const MemoryProbe *probe, const char **bound) {
  const BenchRunner *runner = probe->runner;
  const Budget *budget = device_get_budget(runner->device);
  Charge each = memory_charge(probe->memory, runner->info, 1);
  gboolean on_device = each.device > 0 || memory_probe_recall(probe, BENCH_IS_SHADOWED).verdict == BENCH_YES;
  const struct {
    guint64 bytes;
    const char *option;
  } limits[] = {
      {runner->spec.quick ? QUICK_MAX_PINNED : G_MAXUINT64, "--quick"},
      {each.host > 0 ? budget->limit.host - budget->held.host : G_MAXUINT64, "--host-memory"},
      {on_device ? budget->limit.device - budget->held.device : G_MAXUINT64, "--device-memory"},
  };
  gsize least = 0;
  for (gsize i = 1; i < G_N_ELEMENTS(limits); i++)
    least = limits[i].bytes < limits[least].bytes ? i : least;
  *bound = limits[least].option;
  return limits[least].bytes;
}

gboolean ask_capacity(MemoryProbe *probe, GError **error) {
  BenchRunner *runner = probe->runner;
  BenchFact fact = {.question = BENCH_CAPACITY};
  if (probe->memory == MEMORY_HEAP || probe->memory == MEMORY_DEVICE || probe->memory == MEMORY_SVM)
    return TRUE;
  if (runner->info->shares_host_memory)
    return memory_probe_conclude(probe, fact, "the device shares the host's memory, which is the only limit");
  const char *bound = NULL;
  guint64 most = most_to_hold(probe, &bound);
  g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func((GDestroyNotify)buffer_free);
  for (guint64 piece = probe->bytes; piece >= probe->bytes / FINEST_SHARE;) {
    if (g_cancellable_set_error_if_cancelled(runner->cancellable, error))
      return FALSE;
    GError *cause = NULL;
    Buffer *buffer =
        piece <= most - fact.amount ? memory_allocate_mapped(runner->device, probe->memory, piece, &cause) : NULL;
    if (cause && !runner_skip(runner, NULL, cause, error))
      return FALSE;
    fact.verdict = cause ? BENCH_YES : BENCH_UNKNOWN;
    if (buffer) {
      g_ptr_array_add(held, buffer);
      fact.amount += piece;
    } else {
      piece /= 2;
    }
  }
  gboolean refused = fact.verdict == BENCH_YES;
  g_snprintf(fact.answer, sizeof fact.answer, "%s%s", size_text(fact.amount).text, refused ? "" : " or more");
  return memory_probe_conclude(probe, fact, "%u buffers were mapped at once, and then %s %s", held->len,
                               refused ? "the driver" : bound, refused ? "refused another" : "allowed no more");
}
