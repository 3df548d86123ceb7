#include "chart/span.h"

#include "support/units.h"

#include <math.h>

#define SHORTEST_SPAN 20
/* Passes shorter than this would scroll by too fast to read, so each is shown whole. */
#define SHORTEST_SCROLLING_PASS (NS_PER_SECOND / 2)
#define SHORTEST_SCROLLING_SPAN (2 * NS_PER_SECOND)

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

Span span_follow(const RunFacts *facts) {
  if (facts->passes == 0)
    return (Span){facts->placed_at, MAX(facts->elapsed, facts->placed_at + SHORTEST_SPAN)};
  gint64 pass = facts->pass.end - facts->pass.begin;
  if (facts->state != RUN_ACTIVE || pass < SHORTEST_SCROLLING_PASS)
    return (Span){facts->pass.begin, facts->pass.begin + MAX(pass, SHORTEST_SPAN)};
  return (Span){MAX(facts->elapsed - MAX(pass, SHORTEST_SCROLLING_SPAN), facts->placed_at), facts->elapsed};
}

double round_step(double value) {
  double power = pow(10, floor(log10(value)));
  double digits = value / power;
  return power * (digits <= 1 ? 1 : digits <= 2 ? 2 : digits <= 5 ? 5 : 10);
}
