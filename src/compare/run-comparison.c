#include "compare/run-comparison.h"

#include "support/error.h"
#include "support/units.h"

#include <math.h>

/* Shares that differ by less are equal but for rounding. */
#define ROUNDING 1e-9
/* Scans that overflow are repeated, so the same search does not always scan the same bytes. */
#define AMOUNT_TOLERANCE 0.05

static const char *const kind_names[STORED_RUN_KIND_COUNT] = {
    [STORED_RUN_STATS] = "the stats of 'riffle match'",
    [STORED_RUN_SEARCHES] = "a trace of Riffle's own searches",
    [STORED_RUN_PROGRAM] = "a trace of another program",
};

double part_change_seconds(const PartChange *change) {
  return (change->after ? change->after->seconds : 0) - (change->before ? change->before->seconds : 0);
}

/* Findings that lose no time are the gravest, so a part without one comes first. */
static int compare_changes(gconstpointer first, gconstpointer second) {
  double a = fabs(part_change_seconds(first)), b = fabs(part_change_seconds(second));
  if (isnan(a) || isnan(b))
    return (isnan(b) != 0) - (isnan(a) != 0);
  return (a < b) - (a > b);
}

static GArray *dup_part_changes(const GArray *before, const GArray *after) {
  GArray *changes = g_array_new(FALSE, FALSE, sizeof(PartChange));
  g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL); /* name -> its place in `changes`, from 1 */
  for (guint i = 0; i < before->len; i++) {
    const RunPart *part = &g_array_index(before, RunPart, i);
    g_array_append_vals(changes, &(PartChange){.name = part->name, .before = part}, 1);
    g_hash_table_insert(numbers, (gpointer)part->name, GUINT_TO_POINTER(changes->len));
  }
  for (guint i = 0; i < after->len; i++) {
    const RunPart *part = &g_array_index(after, RunPart, i);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, part->name));
    if (number > 0)
      g_array_index(changes, PartChange, number - 1).after = part;
    else
      g_array_append_vals(changes, &(PartChange){.name = part->name, .after = part}, 1);
  }
  g_array_sort(changes, compare_changes);
  return changes;
}

static gboolean facts_differ(const RunFact *before, const RunFact *after) {
  if (before->amount > 0)
    return fabs(after->amount - before->amount) > AMOUNT_TOLERANCE * before->amount;
  return before->value && after->value && before->value != after->value;
}

static GArray *dup_fact_changes(const GArray *before, const GArray *after) {
  GArray *changes = g_array_new(FALSE, FALSE, sizeof(FactChange));
  for (guint i = 0; i < before->len; i++) {
    for (guint j = 0; j < after->len; j++) {
      FactChange change = {.before = &g_array_index(before, RunFact, i), .after = &g_array_index(after, RunFact, j)};
      if (change.before->name == change.after->name && facts_differ(change.before, change.after))
        g_array_append_val(changes, change);
    }
  }
  return changes;
}

/* Why `run` cannot be set against `other`, or NULL. Some programs always fail a few calls, or always exit with a code
 * of their own, so those count only where the other run does better. */
static char *dup_failure(const StoredRun *run, const StoredRun *other) {
  if (run->flaw)
    return g_strdup_printf("%s %s", run->name, run->flaw);
  if (run->exit_code != 0 && run->exit_code != other->exit_code)
    return g_strdup_printf("the program of %s exited with code %d", run->name, run->exit_code);
  if (run->failed_calls > other->failed_calls)
    return g_strdup_printf("%s has %s failed call%s, against %s", run->name, count_text(run->failed_calls).text,
                           run->failed_calls == 1 ? "" : "s", count_text(other->failed_calls).text);
  return NULL;
}

static ComparisonResult judge_time(const TimeChange *time) {
  if (time->least > ROUNDING)
    return RESULT_SLOWER;
  if (time->most < -ROUNDING)
    return RESULT_FASTER;
  return time->most - time->least < ROUNDING ? RESULT_SAME : RESULT_OPEN;
}

static GateResult judge_gate(const TimeChange *time, double limit) {
  if (time->least > limit + ROUNDING)
    return GATE_FAILED;
  return time->most > limit + ROUNDING ? GATE_OPEN : GATE_PASSED;
}

static void judge(RunComparison *comparison) {
  comparison->result = judge_time(&comparison->time);
  comparison->gate = judge_gate(&comparison->time, comparison->limit);
  g_autofree char *of_before = dup_failure(comparison->before, comparison->after);
  g_autofree char *of_after = dup_failure(comparison->after, comparison->before);
  if (of_before || of_after) {
    comparison->result = RESULT_INCOMPARABLE;
    comparison->gate = of_after ? GATE_FAILED : GATE_UNJUDGED;
    comparison->cause = of_after ? g_strjoin(", and ", of_after, of_before, NULL) : g_strdup(of_before);
  }
  if (isnan(comparison->limit))
    comparison->gate = GATE_NONE;
}

RunComparison *run_comparison_new(const StoredRun *before, const StoredRun *after, double limit, GError **error) {
  /* A search that failed early leaves a trace that looks like any program's, and is reported as failed. */
  gboolean are_traces = before->kind != STORED_RUN_STATS && after->kind != STORED_RUN_STATS;
  if (before->kind != after->kind && !(are_traces && after->flaw)) {
    error_set(error, RIFFLE_ERROR_INPUT, "%s holds %s, but %s holds %s; compare two of one kind", before->name,
              kind_names[before->kind], after->name, kind_names[after->kind]);
    return NULL;
  }
  gboolean have_turns = before->turns->len > 0 && after->turns->len > 0;
  RunComparison *comparison = g_new(RunComparison, 1);
  *comparison = (RunComparison){.before = before,
                                .after = after,
                                .time = have_turns ? time_change_of_turns(before->turns, after->turns)
                                                   : time_change_of_passes(before->passes, after->passes),
                                .limit = limit,
                                .facts = dup_fact_changes(before->facts, after->facts)};
  for (PartKind kind = 0; kind < PART_KIND_COUNT; kind++)
    comparison->parts[kind] = dup_part_changes(before->parts[kind], after->parts[kind]);
  judge(comparison);
  return comparison;
}

void run_comparison_free(RunComparison *comparison) {
  for (PartKind kind = 0; kind < PART_KIND_COUNT; kind++)
    g_array_unref(comparison->parts[kind]);
  g_array_unref(comparison->facts);
  g_free(comparison->cause);
  g_free(comparison);
}
