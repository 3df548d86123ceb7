#include "bench/pcie-report.h"
#include "bench/stored.h"
#include "support/error.h"
#include "support/json.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

/* Remembers the first member that is missing or wrong, so that a run of reads needs one check. */
typedef struct {
  BenchReport *report;
  const char *bad_key;
} Reading;

typedef void (*ItemFunc)(Reading *reading, json_object *item);

static json_object *member(json_object *object, const char *key) {
  json_object *value = NULL;
  return json_object_object_get_ex(object, key, &value) ? value : NULL;
}

static void require(Reading *reading, const char *key, gboolean holds) {
  if (!holds && !reading->bad_key)
    reading->bad_key = key;
}

/* Empty where it is absent. */
static const char *text_of(json_object *object, const char *key) {
  json_object *value = member(object, key);
  return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : "";
}

static const char *read_name(Reading *reading, json_object *object, const char *key) {
  const char *text = text_of(object, key);
  require(reading, key, *text && g_utf8_validate(text, -1, NULL));
  return g_intern_string(text);
}

static guint read_choice(Reading *reading, json_object *object, const char *key, const Choices *choices) {
  const Choice *row = choices_find(choices, text_of(object, key), NULL);
  require(reading, key, row != NULL);
  return row ? (guint)(row - bench_choice(choices, 0)) : 0;
}

static double number_of(json_object *object, const char *key) {
  return json_object_get_double(member(object, key));
}

static double read_positive(Reading *reading, json_object *object, const char *key) {
  double number = number_of(object, key);
  require(reading, key, number > 0 && isfinite(number));
  return number;
}

static guint64 count_of(json_object *object, const char *key) {
  return json_object_get_uint64(member(object, key));
}

static void read_result(Reading *reading, json_object *item) {
  BenchResult result = {.bytes = count_of(item, "bytes"),
                        .count = count_of(item, "count"),
                        .runs = (guint)count_of(item, "runs"),
                        .best_seconds = number_of(item, "best_seconds"),
                        .spread_seconds = number_of(item, "spread_seconds"),
                        .pairs = count_of(item, "pairs")};
  result.suite = read_choice(reading, item, "suite", &bench_suite_choices);
  result.method = read_name(reading, item, "method");
  result.direction = read_choice(reading, item, "direction", &bench_direction_choices);
  result.median_seconds = read_positive(reading, item, "median_seconds");
  require(reading, "bytes", result.bytes > 0);
  require(reading, "count", result.count > 0);
  if (member(item, "path"))
    result.path = read_choice(reading, item, "path", &bench_path_choices);
  json_object *stamps = member(item, "stamps");
  if (stamps)
    result.stamps = (BenchStamps){read_name(reading, stamps, "command"), number_of(stamps, "submit_seconds"),
                                  number_of(stamps, "start_seconds"), number_of(stamps, "end_seconds"),
                                  number_of(stamps, "in_calls_seconds")};
  g_array_append_val(reading->report->results, result);
}

static void read_fact(Reading *reading, json_object *item) {
  BenchFact fact = {.memory = read_name(reading, item, "memory"), .amount = count_of(item, "amount")};
  fact.question = read_choice(reading, item, "question", &bench_question_choices);
  fact.verdict = read_choice(reading, item, "verdict", &bench_verdict_choices);
  g_strlcpy(fact.answer, text_of(item, "answer"), sizeof fact.answer);
  g_strlcpy(fact.evidence, text_of(item, "evidence"), sizeof fact.evidence);
  g_array_append_val(reading->report->facts, fact);
}

static void read_answer(Reading *reading, json_object *item) {
  BenchSuite suite = read_choice(reading, item, "suite", &bench_suite_choices);
  g_ptr_array_add(reading->report->suites[suite].answers, g_strdup(text_of(item, "text")));
}

static void read_skipped(Reading *reading, json_object *item) {
  BenchSuite suite = read_choice(reading, item, "suite", &bench_suite_choices);
  g_ptr_array_add(reading->report->suites[suite].skipped, g_strdup(text_of(item, "text")));
}

static void read_items(Reading *reading, json_object *document, const char *key, ItemFunc func) {
  json_object *array = member(document, key);
  gboolean is_array = json_object_is_type(array, json_type_array);
  require(reading, key, is_array || !array);
  for (gsize i = 0; is_array && i < json_object_array_length(array); i++)
    func(reading, json_object_array_get_idx(array, i));
}

static void read_document(Reading *reading, json_object *document) {
  BenchReport *report = reading->report;
  require(reading, "format", count_of(document, "format") > 0);
  require(reading, "results", member(document, "results") != NULL);
  report->device = read_name(reading, document, "device");
  report->driver = g_intern_string(text_of(document, "driver"));
  report->shares_host_memory = json_object_get_boolean(member(document, "shares_host_memory"));
  report->wrong_cases = (guint)count_of(document, "wrong_cases");
  json_object *link = member(document, "link");
  if (link) {
    report->link.upload = read_positive(reading, link, "upload_bytes_per_second");
    report->link.download = read_positive(reading, link, "download_bytes_per_second");
  }
  report->pcie = pcie_from_json(document);
  read_items(reading, document, "results", read_result);
  read_items(reading, document, "facts", read_fact);
  read_items(reading, document, "answers", read_answer);
  read_items(reading, document, "skipped", read_skipped);
}

BenchReport *bench_report_load(const char *path, GError **error) {
  g_autofree char *name = g_filename_display_name(path);
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    error_set(error, RIFFLE_ERROR_INPUT, "cannot open %s: %s", name, g_strerror(errno));
    return NULL;
  }
  g_autoptr(json_object) document = json_object_from_fd(file);
  close(file);
  g_autoptr(BenchReport) report = bench_report_new();
  Reading reading = {report};
  read_document(&reading, document);
  if (!document)
    error_set(error, RIFFLE_ERROR_INPUT, "%s is not JSON, or is cut short; make it with 'riffle bench --json'", name);
  else if (count_of(document, "format") > BENCH_FORMAT)
    error_set(error, RIFFLE_ERROR_INPUT, "%s has a format later than %d; read it with a later Riffle", name,
              BENCH_FORMAT);
  else if (reading.bad_key)
    error_set(error, RIFFLE_ERROR_INPUT, "%s is not what 'riffle bench --json' prints: \"%s\" is missing or wrong",
              name, reading.bad_key);
  else
    return g_steal_pointer(&report);
  return NULL;
}

gboolean bench_load_link_rate(const char *path, LinkRate *rate, GError **error) {
  g_autoptr(BenchReport) report = bench_report_load(path, error);
  if (!report)
    return FALSE;
  *rate = report->link;
  if (rate->upload > 0)
    return TRUE;
  /* The summary is an extra: the results alone are enough. */
  const BenchResult *up = bench_report_find(report, BENCH_LINK, "pinned", BENCH_UPLOAD, 0, 0);
  const BenchResult *down = bench_report_find(report, BENCH_LINK, "pinned", BENCH_DOWNLOAD, 0, 0);
  g_autofree char *name = g_filename_display_name(path);
  if (!up || !down)
    return fail(error, RIFFLE_ERROR_INPUT, "%s holds no link rate; make one with 'riffle bench link --json'", name);
  *rate = (LinkRate){bench_result_get_rate(up), bench_result_get_rate(down)};
  return TRUE;
}
