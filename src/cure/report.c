#include "cure/report.h"

#include "support/json.h"

#include <math.h>

#define REPORT_FORMAT 1

static const char *const outcome_names[] = {
    [CHECK_SAME] = "same", [CHECK_CHANGED] = "changed", [CHECK_VARIES] = "varies", [CHECK_NO_OPENCL] = "no-opencl"};

static void add_times(json_object *document, const char *key, const double *seconds, guint count) {
  json_object *list = json_add_array(document, key);
  for (guint i = 0; i < count; i++)
    json_object_array_add(list, json_new_number(seconds[i]));
}

static void add_cures(json_object *document, const CureTotals *totals, guint cures) {
  json_set_count(document, "processes", totals->processes);
  json_object *list = json_add_array(document, "cures");
  for (CureId id = 0; id < CURE_COUNT; id++) {
    if (!(cures & 1U << id))
      continue;
    json_object *cure = json_append_object(list);
    json_set_text(cure, "name", cure_choices[id].name);
    json_set_count(cure, "count", totals->cures[id].count);
    json_set_count(cure, "bytes", totals->cures[id].bytes);
    json_object *asides = json_add_array(cure, "stood_aside");
    for (AsideReason reason = 0; reason < ASIDE_COUNT; reason++) {
      if (totals->cures[id].asides[reason] == 0)
        continue;
      json_object *aside = json_append_object(asides);
      json_set_text(aside, "because", aside_reasons[reason]);
      json_set_count(aside, "count", totals->cures[id].asides[reason]);
    }
  }
}

void cure_report_print_json(const CureReport *report, guint cures, FILE *stream) {
  g_autoptr(json_object) document = json_new_document(REPORT_FORMAT);
  json_set_integer(document, "exit_code", report->exit_code);
  json_set(document, "same_results", NULL);
  json_set(document, "check", NULL);
  add_times(document, "plain_seconds", NULL, 0);
  add_times(document, "cured_seconds", &report->seconds, 1);
  add_cures(document, &report->totals, cures);
  json_print(document, stream);
}

static void add_check(json_object *document, const CheckReport *report) {
  json_object *check = json_add_object(document, "check");
  json_set_text(check, "outcome", outcome_names[report->outcome]);
  json_set_text_or_null(check, "difference", report->difference);
  json_set_count(check, "compared_reads", report->coverage.compared_transfers);
  json_set_count(check, "compared_bytes", report->coverage.compared_bytes);
  json_set_count(check, "uncompared_reads", report->coverage.unknown_transfers + report->coverage.lost_transfers);
  json_set_boolean(check, "has_unseen_reads", report->coverage.unseen != 0);
  json_set_number(check, "hashing_seconds", report->hashing_seconds);
  CheckGain gain = check_report_get_gain(report);
  json_set_number(check, "gain", gain.ratio);
  json_set_number(check, "least_gain", gain.has_spread ? gain.least : NAN);
  json_set_number(check, "most_gain", gain.has_spread ? gain.most : NAN);
}

void check_report_print_json(const CheckReport *report, guint cures, FILE *stream) {
  g_autoptr(json_object) document = json_new_document(REPORT_FORMAT);
  json_set_integer(document, "exit_code", report->exit_code);
  if (report->outcome == CHECK_NO_OPENCL)
    json_set(document, "same_results", NULL);
  else
    json_set_boolean(document, "same_results", report->outcome == CHECK_SAME);
  add_check(document, report);
  add_times(document, "plain_seconds", (const double *)report->plain_seconds->data, report->plain_seconds->len);
  add_times(document, "cured_seconds", (const double *)report->cured_seconds->data, report->cured_seconds->len);
  add_cures(document, &report->totals, cures);
  json_print(document, stream);
}
