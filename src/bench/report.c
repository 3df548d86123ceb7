#include "bench/report.h"

static const Choice suites[BENCH_SUITE_COUNT] = {
    [BENCH_LINK] = {"link", "Each way of uploading and downloading, by size"},
    [BENCH_READBACK] = {"readback", "Each way of bringing a kernel's results to the host"},
    [BENCH_UPDATES] = {"updates", "Each way of making small changes to a large buffer"},
    [BENCH_MEMORY] = {"memory", "What each kind of allocation really is"},
    [BENCH_MATCH] = {"match", "Pairs a second, by kernel and number of probes"},
};

static const Choice directions[] = {
    [BENCH_NO_DIRECTION] = {"none", "In place"},
    [BENCH_UPLOAD] = {"upload", "Upload"},
    [BENCH_DOWNLOAD] = {"download", "Download"},
    [BENCH_BOTH] = {"both", "Both at once"},
};

static const Choice paths[] = {
    [BENCH_PATH_UNJUDGED] = {"unjudged", "Was not judged"},
    [BENCH_PATH_LINK] = {"link", "Crossed the link"},
    [BENCH_PATH_HOST] = {"host", "Stayed in host memory, which the device shares"},
    [BENCH_PATH_NONE] = {"none", "Never crossed the link: the bytes were in place already"},
};

static const Choice questions[BENCH_QUESTION_COUNT] = {
    [BENCH_IS_PINNED] = {"pinned", "Pinned"},
    [BENCH_READS_CACHED] = {"cached-reads", "Cached reads"},
    [BENCH_WRITES_CACHED] = {"cached-writes", "Cached writes"},
    [BENCH_IS_SHADOWED] = {"shadowed", "On the device"},
    [BENCH_IS_ZERO_COPY] = {"zero-copy", "Zero-copy"},
    [BENCH_ALIGNMENT] = {"alignment", "Alignment"},
    [BENCH_ALLOCATION_RATE] = {"allocation-rate", "Allocates at"},
    [BENCH_CAPACITY] = {"capacity", "Most held"},
};

static const Choice verdicts[] = {
    [BENCH_UNKNOWN] = {"unknown", "cannot tell"},
    [BENCH_NO] = {"no", "no"},
    [BENCH_YES] = {"yes", "yes"},
};

const Choices bench_suite_choices = CHOICES("suite", suites);
const Choices bench_direction_choices = CHOICES("direction", directions);
const Choices bench_path_choices = CHOICES("path", paths);
const Choices bench_question_choices = CHOICES("question", questions);
const Choices bench_verdict_choices = CHOICES("verdict", verdicts);

BenchReport *bench_report_new(void) {
  BenchReport *report = g_new0(BenchReport, 1);
  report->results = g_array_new(FALSE, FALSE, sizeof(BenchResult));
  report->facts = g_array_new(FALSE, FALSE, sizeof(BenchFact));
  for (BenchSuite suite = 0; suite < BENCH_SUITE_COUNT; suite++) {
    report->suites[suite].answers = g_ptr_array_new_with_free_func(g_free);
    report->suites[suite].skipped = g_ptr_array_new_with_free_func(g_free);
  }
  return report;
}

void bench_report_free(BenchReport *report) {
  g_array_unref(report->results);
  g_array_unref(report->facts);
  for (BenchSuite suite = 0; suite < BENCH_SUITE_COUNT; suite++) {
    g_ptr_array_unref(report->suites[suite].answers);
    g_ptr_array_unref(report->suites[suite].skipped);
  }
  g_free(report);
}

double bench_result_get_rate(const BenchResult *result) {
  double work = result->pairs ? (double)result->pairs : (double)result->bytes * (double)result->count;
  return work / result->median_seconds;
}

static gboolean outranks(const BenchResult *result, const BenchResult *other) {
  if (result->bytes != other->bytes)
    return result->bytes > other->bytes;
  return result->count != other->count ? result->count > other->count : result->median_seconds < other->median_seconds;
}

const BenchResult *bench_report_find(const BenchReport *report, BenchSuite suite, const char *method,
                                     BenchDirection direction, guint64 bytes, guint64 count) {
  const BenchResult *found = NULL;
  for (guint i = 0; i < report->results->len; i++) {
    const BenchResult *result = &g_array_index(report->results, BenchResult, i);
    gboolean matches = result->suite == suite && result->direction == direction &&
                       (!method || g_str_equal(method, result->method)) && (!bytes || bytes == result->bytes) &&
                       (!count || count == result->count);
    if (matches && (!found || outranks(result, found)))
      found = result;
  }
  return found;
}

const BenchFact *bench_report_find_fact(const BenchReport *report, const char *memory, BenchQuestion question) {
  for (guint i = 0; i < report->facts->len; i++) {
    const BenchFact *fact = &g_array_index(report->facts, BenchFact, i);
    if (fact->question == question && g_str_equal(fact->memory, memory))
      return fact;
  }
  return NULL;
}

gboolean bench_results_are_within_spread(const BenchResult *faster, const BenchResult *slower) {
  return slower->median_seconds - faster->median_seconds < (slower->spread_seconds + faster->spread_seconds) / 2;
}
