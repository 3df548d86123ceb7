#include "diagnose/spans.h"

#include "support/sort.h"

GArray *spans_new(void) {
  return g_array_new(FALSE, FALSE, sizeof(Span));
}

void spans_add(GArray *spans, gint64 begin, gint64 end) {
  Span span = {begin, end};
  if (end > begin)
    g_array_append_val(spans, span);
}

static int compare_begins(gconstpointer first, gconstpointer second) {
  const Span *a = first, *b = second;
  return (a->begin > b->begin) - (a->begin < b->begin);
}

void spans_settle(GArray *spans) {
  sort_array(spans, compare_begins);
  Span *all = (Span *)spans->data;
  guint kept = 0;
  for (guint i = 0; i < spans->len; i++) {
    if (kept > 0 && all[i].begin <= all[kept - 1].end)
      all[kept - 1].end = MAX(all[kept - 1].end, all[i].end);
    else
      all[kept++] = all[i];
  }
  g_array_set_size(spans, kept);
}

guint spans_find(const GArray *spans, gint64 time) {
  guint low = 0, high = spans->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (spans_get(spans, middle)->end > time)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

GArray *spans_dup_without(const GArray *spans, const GArray *removed) {
  GArray *rest = spans_new();
  for (guint i = 0; i < spans->len; i++) {
    Span span = *spans_get(spans, i);
    for (guint j = spans_find(removed, span.begin); j < removed->len && spans_get(removed, j)->begin < span.end; j++) {
      spans_add(rest, span.begin, spans_get(removed, j)->begin);
      span.begin = spans_get(removed, j)->end;
    }
    spans_add(rest, span.begin, span.end);
  }
  return rest;
}

gint64 spans_length_between(const GArray *spans, gint64 from, gint64 to) {
  gint64 length = 0;
  for (guint i = spans_find(spans, from); from < to && i < spans->len && spans_get(spans, i)->begin < to; i++)
    length += MIN(spans_get(spans, i)->end, to) - MAX(spans_get(spans, i)->begin, from);
  return length;
}

gint64 spans_length(const GArray *spans) {
  return spans_length_between(spans, G_MININT64, G_MAXINT64);
}

gint64 spans_common_length(const GArray *spans, const GArray *other) {
  gint64 length = 0;
  for (guint i = 0; i < spans->len; i++)
    length += spans_length_between(other, spans_get(spans, i)->begin, spans_get(spans, i)->end);
  return length;
}
