#include "diagnose/wall/wall-time.h"

#include "diagnose/wall/run.h"

#include <math.h>

/* A captured program's clock starts with the program. */
static Span span_of_program(const OperationTable *table) {
  Span span = {0, table->facts.end};
  if (!table->facts.program && table->operations->len > 0)
    span.begin = table_get_operation(table, 0)->call_begin;
  FOR_EACH_OPERATION(operation, table) {
    span.end = MAX(span.end, MAX(operation->call_end, operation->end));
  }
  return span;
}

/* Takes `part` out of `*rest`, and returns the seconds that they had in common. */
static double take_part(GArray **rest, const GArray *part) {
  g_autoptr(GArray) before = *rest;
  *rest = spans_dup_without(before, part);
  return to_seconds((double)(spans_length(before) - spans_length(*rest)));
}

/* Calls and commands, as far as they touch `spans`. */
static GArray *dup_activity_within(const OperationTable *table, const GArray *spans) {
  GArray *activity = spans_new();
  FOR_EACH_OPERATION(operation, table) {
    if (spans_length_between(spans, operation->call_begin, operation->call_end) > 0)
      spans_add(activity, operation->call_begin, operation->call_end);
    if (operation->has_command && spans_length_between(spans, operation->begin, operation->end) > 0)
      spans_add(activity, operation->begin, operation->end);
  }
  spans_settle(activity);
  return activity;
}

/* Returns the spans that are neither the run nor OpenCL's nor the recorder's. */
static GArray *measure_parts(const Ledger *ledger, double *seconds) {
  const OperationTable *table = ledger->table;
  Span program = span_of_program(table);
  GArray *rest = spans_new();
  spans_add(rest, program.begin, program.end);
  take_part(&rest, ledger->run);
  seconds[WALL_RUN] = to_seconds((double)spans_length(ledger->run));
  seconds[WALL_HASHING] = take_part(&rest, table->hashing);
  g_autoptr(GArray) builds = run_dup_first_builds(table);
  seconds[WALL_FIRST_BUILDS] = take_part(&rest, builds);
  g_autoptr(GArray) activity = dup_activity_within(table, rest);
  seconds[WALL_SETUP] = take_part(&rest, activity);
  gint64 run_end = ledger->run->len > 0 ? spans_get(ledger->run, ledger->run->len - 1)->end : program.end;
  seconds[WALL_BEFORE_WORK] = to_seconds((double)spans_length_between(rest, G_MININT64, run_end));
  seconds[WALL_AFTER_WORK] = to_seconds((double)spans_length_between(rest, run_end, G_MAXINT64));
  return rest;
}

/* A long pause of work that is one of many is the loop itself. */
static gint64 time_not_working(const Ledger *ledger) {
  gint64 run_time = spans_length(ledger->run), total = 0;
  for (guint i = 0; i < ledger->gaps->len; i++) {
    const Gap *gap = gaps_get(ledger->gaps, i);
    if (gap->idle >= LONG_PAUSE)
      total += gap->idle - (10 * gap->idle >= run_time ? 0 : gap_idle_time_on_core(ledger->table, gap));
  }
  FOR_EACH_OPERATION(operation, ledger->table) {
    if (operation->activity == ACTIVITY_SETUP || (operation->activity == ACTIVITY_BUILD && !operation->is_rebuild))
      total += operation->overhead;
  }
  return total;
}

static void add_gap(const OperationTable *table, const Gap *gap, GapTotal *total) {
  total->count++;
  total->seconds += to_seconds((double)gap->idle);
  total->processor_seconds += to_seconds((double)gap_idle_time_on_core(table, gap));
}

static int compare_totals(gconstpointer first, gconstpointer second) {
  const GapTotal *a = first, *b = second;
  return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

/* `outside` has the pauses that the run leaves out. */
static void add_up_gaps(const Ledger *ledger, const GArray *outside, GArray *totals) {
  g_autoptr(GHashTable) numbers = g_hash_table_new(gap_hash_place, gap_equal_places); /* in `totals`, from 1 */
  Span run = {spans_get(ledger->run, 0)->begin, spans_get(ledger->run, ledger->run->len - 1)->end};
  for (guint i = 0; i < ledger->gaps->len; i++) {
    Gap *place = gaps_get(ledger->gaps, i), gap = *place;
    gap.idle += spans_length_between(outside, MAX(gap_span(&gap).begin, run.begin), MIN(gap_span(&gap).end, run.end));
    if (gap.idle < BRIEF_PAUSE)
      continue;
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, place));
    if (number == 0) {
      GapTotal total = {.after = gap.opener->name,
                        .before = gap.closer->name,
                        .after_stack = gap.opener->stack,
                        .before_stack = gap.closer->stack,
                        .processor_seconds = ledger->table->facts.has_details ? 0 : NAN};
      g_array_append_val(totals, total);
      number = totals->len;
      g_hash_table_insert(numbers, place, GUINT_TO_POINTER(number));
    }
    add_gap(ledger->table, &gap, &g_array_index(totals, GapTotal, number - 1));
  }
  g_array_sort(totals, compare_totals);
}

void wall_time_measure(const Ledger *ledger, Diagnosis *diagnosis) {
  g_autoptr(GArray) outside = measure_parts(ledger, diagnosis->wall_seconds);
  diagnosis->working_seconds = diagnosis->seconds - to_seconds((double)time_not_working(ledger));
  diagnosis->gaps = g_array_new(FALSE, FALSE, sizeof(GapTotal));
  if (diagnosis->is_timed && ledger->run->len > 0)
    add_up_gaps(ledger, outside, diagnosis->gaps);
}
