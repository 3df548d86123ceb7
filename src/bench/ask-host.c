/* The questions about what a kind of memory costs the host. */
#include "bench/inquiry.h"
#include "bench/pattern.h"
#include "support/units.h"

#include <string.h>

/* Small enough to stay in the processor's nearest cache, if it may. */
#define BLOCK_BYTES (8 * KIB)
#define BLOCK_ROUNDS 128
/* Uncached and write-combined memory are ten or more times slower. */
#define UNCACHED_SLOWDOWN 4
#define QUICK_MOST_PINNED GIB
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

static gboolean ask_cached_one_way(Inquiry *inquiry, BenchQuestion question, Block block, GError **error) {
  gboolean reads = question == BENCH_READS_CACHED;
  BenchResult result = {.bytes = BLOCK_BYTES, .count = BLOCK_ROUNDS};
  if (!meter_time(inquiry->meter, copy_block, &block, &result, error))
    return FALSE;
  double rate = inquiry_add(inquiry, reads ? "host-read" : "host-write", result);
  double *heap = reads ? &inquiry->heap_reads : &inquiry->heap_writes;
  if (inquiry->memory == MEMORY_HEAP)
    *heap = rate;
  BenchFact fact = {.question = question, .verdict = rate * UNCACHED_SLOWDOWN > *heap ? BENCH_YES : BENCH_NO};
  return inquiry_conclude(inquiry, fact, "the host %s the same %s again and again at %s; heap at %s",
                          reads ? "reads" : "writes", size_text(BLOCK_BYTES).text, rate_text(rate, "B/s").text,
                          rate_text(*heap, "B/s").text);
}

gboolean ask_cached(Inquiry *inquiry, GError **error) {
  Meter *meter = inquiry->meter;
  g_autoptr(Buffer) heap = memory_allocate(meter->device, MEMORY_HEAP, 2 * BLOCK_BYTES, error);
  g_autoptr(Buffer) buffer =
      heap ? memory_allocate_mapped(meter->device, inquiry->memory, inquiry->bytes, error) : NULL;
  if (!buffer)
    return FALSE;
  guint8 *source = heap->mapped, *returned = heap->mapped + BLOCK_BYTES;
  Pattern pattern = pattern_new(meter, memory_name(inquiry->memory), BLOCK_BYTES);
  pattern_write(pattern, source);
  return ask_cached_one_way(inquiry, BENCH_WRITES_CACHED, (Block){buffer->mapped, source}, error) &&
         ask_cached_one_way(inquiry, BENCH_READS_CACHED, (Block){returned, buffer->mapped}, error) &&
         pattern_check(meter, pattern, returned, error);
}

typedef struct {
  Inquiry *inquiry;
  Buffer *heap; /* for USE_HOST_PTR, whose memory the program has filled already */
} Allocation;

static gboolean allocate_once(gpointer data, Lap *lap, GError **error) {
  const Allocation *allocation = data;
  const Inquiry *inquiry = allocation->inquiry;
  lap_start(lap);
  g_autoptr(Buffer) buffer = allocation->heap
                                 ? way_wrap_heap(allocation->heap, 0, inquiry->bytes, error)
                                 : memory_allocate(inquiry->meter->device, inquiry->memory, inquiry->bytes, error);
  if (!buffer || (!buffer->mapped && !buffer_map((Order){QUEUE_UPLOAD}, (Region){buffer, 0}, inquiry->bytes,
                                                 CL_MAP_WRITE_INVALIDATE_REGION, error)))
    return FALSE;
  for (guint64 at = 0; at < inquiry->bytes; at += PAGE_BYTES)
    buffer->mapped[at] = 1;
  lap_stop(lap);
  return TRUE;
}

gboolean ask_allocation_rate(Inquiry *inquiry, GError **error) {
  gboolean wraps = inquiry->memory == MEMORY_USE_HOST;
  g_autoptr(Buffer) heap = wraps ? memory_allocate(inquiry->meter->device, MEMORY_HEAP, inquiry->bytes, error) : NULL;
  BenchResult result = {.bytes = inquiry->bytes, .count = 1};
  if ((wraps && !heap) || !meter_time(inquiry->meter, allocate_once, &(Allocation){inquiry, heap}, &result, error))
    return FALSE;
  inquiry_add(inquiry, "allocate", result);
  double rate = bench_result_get_rate(&result);
  BenchFact fact = {.question = BENCH_ALLOCATION_RATE, .verdict = BENCH_YES, .amount = (guint64)rate};
  g_strlcpy(fact.answer, rate_text(rate, "B/s").text, sizeof fact.answer);
  return inquiry_conclude(inquiry, fact, "%s %s, mapping it and touching each page takes %s",
                          wraps ? "wrapping a filled" : "allocating", size_text(inquiry->bytes).text,
                          duration_text(result.median_seconds).text);
}

/* How much the budgets let it try, and the option that would let it try more. */
static guint64 most_to_hold(const Inquiry *inquiry, const char **bound) {
  const Meter *meter = inquiry->meter;
  const Budget *budget = device_get_budget(meter->device);
  Charge each = memory_charge(inquiry->memory, meter->info, 1);
  gboolean on_device = each.device > 0 || inquiry_recall(inquiry, BENCH_IS_SHADOWED).verdict == BENCH_YES;
  const struct {
    guint64 bytes;
    const char *option;
  } limits[] = {
      {meter->spec.quick ? QUICK_MOST_PINNED : G_MAXUINT64, "--quick"},
      {each.host > 0 ? budget->limit.host - budget->held.host : G_MAXUINT64, "--host-memory"},
      {on_device ? budget->limit.device - budget->held.device : G_MAXUINT64, "--device-memory"},
  };
  gsize least = 0;
  for (gsize i = 1; i < G_N_ELEMENTS(limits); i++)
    least = limits[i].bytes < limits[least].bytes ? i : least;
  *bound = limits[least].option;
  return limits[least].bytes;
}

gboolean ask_capacity(Inquiry *inquiry, GError **error) {
  Meter *meter = inquiry->meter;
  BenchFact fact = {.question = BENCH_CAPACITY};
  if (inquiry->memory == MEMORY_HEAP || inquiry->memory == MEMORY_DEVICE || inquiry->memory == MEMORY_SVM)
    return TRUE;
  if (meter->info->shares_host_memory)
    return inquiry_conclude(inquiry, fact, "the device shares the host's memory, which is the only limit");
  const char *bound = NULL;
  guint64 most = most_to_hold(inquiry, &bound);
  g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func((GDestroyNotify)buffer_free);
  for (guint64 piece = inquiry->bytes; piece >= inquiry->bytes / FINEST_SHARE;) {
    if (g_cancellable_set_error_if_cancelled(meter->cancellable, error))
      return FALSE;
    GError *cause = NULL;
    Buffer *buffer =
        piece <= most - fact.amount ? memory_allocate_mapped(meter->device, inquiry->memory, piece, &cause) : NULL;
    if (cause && !meter_skip(meter, NULL, cause, error))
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
  return inquiry_conclude(inquiry, fact, "%u buffers were mapped at once, and then %s %s", held->len,
                          refused ? "the driver" : bound, refused ? "refused another" : "allowed no more");
}
