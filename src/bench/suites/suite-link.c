#include "bench/link.h"
#include "bench/method.h"
#include "bench/pcie-report.h"
#include "bench/suites/suites.h"
#include "support/units.h"

#define SMALLEST_BYTES (4 * KIB)
#define SIZE_STEP 4
/* Timings are noisy, but nothing that crosses the link beats it by so much. */
#define BEYOND_THE_LINK 1.5
#define NEARLY_FULL 0.9
#define INVALIDATE CL_MAP_WRITE_INVALIDATE_REGION

/* A way that a transfer mode uses has that mode's name. */
static const TransferMethod methods[] = {
    {.name = "pinned", .direction = BENCH_UPLOAD, .role = ROLE_PINNED, .move = MOVE_HOST_POINTER},
    {.name = "pageable", .direction = BENCH_UPLOAD, .role = ROLE_HEAP, .move = MOVE_HOST_POINTER},
    {.name = "alloc-host-ptr", .direction = BENCH_UPLOAD, .role = ROLE_ALLOC_HOST, .move = MOVE_HOST_POINTER},
    {.name = "use-host-ptr", .direction = BENCH_UPLOAD, .role = ROLE_USE_HOST, .move = MOVE_KERNEL, .maps = INVALIDATE},
    {.name = "zero-copy", .direction = BENCH_UPLOAD, .role = ROLE_READABLE_HOST, .move = MOVE_KERNEL},
    {.name = "map", .direction = BENCH_UPLOAD, .role = ROLE_DEVICE, .move = MOVE_NOTHING, .maps = INVALIDATE},
    {.name = "persistent", .direction = BENCH_UPLOAD, .role = ROLE_PERSISTENT, .move = MOVE_KERNEL, .maps = INVALIDATE},
    {.name = "svm", .direction = BENCH_UPLOAD, .role = ROLE_SVM, .move = MOVE_KERNEL, .maps = INVALIDATE},
    {.name = "copy", .direction = BENCH_UPLOAD, .role = ROLE_PINNED, .move = MOVE_COPY, .maps = INVALIDATE},
    {.name = "copy-alloc-host",
     .direction = BENCH_UPLOAD,
     .role = ROLE_ALLOC_HOST,
     .move = MOVE_COPY,
     .maps = INVALIDATE},
    {.name = "copy-map-write",
     .direction = BENCH_UPLOAD,
     .role = ROLE_ALLOC_HOST,
     .move = MOVE_COPY,
     .maps = CL_MAP_WRITE},
    {.name = "copy-again", .direction = BENCH_UPLOAD, .role = ROLE_ALLOC_HOST, .move = MOVE_COPY},
    {.name = "pinned", .direction = BENCH_DOWNLOAD, .role = ROLE_PINNED, .move = MOVE_HOST_POINTER},
    {.name = "pageable", .direction = BENCH_DOWNLOAD, .role = ROLE_HEAP, .move = MOVE_HOST_POINTER},
    {.name = "alloc-host-ptr", .direction = BENCH_DOWNLOAD, .role = ROLE_ALLOC_HOST, .move = MOVE_HOST_POINTER},
    {.name = "map", .direction = BENCH_DOWNLOAD, .role = ROLE_DEVICE, .move = MOVE_NOTHING, .maps = CL_MAP_READ},
    {.name = "copy", .direction = BENCH_DOWNLOAD, .role = ROLE_PINNED, .move = MOVE_COPY, .maps = CL_MAP_READ},
    {.name = "pinned", .direction = BENCH_BOTH, .role = ROLE_PINNED, .move = MOVE_HOST_POINTER},
};

static BenchPath judge_path(const BenchRunner *runner, const TransferMethod *method, const BenchResult *result) {
  gboolean shared = runner->info->shares_host_memory;
  gboolean must_move = method->move == MOVE_HOST_POINTER || (shared && method->move != MOVE_NOTHING);
  double ceiling = MAX(runner->report->link.upload, runner->report->link.download);
  if (!must_move && (double)result->bytes * (double)result->count / result->best_seconds > BEYOND_THE_LINK * ceiling)
    return BENCH_PATH_NONE;
  return shared ? BENCH_PATH_HOST : BENCH_PATH_LINK;
}

/* Largest first: a small transfer's time is all latency, so only a larger one can show that nothing moves. */
static gboolean measure_method(BenchRunner *runner, const TransferMethod *method, guint64 largest, guint sizes,
                               GError **error) {
  BenchPath path = BENCH_PATH_UNJUDGED;
  for (guint64 bytes = largest; sizes-- > 0; bytes /= SIZE_STEP) {
    BenchResult result = {.bytes = bytes, .count = MAX(runner->spec.count, 1)};
    GError *cause = NULL;
    if (method_time(runner, method, &result, &cause)) {
      result.path = path = path == BENCH_PATH_NONE ? path : judge_path(runner, method, &result);
      runner_add(runner, result);
    } else if (!runner_skip(runner, &result, cause, error)) {
      return FALSE;
    }
    progress_advance(runner->hooks.progress, 1);
  }
  return TRUE;
}

/* At the largest size, or 0. */
static double rate_of(const BenchRunner *runner, const char *method, BenchDirection direction) {
  const BenchResult *result = bench_report_find(runner->report, BENCH_LINK, method, direction, 0, 0);
  return result ? bench_result_get_rate(result) : 0;
}

static ShortText rate_of_text(const BenchRunner *runner, const char *method, BenchDirection direction) {
  double rate = rate_of(runner, method, direction);
  return rate > 0 ? rate_text(rate, "B/s") : (ShortText){"an unmeasured rate"};
}

static gboolean is_pinned_upload(const BenchResult *result) {
  return result->suite == BENCH_LINK && result->direction == BENCH_UPLOAD && g_str_equal(result->method, "pinned");
}

/* Where transfers fit a cache, the best rate is not that of the largest size. */
static void answer_sizes(BenchRunner *runner) {
  const BenchResult *results = (const BenchResult *)runner->report->results->data, *smallest = NULL, *enough = NULL;
  double best = 0;
  for (const BenchResult *result = results; result < results + runner->report->results->len; result++) {
    if (!is_pinned_upload(result))
      continue;
    /* The largest come first, so each is compared with the best of the larger ones. */
    smallest = result;
    best = MAX(best, bench_result_get_rate(result));
    if (bench_result_get_rate(result) >= NEARLY_FULL * best)
      enough = result;
  }
  if (enough && enough != smallest)
    runner_answer(runner, "An upload needs %s to reach 90%% of the best pinned rate, %s; one of %s takes %s.",
                  size_text(enough->bytes).text, rate_text(best, "B/s").text, size_text(smallest->bytes).text,
                  duration_text(smallest->median_seconds / (double)smallest->count).text);
}

static const char *describe_direct_memory(const DeviceInfo *device) {
  if (device_info_maps_in_place(device, MEMORY_DEVICE))
    return ": a write or a read is a copy that mapping or zero-copy would save";
  if (!device_info_maps_in_place(device, MEMORY_USE_HOST))
    return ". Yet every map copies its buffer, so write and read";
  if (device_info_maps_in_place(device, MEMORY_ALLOC_HOST))
    return ". Yet mapping a plain buffer copies it. An ALLOC_HOST_PTR or aligned USE_HOST_PTR buffer saves the copy";
  return ". Yet mapping a plain or ALLOC_HOST_PTR buffer copies it. Only an aligned USE_HOST_PTR buffer saves the copy";
}

/* ", 64 MiB at a time", or nothing where the method was not measured. */
static char *dup_size_phrase(const BenchRunner *runner, const char *method) {
  const BenchResult *result = bench_report_find(runner->report, BENCH_LINK, method, BENCH_UPLOAD, 0, 0);
  return result ? g_strdup_printf(", %s at a time", size_text(result->bytes).text) : g_strdup("");
}

static void answer(BenchRunner *runner) {
  gboolean shared = runner->info->shares_host_memory;
  if (shared)
    runner_answer(runner, "This device shares the host's memory, so there is no link%s.",
                  describe_direct_memory(runner->info));
  if (runner->info->link.facts & FACT_PINNING_GAINS_NOTHING)
    runner_answer(runner, "Pinning gains nothing here: a large write from heap is as fast.");
  g_autofree char *pcie = pcie_dup_text(&runner->report->pcie);
  if (pcie)
    runner_answer(runner, "The link is %s.", pcie);
  g_autofree char *pinned_size = dup_size_phrase(runner, "pinned");
  g_autofree char *heap_size = dup_size_phrase(runner, "pageable");
  runner_answer(runner, "Pinned memory uploads at %s and downloads at %s%s; both at once move %s in all.",
                rate_of_text(runner, "pinned", BENCH_UPLOAD).text, rate_of_text(runner, "pinned", BENCH_DOWNLOAD).text,
                pinned_size, rate_of_text(runner, "pinned", BENCH_BOTH).text);
  runner_answer(runner, "Heap memory uploads at %s and downloads at %s%s.",
                rate_of_text(runner, "pageable", BENCH_UPLOAD).text,
                rate_of_text(runner, "pageable", BENCH_DOWNLOAD).text, heap_size);
  answer_sizes(runner);
  if (!shared)
    runner_answer(runner,
                  "Map, unmap and copy uploads at %s with CL_MAP_WRITE_INVALIDATE_REGION, and %s with CL_MAP_WRITE.",
                  rate_of_text(runner, "copy-alloc-host", BENCH_UPLOAD).text,
                  rate_of_text(runner, "copy-map-write", BENCH_UPLOAD).text);
}

gboolean suite_link(BenchRunner *runner, GError **error) {
  guint64 room = runner_fit(runner, runner->spec.quick ? 64 * MIB : GIB);
  guint64 largest = runner->spec.size ? runner->spec.size : SMALLEST_BYTES;
  guint sizes = 1;
  for (; !runner->spec.size && largest * SIZE_STEP <= room; largest *= SIZE_STEP)
    sizes++;
  progress_start(runner->hooks.progress, "Measuring the link", sizes * G_N_ELEMENTS(methods));
  if (!link_measure(runner, error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS(methods); i++) {
    if (runner_lacks(runner, methods[i].name, role_why_lacking(methods[i].role, runner->info)))
      progress_advance(runner->hooks.progress, sizes);
    else if (!measure_method(runner, &methods[i], largest, sizes, error))
      return FALSE;
  }
  answer(runner);
  return TRUE;
}
