/* The rule host-stage. */
#include "diagnose/rules/rules.h"

static const char *const remedies[HOST_STAGE_COUNT] = {
    [HOST_STAGE_GALLERY] =
        "Each pass reads what is not kept in memory, so give one search all your probes. The fastest "
        "file to read is in the page cache, and needs no conversion.",
    [HOST_STAGE_PROBES] = "Keep the probes in a binary file that is in the page cache, with the gallery's type. For "
                          "several small galleries, name them all in one search, with --probes.",
    [HOST_STAGE_MERGE] = "Lower -k or tighten --threshold, so that fewer candidates reach the host. If the gallery is "
                         "sorted or has many near copies, shuffle it or thin them out.",
    [HOST_STAGE_RESULTS] = "Ask for fewer matches with -k or --threshold. With a k, -o FILE.npy saves formatting them. "
                           "Write to a fast disk, and raise --host-memory if matches spill to TMPDIR.",
};

static gint64 idle_time_in(const RuleContext *context, HostStageId stage) {
  return spans_common_length(context->ledger->idle, context->table->stages[stage]);
}

/* An earlier finding's options change how the gallery travels, and no-overlap counts the reading in its own loss. So
 * beside such a finding, only the other stages are judged. */
static HostStageId find_worst_stage(const RuleContext *context) {
  HostStageId worst = HOST_STAGE_RESULTS;
  for (HostStageId stage = 0; stage < HOST_STAGE_COUNT; stage++) {
    gboolean is_judged = stage != HOST_STAGE_GALLERY || context->diagnosis->findings->len == 0;
    if (is_judged && idle_time_in(context, stage) > idle_time_in(context, worst))
      worst = stage;
  }
  return worst;
}

/* The host's work has no id, so the call before each stretch of it stands as the evidence. */
static void note_stretches(RuleContext *context, HostStageId stage) {
  const OperationTable *table = context->table;
  const GArray *stretches = table->stages[stage];
  Span all = {0}, worst = {0};
  guint before = 0;
  const Operation *noted = NULL;
  for (guint i = 0; i < stretches->len; i++) {
    Span stretch = *spans_get(stretches, i);
    if (spans_length_between(context->ledger->idle, stretch.begin, stretch.end) == 0)
      continue;
    while (before + 1 < table->operations->len && table_get_operation(table, before + 1)->call_begin <= stretch.begin)
      before++;
    all = (Span){noted ? all.begin : stretch.begin, stretch.end};
    if (span_length(stretch) > span_length(worst))
      worst = stretch;
    if (noted != table_get_operation(table, before)) {
      noted = table_get_operation(table, before);
      rule_note(context, noted, 0);
    }
  }
  Finding *finding = &context->finding;
  finding->work = host_stages[stage].name;
  finding->begin = all.begin;
  finding->end = all.end;
  finding->worst_begin = worst.begin;
  finding->worst_end = worst.end;
}

static void describe_stages(RuleContext *context, HostStageId worst) {
  const double *seconds = context->diagnosis->stage_seconds;
  g_autoptr(GString) others = g_string_new(NULL);
  for (HostStageId stage = 0; stage < HOST_STAGE_COUNT; stage++) {
    if (stage != worst && seconds[stage] > 0)
      g_string_append_printf(others, "%s %s %s", others->len > 0 ? "," : " It also spent",
                             duration_text(seconds[stage]).text, host_stages[stage].activity);
  }
  rule_set_evidence(context, "The host spent %s %s, and the device stood idle for %s of that.%s%s",
                    duration_text(seconds[worst]).text, host_stages[worst].activity,
                    duration_text(context->finding.seconds_lost).text, others->str, others->len > 0 ? "." : "");
}

static gboolean placed_any_records(const OperationTable *table) {
  FOR_EACH_OPERATION(operation, table) {
    if (g_strcmp0(operation->label, "place") == 0)
      return TRUE;
  }
  return FALSE;
}

void inquire_host_stage(RuleContext *context) {
  const Diagnosis *diagnosis = context->diagnosis;
  if (!context->table->is_own || diagnosis->no_verdict || diagnosis->verdict != VERDICT_HOST)
    return;
  HostStageId worst = find_worst_stage(context);
  if (idle_time_in(context, worst) == 0)
    return;
  note_stretches(context, worst);
  context->finding.seconds_lost = to_seconds((double)idle_time_in(context, worst));
  describe_stages(context, worst);
  /* Placing reads the gallery too, so only a later pass gains. A run that placed a part has kept all that fits. */
  if (worst == HOST_STAGE_GALLERY && context->ledger->passes > 1 && !placed_any_records(context->table))
    rule_add_option(context, "transfer", "resident");
  rule_set_remedy(context, remedies[worst]);
}
