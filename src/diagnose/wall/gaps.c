#include "diagnose/wall/gaps.h"

GArray *gaps_new(const OperationTable *table) {
  GArray *gaps = g_array_new(FALSE, FALSE, sizeof(Gap));
  if (table->is_own)
    return gaps;
  const Operation *last_to_return = NULL;
  FOR_EACH_OPERATION(call, table) {
    if (last_to_return && call->call_begin - last_to_return->call_end >= MEASURED_PAUSE)
      g_array_append_vals(gaps, &(Gap){.opener = last_to_return, .closer = call}, 1);
    if (!last_to_return || call->call_end >= last_to_return->call_end)
      last_to_return = call;
  }
  return gaps;
}

gint64 gap_time_on_core(const OperationTable *table, const Gap *gap) {
  /* Another thread's pause began earlier, so its work may lie outside the gap. */
  if (gap->opener->thread != gap->closer->thread)
    return 0;
  Span span = gap_span(gap);
  gint64 on_core = MIN(gap->closer->pause_processor_time, span_length(span));
  return MAX(on_core - spans_length_between(table->hashing, span.begin, span.end), 0);
}

gint64 gap_idle_time_on_core(const OperationTable *table, const Gap *gap) {
  Span span = gap_span(gap);
  gint64 length = span_length(span) - spans_length_between(table->hashing, span.begin, span.end);
  return (gint64)((double)gap->idle * (double)gap_time_on_core(table, gap) / (double)MAX(length, 1));
}

guint gap_hash_place(gconstpointer gap) {
  const Gap *it = gap;
  return g_str_hash(it->opener->name) + 31 * (it->opener->stack + 31 * it->closer->stack);
}

static gboolean is_same_call(const Operation *first, const Operation *second) {
  return first->stack == second->stack && g_str_equal(first->name, second->name);
}

gboolean gap_equal_places(gconstpointer first, gconstpointer second) {
  const Gap *a = first, *b = second;
  return is_same_call(a->opener, b->opener) && is_same_call(a->closer, b->closer);
}
