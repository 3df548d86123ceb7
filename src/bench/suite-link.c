#include "bench/link.h"
#include "bench/suites.h"
#include "bench/way.h"
#include "support/units.h"

#define SMALLEST_BYTES (4 * KIB)
#define SIZE_STEP 4
/* Timings are noisy, but nothing that crosses the link beats it by so much. */
#define BEYOND_THE_LINK 1.5
#define NEARLY_FULL 0.9
#define INVALIDATE CL_MAP_WRITE_INVALIDATE_REGION

/* A way that a transfer mode uses has that mode's name. */
static const Way ways[] = {
    {"pinned", BENCH_UPLOAD, NEED_PINNED, MOVE_HOST_POINTER},
    {"pageable", BENCH_UPLOAD, NEED_HEAP, MOVE_HOST_POINTER},
    {"alloc-host-ptr", BENCH_UPLOAD, NEED_ALLOC_HOST, MOVE_HOST_POINTER},
    {"use-host-ptr", BENCH_UPLOAD, NEED_USE_HOST, MOVE_KERNEL, INVALIDATE},
    {"zero-copy", BENCH_UPLOAD, NEED_READABLE_HOST, MOVE_KERNEL},
    {"map", BENCH_UPLOAD, NEED_DEVICE, MOVE_NOTHING, INVALIDATE},
    {"persistent", BENCH_UPLOAD, NEED_PERSISTENT, MOVE_KERNEL, INVALIDATE},
    {"svm", BENCH_UPLOAD, NEED_SVM, MOVE_KERNEL, INVALIDATE},
    {"copy", BENCH_UPLOAD, NEED_PINNED, MOVE_COPY, INVALIDATE},
    {"copy-alloc-host", BENCH_UPLOAD, NEED_ALLOC_HOST, MOVE_COPY, INVALIDATE},
    {"copy-map-write", BENCH_UPLOAD, NEED_ALLOC_HOST, MOVE_COPY, CL_MAP_WRITE},
    {"copy-again", BENCH_UPLOAD, NEED_ALLOC_HOST, MOVE_COPY},
    {"pinned", BENCH_DOWNLOAD, NEED_PINNED, MOVE_HOST_POINTER},
    {"pageable", BENCH_DOWNLOAD, NEED_HEAP, MOVE_HOST_POINTER},
    {"alloc-host-ptr", BENCH_DOWNLOAD, NEED_ALLOC_HOST, MOVE_HOST_POINTER},
    {"map", BENCH_DOWNLOAD, NEED_DEVICE, MOVE_NOTHING, CL_MAP_READ},
    {"copy", BENCH_DOWNLOAD, NEED_PINNED, MOVE_COPY, CL_MAP_READ},
    {"pinned", BENCH_BOTH, NEED_PINNED, MOVE_HOST_POINTER},
};

static BenchPath judge_path(const Meter *meter, const Way *way, const BenchResult *result) {
  gboolean shared = meter->info->shares_host_memory;
  gboolean must_move = way->move == MOVE_HOST_POINTER || (shared && way->move != MOVE_NOTHING);
  double ceiling = MAX(meter->report->link.upload, meter->report->link.download);
  if (!must_move && (double)result->bytes * (double)result->count / result->best_seconds > BEYOND_THE_LINK * ceiling)
    return BENCH_PATH_NONE;
  return shared ? BENCH_PATH_HOST : BENCH_PATH_LINK;
}

/* Largest first: a small transfer's time is all latency, so only a larger one can show that nothing moves. */
static gboolean measure_way(Meter *meter, const Way *way, guint64 largest, guint sizes, GError **error) {
  BenchPath path = BENCH_PATH_UNJUDGED;
  for (guint64 bytes = largest; sizes-- > 0; bytes /= SIZE_STEP) {
    BenchResult result = {.bytes = bytes, .count = MAX(meter->spec.count, 1)};
    GError *cause = NULL;
    if (way_time(meter, way, &result, &cause)) {
      result.path = path = path == BENCH_PATH_NONE ? path : judge_path(meter, way, &result);
      meter_add(meter, result);
    } else if (!meter_skip(meter, &result, cause, error)) {
      return FALSE;
    }
    progress_advance(meter->hooks.progress, 1);
  }
  return TRUE;
}

/* At the largest size, or 0. */
static double rate_of(const Meter *meter, const char *method, BenchDirection direction) {
  const BenchResult *result = bench_report_find(meter->report, BENCH_LINK, method, direction, 0, 0);
  return result ? bench_result_get_rate(result) : 0;
}

static ShortText rate_of_text(const Meter *meter, const char *method, BenchDirection direction) {
  double rate = rate_of(meter, method, direction);
  return rate > 0 ? rate_text(rate, "B/s") : (ShortText){"an unmeasured rate"};
}

static void answer_sizes(Meter *meter) {
  const BenchResult *smallest = NULL, *enough = NULL;
  for (guint i = 0; i < meter->report->results->len; i++) {
    const BenchResult *result = &g_array_index(meter->report->results, BenchResult, i);
    if (result->suite != BENCH_LINK || result->direction != BENCH_UPLOAD || !g_str_equal(result->method, "pinned"))
      continue;
    smallest = result;
    if (bench_result_get_rate(result) >= NEARLY_FULL * rate_of(meter, "pinned", BENCH_UPLOAD))
      enough = result;
  }
  if (enough && enough != smallest)
    meter_answer(meter, "An upload needs %s to reach 90%% of the pinned rate; one of %s takes %s.",
                 size_text(enough->bytes).text, size_text(smallest->bytes).text,
                 duration_text(smallest->median_seconds / (double)smallest->count).text);
}

static void answer(Meter *meter) {
  gboolean shared = meter->info->shares_host_memory;
  if (shared)
    meter_answer(meter, "This device shares the host's memory, so there is no link: a write or a read is a copy that "
                        "mapping or zero-copy would save.");
  meter_answer(meter, "Pinned memory uploads at %s and downloads at %s; both at once move %s in all.",
               rate_of_text(meter, "pinned", BENCH_UPLOAD).text, rate_of_text(meter, "pinned", BENCH_DOWNLOAD).text,
               rate_of_text(meter, "pinned", BENCH_BOTH).text);
  meter_answer(meter, "Heap memory uploads at %s and downloads at %s.",
               rate_of_text(meter, "pageable", BENCH_UPLOAD).text,
               rate_of_text(meter, "pageable", BENCH_DOWNLOAD).text);
  answer_sizes(meter);
  if (!shared)
    meter_answer(meter,
                 "Map, unmap and copy uploads at %s with CL_MAP_WRITE_INVALIDATE_REGION, and %s with CL_MAP_WRITE.",
                 rate_of_text(meter, "copy-alloc-host", BENCH_UPLOAD).text,
                 rate_of_text(meter, "copy-map-write", BENCH_UPLOAD).text);
}

gboolean suite_link(Meter *meter, GError **error) {
  guint64 room = meter_fit(meter, meter->spec.quick ? 64 * MIB : GIB);
  guint64 largest = meter->spec.size ? meter->spec.size : SMALLEST_BYTES;
  guint sizes = 1;
  for (; !meter->spec.size && largest * SIZE_STEP <= room; largest *= SIZE_STEP)
    sizes++;
  progress_start(meter->hooks.progress, "Measuring the link", sizes * G_N_ELEMENTS(ways));
  if (!link_measure(meter, error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS(ways); i++) {
    if (meter_lacks(meter, ways[i].method, need_why_lacking(ways[i].need, meter->info)))
      progress_advance(meter->hooks.progress, sizes);
    else if (!measure_way(meter, &ways[i], largest, sizes, error))
      return FALSE;
  }
  answer(meter);
  return TRUE;
}
