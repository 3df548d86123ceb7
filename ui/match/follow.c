#include "match/follow.h"

#include "support/units.h"

/* Passes shorter than this would scroll by too fast to read, so each is shown whole. */
#define SHORTEST_SCROLLING_PASS (NS_PER_SECOND / 2)
#define SHORTEST_SCROLLING_SPAN (2 * NS_PER_SECOND)

Span span_follow(const RunFacts *facts) {
  gint64 begin = MAX(facts->started_at, facts->placed_at);
  if (facts->passes == 0)
    return (Span){begin, MAX(facts->elapsed, begin + SHORTEST_SPAN)};
  gint64 pass = facts->pass.end - facts->pass.begin;
  if (facts->state != RUN_ACTIVE || pass < SHORTEST_SCROLLING_PASS)
    return (Span){facts->pass.begin, facts->pass.begin + MAX(pass, SHORTEST_SPAN)};
  return (Span){MAX(facts->elapsed - MAX(pass, SHORTEST_SCROLLING_SPAN), facts->placed_at), facts->elapsed};
}
