#include "diagnose/wall/run.h"

#define SHORTEST_BUILD (5000 * NS_PER_MICROSECOND)
/* A program with two contexts has to build its source twice. */
#define FEW_BUILDS 3

/* One process cannot use what another has built. */
static gpointer key_of_build(const OperationTable *table, const Operation *operation) {
  if (operation->activity != ACTIVITY_BUILD || operation->failed || !operation->operands->content)
    return NULL;
  return GSIZE_TO_POINTER(operation->operands->content + device_of(table, operation)->process);
}

void run_mark_rebuilds(OperationTable *table) {
  g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) built = g_hash_table_new(NULL, NULL);
  FOR_EACH_OPERATION(operation, table) {
    gpointer key = key_of_build(table, operation);
    if (key)
      g_hash_table_insert(counts, key, GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + 1));
  }
  FOR_EACH_OPERATION(operation, table) {
    gpointer key = key_of_build(table, operation);
    if (key && GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) >= FEW_BUILDS)
      operation->is_rebuild = !g_hash_table_add(built, key);
  }
}

static Span span_of_commands(const OperationTable *table) {
  Span span = {G_MAXINT64, G_MININT64};
  gboolean awaited = TRUE;
  FOR_EACH_OPERATION(operation, table) {
    gboolean counts = (is_command(operation) && !operation->is_setup) || is_filling_allocation(operation);
    /* A wait that began after the last command had ended may still have met its hidden copy. */
    if (counts || (operation->blocking && !awaited)) {
      span.begin = MIN(span.begin, operation->call_begin);
      span.end = MAX(span.end, MAX(operation->call_end, operation->end));
      awaited = operation->blocking && operation->call_end >= span.end;
    }
  }
  return span;
}

/* A build is set-up, unless the program goes on with a kernel that it has run before: then it is part of the loop. */
static void add_first_builds(const OperationTable *table, GArray *builds) {
  gboolean next_kernel_is_new = TRUE;
  for (guint i = table->operations->len; i-- > 0;) {
    const Operation *operation = table_get_operation(table, i);
    if (operation->activity == ACTIVITY_KERNEL)
      next_kernel_is_new = operation->first_launch != 0;
    else if (operation->activity == ACTIVITY_BUILD && !operation->is_rebuild && (next_kernel_is_new || table->is_own))
      spans_add(builds, operation->call_begin, operation->call_end);
  }
}

static void add_builds_at_launch(const OperationTable *table, GArray *builds) {
  gint64 busy_until = G_MININT64;
  FOR_EACH_OPERATION(operation, table) {
    gint64 ready = MAX(busy_until, operation->call_begin);
    if (may_compile(table, operation) && operation->begin - ready > SHORTEST_BUILD)
      spans_add(builds, ready, operation->begin);
    if (operation->has_command)
      busy_until = MAX(busy_until, operation->end);
  }
}

GArray *run_dup_first_builds(const OperationTable *table) {
  GArray *builds = spans_new();
  add_first_builds(table, builds);
  add_builds_at_launch(table, builds);
  spans_settle(builds);
  return builds;
}

/* The operation by which a quarter of the commands have been enqueued, or NULL. */
static const Operation *find_end_of_first_quarter(const OperationTable *table) {
  guint commands = 0, seen = 0;
  FOR_EACH_OPERATION(operation, table) {
    commands += is_command(operation);
  }
  FOR_EACH_OPERATION(operation, table) {
    seen += is_command(operation);
    if (seen > commands / 4)
      return operation;
  }
  return NULL;
}

/* Many programs run a few commands to test the device, and then load their data or wait for their user. Such a pause
 * comes early, and is far longer than any of the loop's. */
static void add_pauses_before_work(const OperationTable *table, const GArray *gaps, Span commands, GArray *pauses) {
  const Operation *end_of_quarter = find_end_of_first_quarter(table);
  gint64 least = MAX(LONG_PAUSE, span_length(commands) / 10);
  for (guint i = gaps->len; end_of_quarter && i-- > 0;) {
    const Gap *gap = gaps_get(gaps, i);
    Span span = gap_span(gap);
    if (span.begin >= commands.end)
      continue;
    if (gap->closer > end_of_quarter)
      least = MAX(least, 2 * span_length(span));
    else if (span_length(span) >= least)
      spans_add(pauses, span.begin, span.end);
  }
  spans_settle(pauses);
}

/* Takes out of `*run` the part of `spans` in which no command ran. */
static void leave_out_idle_part(const OperationTable *table, const GArray *spans, GArray **run) {
  g_autoptr(GArray) busy = spans_new();
  FOR_EACH_OPERATION(operation, table) {
    if (operation->has_command && spans_length_between(spans, operation->begin, operation->end) > 0)
      spans_add(busy, operation->begin, operation->end);
  }
  spans_settle(busy);
  g_autoptr(GArray) idle = spans_dup_without(spans, busy);
  g_autoptr(GArray) before = *run;
  *run = spans_dup_without(before, idle);
}

static GArray *dup_default_run(const OperationTable *table, const GArray *gaps) {
  g_autoptr(GArray) whole = g_array_copy(table->searches);
  g_autoptr(GArray) pauses = spans_new();
  Span commands = span_of_commands(table);
  if (whole->len == 0 && commands.begin < commands.end) {
    spans_add(whole, commands.begin, commands.end);
    add_pauses_before_work(table, gaps, commands, pauses);
    FOR_EACH_OPERATION(operation, table) {
      if (operation->is_rebuild)
        spans_add(whole, operation->call_begin, operation->call_end);
    }
    spans_settle(whole);
  }
  g_autoptr(GArray) left_out = run_dup_first_builds(table);
  if (table->facts.dropped_records && table->operations->len > 0)
    spans_add(left_out, G_MININT64, table_get_operation(table, 0)->call_begin);
  spans_settle(left_out);
  GArray *run = spans_dup_without(whole, left_out);
  leave_out_idle_part(table, pauses, &run);
  return run;
}

/* An end that was left open is the run's. */
static void replace_with_range(GArray *run, const DiagnosisOptions *options) {
  Span ends = run->len > 0 ? (Span){spans_get(run, 0)->begin, spans_get(run, run->len - 1)->end} : (Span){0};
  g_array_set_size(run, 0);
  spans_add(run, options->from == G_MININT64 ? ends.begin : options->from,
            options->to == G_MAXINT64 ? ends.end : options->to);
}

GArray *run_dup_spans(const OperationTable *table, const GArray *gaps, const DiagnosisOptions *options) {
  GArray *run = dup_default_run(table, gaps);
  if (diagnosis_options_have_range(options))
    replace_with_range(run, options);
  leave_out_idle_part(table, table->hashing, &run);
  return run;
}
