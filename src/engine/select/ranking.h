/* Selecting and sorting one probe's matches. Scores come in no order, so nothing here branches on a comparison. */
#pragma once

#include "engine/score/wire.h"

typedef struct {
  Key key;
  guint64 record;
} Match;

static inline gboolean match_precedes(Match a, Match b) {
  return (a.key < b.key) | ((a.key == b.key) & (a.record < b.record));
}

/* Puts the match of this rank, from 0, in its place, with the better ones before it. */
void matches_select(Match *matches, gsize count, gsize rank);
void matches_sort(Match *matches, gsize count);

/* Takes some of a probe's matches, best first. The rest of them follow before another probe's. */
typedef gboolean (*MatchesFunc)(guint32 probe, const Match *matches, gsize count, gpointer data, GError **error);

/* Where a drain sends its matches. Those given to `add` stay in place until `release` is next called, so a sink can
 * gather many probes' matches and work on them together. A drain releases its last matches before it succeeds. */
typedef struct {
  MatchesFunc add;
  gboolean (*release)(gpointer data, GError **error); /* NULL where `add` keeps no pointer */
  gpointer data;
} MatchSink;

static inline gboolean match_sink_release(const MatchSink *sink, GError **error) {
  return !sink->release || sink->release(sink->data, error);
}
