#include "bench/link.h"
#include "bench/suites/suites.h"
#include "engine/scan/variant.h"
#include "support/random.h"
#include "support/units.h"

#include <string.h>

#define RECORD_BYTES 32
#define PROBES_STEP 4
#define MAX_PROBES 16384

/* Probes are copies of records, so each one's best match is known. */
typedef struct {
  BenchRunner *runner;
  RiffleMatcher *matcher;
  GBytes *rows;
  RiffleGallery *gallery, *probes;
  guint64 records;
  guint64 found; /* probes whose best match was their own record */
} Trial;

static void trial_clear(Trial *trial) {
  riffle_matcher_free(trial->matcher);
  g_clear_pointer(&trial->probes, riffle_gallery_unref);
  g_clear_pointer(&trial->gallery, riffle_gallery_unref);
  g_bytes_unref(trial->rows);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

static guint64 record_of_probe(const Trial *trial, guint64 probe) {
  return random_at(1, probe) % trial->records;
}

static gboolean plant_probes(Trial *trial, guint64 count, GError **error) {
  const guint8 *rows = g_bytes_get_data(trial->rows, NULL);
  guint8 *copies = g_malloc_n(count, RECORD_BYTES);
  for (guint64 i = 0; i < count; i++)
    memcpy(copies + i * RECORD_BYTES, rows + record_of_probe(trial, i) * RECORD_BYTES, RECORD_BYTES);
  g_autoptr(GBytes) bytes = g_bytes_new_take(copies, count * RECORD_BYTES);
  g_clear_pointer(&trial->probes, riffle_gallery_unref);
  trial->probes = riffle_gallery_new_bits(bytes, RECORD_BYTES, error);
  return trial->probes != NULL;
}

static gboolean count_found(guint64 first_probe, gsize probe_count, const guint64 *offsets, const gint64 *records,
                            const double *scores, gpointer data, GError **error) {
  Trial *trial = data;
  for (gsize i = 0; i < probe_count; i++) {
    guint64 best = offsets[i];
    trial->found +=
        best < offsets[i + 1] && scores[best] == 0 && (guint64)records[best] == record_of_probe(trial, first_probe + i);
  }
  return TRUE;
}

static gboolean run_search(gpointer data, Lap *lap, GError **error) {
  Trial *trial = data;
  trial->found = 0;
  lap_start(lap);
  if (!riffle_matcher_search(trial->matcher, trial->probes, count_found, trial, trial->runner->cancellable, error))
    return FALSE;
  lap_stop(lap);
  if (trial->found == riffle_gallery_get_records(trial->probes))
    return TRUE;
  return runner_fail_verification(trial->runner, riffle_matcher_get_placement_stats(trial->matcher)->kernel, error);
}

static gboolean place(Trial *trial, const BenchResult *of, GError **error) {
  const BenchRunner *runner = trial->runner;
  const Budget *budget = device_get_budget(runner->device);
  const char *at_rest = runner->info->shares_host_memory ? "zero-copy" : "resident";
  g_autofree char *index = g_strdup_printf("%u", runner->info->index);
  g_autoptr(RiffleOptions) options = riffle_options_new();
  return riffle_options_set(options, "device", index, error) &&
         riffle_options_set(options, "metric", "hamming", error) &&
         riffle_options_set(options, "kernel", of->method, error) &&
         riffle_options_set(options, "transfer", of->direction == BENCH_UPLOAD ? "pinned" : at_rest, error) &&
         riffle_options_set(options, "host-memory", size_argument(runner->limit.host - of->bytes).text, error) &&
         riffle_options_set(options, "device-memory", size_argument(runner->limit.device - budget->held.device).text,
                            error) &&
         riffle_matcher_place(trial->matcher, trial->gallery, options, runner->cancellable, error);
}

static double link_seconds(const BenchRunner *runner, guint64 bytes) {
  return (double)bytes / runner->report->link.upload;
}

/* More probes each time, until a search is both long and well past the link's time. */
static gboolean climb(Trial *trial, BenchResult *result, GError **error) {
  BenchRunner *runner = trial->runner;
  double enough = MAX(runner->spec.quick ? 0.02 : 0.1, link_seconds(runner, result->bytes));
  for (result->count = MAX(runner->spec.count, 1);; result->count *= PROBES_STEP) {
    result->pairs = trial->records * result->count;
    if (!plant_probes(trial, result->count, error) || !runner_time(runner, run_search, trial, result, error))
      return FALSE;
    runner_add(runner, *result);
    if (runner->spec.count || result->count >= MAX_PROBES ||
        result->best_seconds > (result->direction == BENCH_UPLOAD ? 2 : 1) * enough)
      return TRUE;
  }
}

static gboolean measure(Trial *trial, const char *kernel, BenchDirection direction, GError **error) {
  BenchResult result = {.method = kernel, .direction = direction, .bytes = trial->records * RECORD_BYTES};
  GError *cause = NULL;
  gboolean measured = place(trial, &result, &cause) && climb(trial, &result, &cause);
  progress_advance(trial->runner->hooks.progress, 1);
  if (measured)
    return TRUE;
  return runner_skip(trial->runner, &result, cause, error);
}

/* Where the time of a search that moves nothing passes the time of an upload, between the two counts around it. */
static void answer_crossover(BenchRunner *runner, const BenchResult *peak) {
  double limit = link_seconds(runner, peak->bytes);
  const BenchResult *below = NULL, *above = NULL;
  for (guint64 count = MAX(runner->spec.count, 1); count <= BENCH_MAX_COUNT && !above; count *= PROBES_STEP) {
    const BenchResult *each =
        bench_report_find(runner->report, BENCH_MATCH, peak->method, BENCH_NO_DIRECTION, 0, count);
    if (each && each->median_seconds < limit)
      below = each;
    else if (each)
      above = each;
  }
  g_autofree char *ending = NULL;
  if (below && above) {
    double share = (limit - below->median_seconds) / (above->median_seconds - below->median_seconds);
    ending =
        g_strdup_printf("stops being the limit at about %s probes",
                        count_text(below->count + 1 + (guint64)(share * (double)(above->count - below->count))).text);
  } else if (below || above) {
    guint64 count = below ? below->count : above->count;
    ending = g_strdup_printf("is %s the limit with %s probe%s", below ? "still" : "not", count_text(count).text,
                             count == 1 ? "" : "s");
  }
  runner_answer(runner, "%s this gallery takes %s, and %s.", runner->info->shares_host_memory ? "Copying" : "Uploading",
                duration_text(limit).text, ending ? ending : "");
}

/* The search that compared the most pairs a second, or NULL. It lasts until the next result is added. */
static const BenchResult *find_peak(const BenchReport *report) {
  const BenchResult *peak = NULL;
  for (guint i = 0; i < report->results->len; i++) {
    const BenchResult *result = &g_array_index(report->results, BenchResult, i);
    if (result->suite == BENCH_MATCH && (!peak || bench_result_get_rate(result) > bench_result_get_rate(peak)))
      peak = result;
  }
  return peak;
}

static guint64 gallery_bytes(const BenchRunner *runner) {
  guint64 usual = runner->info->shares_host_memory ? (runner->spec.quick ? 16 * MIB : 64 * MIB)
                                                   : (runner->spec.quick ? 64 * MIB : GIB);
  return runner_pick_size(runner, usual) / RECORD_BYTES * RECORD_BYTES;
}

gboolean suite_match(BenchRunner *runner, GError **error) {
  progress_start(runner->hooks.progress, "Measuring searches", variant_choices.count);
  if (!link_measure(runner, error))
    return FALSE;
  guint64 bytes = gallery_bytes(runner);
  guint8 *rows = g_malloc(bytes);
  random_fill(0, 0, rows, bytes);
  g_auto(Trial) trial = {runner, riffle_matcher_new(), g_bytes_new_take(rows, bytes), .records = bytes / RECORD_BYTES};
  trial.gallery = riffle_gallery_new_bits(trial.rows, RECORD_BYTES, error);
  if (!trial.gallery)
    return FALSE;
  for (gsize i = 1; i < variant_choices.count; i++) {
    const Choice *kernel = choices_get(&variant_choices, i);
    if (runner_lacks(runner, kernel->name, variant_why_lacking(kernel, runner->info)))
      progress_advance(runner->hooks.progress, 1);
    else if (!measure(&trial, kernel->name, BENCH_NO_DIRECTION, error))
      return FALSE;
  }
  const BenchResult *peak = find_peak(runner->report);
  if (!peak)
    return TRUE;
  runner_answer(runner, "The %s kernel is fastest: %s with %s probe%s, finding the best 10 of %s records of 256 bits.",
                peak->method, rate_text(bench_result_get_rate(peak), "pairs/s").text, count_text(peak->count).text,
                peak->count == 1 ? "" : "s", count_text(trial.records).text);
  answer_crossover(runner, peak);
  if (runner->info->shares_host_memory)
    return TRUE;
  return measure(&trial, peak->method, BENCH_UPLOAD, error);
}
