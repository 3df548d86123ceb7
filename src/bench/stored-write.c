#include "bench/pcie-report.h"
#include "bench/stored.h"
#include "support/json.h"

static void set_choice(json_object *object, const char *key, const Choices *choices, guint value) {
  json_set_text(object, key, bench_choice(choices, value)->name);
}

static void describe_result(json_object *object, const BenchResult *result) {
  set_choice(object, "suite", &bench_suite_choices, result->suite);
  json_set_text(object, "method", result->method);
  set_choice(object, "direction", &bench_direction_choices, result->direction);
  json_set_count(object, "bytes", result->bytes);
  json_set_count(object, "count", result->count);
  json_set_number(object, "median_seconds", result->median_seconds);
  json_set_number(object, "spread_seconds", result->spread_seconds);
  json_set_number(object, "best_seconds", result->best_seconds);
  json_set_count(object, "runs", result->runs);
  if (result->pairs)
    json_set_count(object, "pairs", result->pairs);
  if (result->path != BENCH_PATH_UNJUDGED)
    set_choice(object, "path", &bench_path_choices, result->path);
  if (result->stamps.command) {
    json_object *stamps = json_add_object(object, "stamps");
    json_set_text(stamps, "command", result->stamps.command);
    json_set_number(stamps, "in_calls_seconds", result->stamps.in_calls);
    json_set_number(stamps, "submit_seconds", result->stamps.submit);
    json_set_number(stamps, "start_seconds", result->stamps.start);
    json_set_number(stamps, "end_seconds", result->stamps.end);
  }
}

static void describe_fact(json_object *object, const BenchFact *fact) {
  json_set_text(object, "memory", fact->memory);
  set_choice(object, "question", &bench_question_choices, fact->question);
  set_choice(object, "verdict", &bench_verdict_choices, fact->verdict);
  if (fact->amount)
    json_set_count(object, "amount", fact->amount);
  json_set_text(object, "answer", fact->answer);
  json_set_text(object, "evidence", fact->evidence);
}

static void add_sentences(json_object *array, BenchSuite suite, const GPtrArray *sentences) {
  for (guint i = 0; i < sentences->len; i++) {
    json_object *object = json_append_object(array);
    set_choice(object, "suite", &bench_suite_choices, suite);
    json_set_text(object, "text", sentences->pdata[i]);
  }
}

void bench_report_write_json(const BenchReport *report, FILE *stream) {
  g_autoptr(json_object) document = json_new_document(BENCH_FORMAT);
  json_set_text(document, "device", report->device);
  json_set_text(document, "driver", report->driver);
  json_set_boolean(document, "shares_host_memory", report->shares_host_memory);
  json_set_count(document, "wrong_cases", report->wrong_cases);
  if (report->link.upload > 0) {
    json_object *link = json_add_object(document, "link");
    json_set_number(link, "upload_bytes_per_second", report->link.upload);
    json_set_number(link, "download_bytes_per_second", report->link.download);
  }
  pcie_add_json(document, &report->pcie);
  json_object *answers = json_add_array(document, "answers"), *skipped = json_add_array(document, "skipped");
  for (BenchSuite suite = 0; suite < BENCH_SUITE_COUNT; suite++) {
    add_sentences(answers, suite, report->suites[suite].answers);
    add_sentences(skipped, suite, report->suites[suite].skipped);
  }
  json_object *facts = json_add_array(document, "facts"), *results = json_add_array(document, "results");
  for (guint i = 0; i < report->facts->len; i++)
    describe_fact(json_append_object(facts), &g_array_index(report->facts, BenchFact, i));
  for (guint i = 0; i < report->results->len; i++)
    describe_result(json_append_object(results), &g_array_index(report->results, BenchResult, i));
  json_print(document, stream);
}
