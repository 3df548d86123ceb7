#include "diagnose/diagnosis.h"

#include "diagnose/no-verdict.h"
#include "diagnose/rules/rules.h"
#include "diagnose/totals.h"
#include "diagnose/wall/wall-time.h"

static const Choice verdicts[VERDICT_COUNT] = {
    [VERDICT_LINK] = {.name = "link-bound", .summary = "the link is busy"},
    [VERDICT_KERNEL] = {.name = "kernel-bound", .summary = "kernels run"},
    [VERDICT_HOST] = {.name = "host-bound", .summary = "the host works or sleeps"},
    [VERDICT_LATENCY] = {.name = "latency-bound", .summary = "commands start and stop"},
};

const char *verdict_name(Verdict verdict) {
  return verdicts[verdict].name;
}

const char *verdict_activity(Verdict verdict) {
  return verdicts[verdict].summary;
}

const char *wall_part_name(WallPart part) {
  static const char *const names[WALL_PART_COUNT] = {[WALL_RUN] = "run",
                                                     [WALL_FIRST_BUILDS] = "first builds",
                                                     [WALL_SETUP] = "set-up and release",
                                                     [WALL_BEFORE_WORK] = "before the work",
                                                     [WALL_AFTER_WORK] = "after it",
                                                     [WALL_HASHING] = "hashing"};
  return names[part];
}

double diagnosis_wall_seconds(const Diagnosis *diagnosis) {
  double total = 0;
  for (WallPart part = 0; part < WALL_PART_COUNT; part++)
    total += diagnosis->wall_seconds[part];
  return total;
}

double diagnosis_covered_seconds(const Diagnosis *diagnosis) {
  double total = 0;
  for (guint i = 0; i < diagnosis->findings->len; i++)
    total += diagnosis_get_finding(diagnosis, i)->seconds_covered;
  return MIN(total, diagnosis->seconds);
}

double diagnosis_share(const Diagnosis *diagnosis, double seconds) {
  return diagnosis->seconds > 0 ? MIN(seconds / diagnosis->seconds, 1) : 0;
}

static gboolean is_costly(const Diagnosis *diagnosis, const Finding *finding) {
  return finding->seconds_lost > 0 &&
         finding->seconds_lost >= diagnosis->options.min_share_lost * diagnosis->working_seconds;
}

static void apply_rule(const Rule *rule, const Ledger *ledger, Diagnosis *diagnosis) {
  Unchecked unchecked = {.rule = rule->choice.name,
                         .reason = rule->why_unsupported ? rule->why_unsupported(ledger) : NULL};
  if (!diagnosis->is_timed && !rule->is_incorrect && !rule->counts_bytes) {
    unchecked.reason = UNTIMED_REASON;
    g_array_append_val(diagnosis->unchecked, unchecked);
    return;
  }
  RuleContext context = {.ledger = ledger,
                         .diagnosis = diagnosis,
                         .table = ledger->table,
                         .cure = rule->cure,
                         .finding = {.rule = rule->choice.name,
                                     .title = rule->choice.summary,
                                     .is_incorrect = rule->is_incorrect,
                                     .sites = g_array_new(FALSE, FALSE, sizeof(FindingSite)),
                                     .events = g_array_new(FALSE, FALSE, sizeof(guint64))}};
  rule->inquire(&context);
  rule_settle_sites(&context);
  rule_settle_cure(&context);
  Finding *finding = &context.finding;
  if (finding->evidence && (rule->is_incorrect || finding->bytes_wasted || is_costly(diagnosis, finding))) {
    g_array_append_val(diagnosis->findings, *finding);
    return;
  }
  finding_clear(finding);
  if (context.unchecked)
    unchecked.reason = context.unchecked;
  if (unchecked.reason)
    g_array_append_val(diagnosis->unchecked, unchecked);
}

static int compare_findings(gconstpointer first, gconstpointer second) {
  const Finding *a = first, *b = second;
  if (a->is_incorrect != b->is_incorrect)
    return a->is_incorrect ? -1 : 1;
  /* No remedy saves the whole of a stage's time, so the faults that one cures come before it. */
  if (!a->work != !b->work)
    return a->work ? 1 : -1;
  return (a->seconds_lost < b->seconds_lost) - (a->seconds_lost > b->seconds_lost);
}

Diagnosis *diagnosis_new(OperationTable *table, const DiagnosisOptions *options) {
  Diagnosis *diagnosis = g_new(Diagnosis, 1);
  *diagnosis = (Diagnosis){.options = options ? *options : DIAGNOSIS_DEFAULTS,
                           .facts = table->facts,
                           .side_tables = side_tables_ref(table->side_tables),
                           .is_own = table->is_own,
                           .maps = g_array_new(FALSE, FALSE, sizeof(TimedCommand)),
                           .findings = g_array_new(FALSE, FALSE, sizeof(Finding)),
                           .unchecked = g_array_new(FALSE, FALSE, sizeof(Unchecked))};
  g_array_set_clear_func(diagnosis->findings, (GDestroyNotify)finding_clear);
  g_autoptr(Ledger) ledger = ledger_new(table, &diagnosis->options);
  diagnosis->no_verdict = no_verdict_dup_cause(ledger);
  diagnosis->unrecorded = no_verdict_dup_unrecorded(table);
  diagnosis->is_timed = !diagnosis->no_verdict;
  diagnosis->losses_are_least = ledger->devices_overlap;
  totals_measure(ledger, diagnosis);
  wall_time_measure(ledger, diagnosis);
  diagnosis->profile = profile_measure(table, (Span){diagnosis->options.from, diagnosis->options.to});
  if (diagnosis->is_timed)
    diagnosis->no_verdict = no_verdict_dup_doubt(ledger, diagnosis);
  for (gsize i = 0; i < rule_choices.count; i++)
    apply_rule(choices_get(&rule_choices, i), ledger, diagnosis);
  g_array_sort(diagnosis->findings, compare_findings);
  return diagnosis;
}

void diagnosis_free(Diagnosis *diagnosis) {
  profile_clear(&diagnosis->profile);
  g_array_unref(diagnosis->gaps);
  g_array_unref(diagnosis->maps);
  g_array_unref(diagnosis->findings);
  g_array_unref(diagnosis->unchecked);
  side_tables_unref(diagnosis->side_tables);
  g_free(diagnosis->no_verdict);
  g_free(diagnosis->devices);
  g_free(diagnosis->unrecorded);
  g_free(diagnosis);
}
