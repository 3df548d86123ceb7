#include "chart/span.h"

#include "support/units.h"

#include <math.h>

static Span span_within(gint64 begin, gint64 length, Span limits) {
  begin = MAX(MIN(begin, limits.end - length), limits.begin);
  return (Span){begin, begin + length};
}

Span span_zoom(Span span, double factor, double anchor, Span limits) {
  gint64 length = llround((double)span_length(span) / factor);
  length = MAX(MIN(length, span_length(limits)), SHORTEST_SPAN);
  return span_within(span.begin + llround(anchor * (double)(span_length(span) - length)), length, limits);
}

Span span_pan(Span span, double share, Span limits) {
  return span_within(span.begin + llround(share * (double)span_length(span)), span_length(span), limits);
}

Span span_join(Span span, Span other) {
  return (Span){MIN(span.begin, other.begin), MAX(span.end, other.end)};
}

Span span_resize(Span span, gint64 length, Span limits) {
  length = MAX(MIN(length, span_length(limits)), SHORTEST_SPAN);
  return span_within(span.begin + (span_length(span) - length) / 2, length, limits);
}

double round_step(double value) {
  double power = pow(10, floor(log10(value)));
  double digits = value / power;
  static const double steps[] = {1, 2, 5};
  for (gsize i = 0; i < G_N_ELEMENTS(steps); i++) {
    if (digits <= steps[i])
      return power * steps[i];
  }
  return power * 10;
}
