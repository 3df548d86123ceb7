#include "bench/link.h"
#include "bench/suites/memory-probe.h"
#include "bench/suites/suites.h"
#include "support/units.h"

static const MemoryRole kinds[] = {ROLE_HEAP,     ROLE_DEVICE,     ROLE_PINNED, ROLE_ALLOC_HOST,
                                   ROLE_USE_HOST, ROLE_PERSISTENT, ROLE_SVM};

static const QuestionFunc questions[] = {ask_pinned,    ask_cached,          ask_shadowed, ask_zero_copy,
                                         ask_alignment, ask_allocation_rate, ask_capacity};

/* Some kinds are scarce, as persistent memory is: settles for the largest buffer that the driver gives. */
static gboolean find_size(MemoryProbe *probe, GError **error) {
  BenchRunner *runner = probe->runner;
  for (probe->bytes = runner_pick_size(runner, runner->spec.quick ? 64 * MIB : 256 * MIB); probe->bytes > MIB;
       probe->bytes /= 2) {
    GError *cause = NULL;
    g_autoptr(Buffer) buffer = memory_allocate_mapped(runner->device, probe->memory, probe->bytes, &cause);
    if (buffer)
      return TRUE;
    if (!runner_skip(runner, &(BenchResult){.method = memory_name(probe->memory), .bytes = probe->bytes}, cause, error))
      return FALSE;
  }
  return TRUE;
}

static void answer(const MemoryProbe *probe) {
  static const struct {
    BenchQuestion question;
    const char *no, *yes;
  } wordings[] = {
      {BENCH_IS_PINNED, "its host pointer is not pinned", "its host pointer is pinned"},
      {BENCH_READS_CACHED, "host reads are not cached", "host reads are cached"},
      {BENCH_WRITES_CACHED, "host writes are not cached", NULL},
      {BENCH_IS_SHADOWED, "kernels read it across the link", "kernels read it in device memory"},
      {BENCH_IS_ZERO_COPY, "what the host writes is copied", "unmap copies nothing"},
  };
  g_autoptr(GString) traits = g_string_new(NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(wordings); i++) {
    BenchVerdict verdict = memory_probe_recall(probe, wordings[i].question).verdict;
    const char *trait = verdict == BENCH_YES ? wordings[i].yes : verdict == BENCH_NO ? wordings[i].no : NULL;
    if (trait)
      g_string_append_printf(traits, "%s%s", traits->len ? "; " : "", trait);
  }
  guint64 zero_copy_bytes = memory_probe_recall(probe, BENCH_IS_ZERO_COPY).amount;
  if (zero_copy_bytes > 0 && zero_copy_bytes < probe->bytes)
    g_string_append_printf(traits, " up to %s, and the whole buffer above that", size_text(zero_copy_bytes).text);
  if (traits->len > 0)
    runner_answer(probe->runner, "%s: %s.", memory_name(probe->memory), traits->str);
}

/* The first pinned kind that takes none of the card, by its driver's quirks and by the timings; else MEMORY_UNKNOWN. */
static Memory find_host_only_kind(const BenchRunner *runner) {
  static const Memory pinned[] = {MEMORY_VENDOR_PINNED, MEMORY_ALLOC_HOST};
  for (gsize i = 0; i < G_N_ELEMENTS(pinned); i++) {
    const BenchFact *shadowed = bench_report_find_fact(runner->report, memory_name(pinned[i]), BENCH_IS_SHADOWED);
    if (shadowed && shadowed->verdict != BENCH_YES && memory_charge(pinned[i], runner->info, 1).device == 0)
      return pinned[i];
  }
  return MEMORY_UNKNOWN;
}

static const char *advise_on_streaming(const BenchRunner *runner) {
  const DeviceInfo *device = runner->info;
  if (device_info_maps_in_place(device, MEMORY_USE_HOST))
    return "wrap it in aligned USE_HOST_PTR buffers, which kernels read in place";
  if (device->shares_host_memory || device->link.facts & FACT_PINNING_GAINS_NOTHING)
    return "write it in large chunks from heap, since no other memory is faster here";
  Memory memory = find_host_only_kind(runner);
  if (memory == MEMORY_ALLOC_HOST)
    return "keep it in mapped ALLOC_HOST_PTR buffers, which stay on the host, and write from those";
  if (memory == MEMORY_UNKNOWN)
    return "pass it through a small ring of ALLOC_HOST_PTR buffers, since each takes device memory too";
  return device->quirks.host_only_buffers == HOST_ONLY_INTEL
             ? "keep it in mapped CL_MEM_FORCE_HOST_MEMORY_INTEL buffers, which take no device memory, and write from "
               "those"
             : "keep it in mapped host-only buffers of clCreateBufferNV, which take no device memory, and write from "
               "those";
}

static gboolean examine(MemoryProbe *probe, GError **error) {
  if (!find_size(probe, error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS(questions); i++) {
    GError *cause = NULL;
    BenchResult of = {.method = memory_name(probe->memory), .bytes = probe->bytes};
    if (!questions[i](probe, &cause) && !runner_skip(probe->runner, &of, cause, error))
      return FALSE;
  }
  answer(probe);
  return TRUE;
}

gboolean suite_memory(BenchRunner *runner, GError **error) {
  progress_start(runner->hooks.progress, "Examining memory", G_N_ELEMENTS(kinds));
  if (!link_measure(runner, error))
    return FALSE;
  MemoryProbe probe = {runner};
  for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
    probe.role = kinds[i];
    /* Without the vendor's own, that need is met by ALLOC_HOST_PTR, which has its turn. */
    probe.memory = kinds[i] == ROLE_PINNED ? MEMORY_VENDOR_PINNED : memory_for(kinds[i], runner->info);
    if (!runner_lacks(runner, memory_name(probe.memory), memory_why_lacking(probe.memory, runner->info)) &&
        !examine(&probe, error))
      return FALSE;
    progress_advance(runner->hooks.progress, 1);
  }
  runner_answer(runner, "To stream data that fits the host but not the device, %s.", advise_on_streaming(runner));
  return TRUE;
}
