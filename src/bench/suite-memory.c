#include "bench/inquiry.h"
#include "bench/link.h"
#include "bench/suites.h"
#include "support/units.h"

static const Need kinds[] = {NEED_HEAP,     NEED_DEVICE,     NEED_PINNED, NEED_ALLOC_HOST,
                             NEED_USE_HOST, NEED_PERSISTENT, NEED_SVM};

static const QuestionFunc questions[] = {ask_pinned,    ask_cached,          ask_shadowed, ask_zero_copy,
                                         ask_alignment, ask_allocation_rate, ask_capacity};

/* Some kinds are scarce, as persistent memory is: settles for the largest buffer that the driver gives. */
static gboolean find_size(Inquiry *inquiry, GError **error) {
  Meter *meter = inquiry->meter;
  for (inquiry->bytes = meter_pick_size(meter, meter->spec.quick ? 64 * MIB : 256 * MIB); inquiry->bytes > MIB;
       inquiry->bytes /= 2) {
    GError *cause = NULL;
    g_autoptr(Buffer) buffer = memory_allocate_mapped(meter->device, inquiry->memory, inquiry->bytes, &cause);
    if (buffer)
      return TRUE;
    if (!meter_skip(meter, &(BenchResult){.method = memory_name(inquiry->memory), .bytes = inquiry->bytes}, cause,
                    error))
      return FALSE;
  }
  return TRUE;
}

static void answer(const Inquiry *inquiry) {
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
    BenchVerdict verdict = inquiry_recall(inquiry, wordings[i].question).verdict;
    const char *trait = verdict == BENCH_YES ? wordings[i].yes : verdict == BENCH_NO ? wordings[i].no : NULL;
    if (trait)
      g_string_append_printf(traits, "%s%s", traits->len ? "; " : "", trait);
  }
  guint64 zero_copy_bytes = inquiry_recall(inquiry, BENCH_IS_ZERO_COPY).amount;
  if (zero_copy_bytes > 0 && zero_copy_bytes < inquiry->bytes)
    g_string_append_printf(traits, " up to %s, and the whole buffer above that", size_text(zero_copy_bytes).text);
  if (traits->len > 0)
    meter_answer(inquiry->meter, "%s: %s.", memory_name(inquiry->memory), traits->str);
}

static gboolean examine(Inquiry *inquiry, GError **error) {
  if (!find_size(inquiry, error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS(questions); i++) {
    GError *cause = NULL;
    BenchResult of = {.method = memory_name(inquiry->memory), .bytes = inquiry->bytes};
    if (!questions[i](inquiry, &cause) && !meter_skip(inquiry->meter, &of, cause, error))
      return FALSE;
  }
  answer(inquiry);
  return TRUE;
}

gboolean suite_memory(Meter *meter, GError **error) {
  progress_start(meter->hooks.progress, "Examining memory", G_N_ELEMENTS(kinds));
  if (!link_measure(meter, error))
    return FALSE;
  Inquiry inquiry = {meter};
  for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
    inquiry.need = kinds[i];
    /* Without the vendor's own, that need is met by ALLOC_HOST_PTR, which has its turn. */
    inquiry.memory = kinds[i] == NEED_PINNED ? MEMORY_VENDOR_PINNED : memory_for(kinds[i], meter->info);
    if (!meter_lacks(meter, memory_name(inquiry.memory), memory_why_lacking(inquiry.memory, meter->info)) &&
        !examine(&inquiry, error))
      return FALSE;
    progress_advance(meter->hooks.progress, 1);
  }
  return TRUE;
}
