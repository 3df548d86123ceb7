/* Sets of times: arrays of Span, in order and disjoint. */
#pragma once

#include <glib.h>

typedef struct {
  gint64 begin, end;
} Span;

static inline gint64 span_length(Span span) {
  return span.end - span.begin;
}

GArray *spans_new(void);
/* Spans may be added in any order, if `spans_settle` follows. */
void spans_add(GArray *spans, gint64 begin, gint64 end);
void spans_settle(GArray *spans);
GArray *spans_dup_without(const GArray *spans, const GArray *removed);

static inline const Span *spans_get(const GArray *spans, guint index) {
  return &g_array_index(spans, Span, index);
}

/* The index of the first span that ends after `time`, or the length. */
guint spans_find(const GArray *spans, gint64 time);
gint64 spans_length_between(const GArray *spans, gint64 from, gint64 to);
gint64 spans_length(const GArray *spans);
gint64 spans_common_length(const GArray *spans, const GArray *other);
