/* Owns some of a query's lists of matches, and the bounds that let the device pass over all other pairs. Any number of
 * threads may add to it. */
#pragma once

#include "engine/score/probes.h"
#include "engine/select/query.h"

typedef struct Collector Collector;

/* The host memory that a list takes, where `memory_bytes` are to be had for all. */
guint64 collector_bytes_each(const Query *query, guint64 records, guint64 memory_bytes);
/* With a list for each of these probes, which have no roles. */
Collector *collector_new(const Query *query, const Probes *probes, guint64 records, guint64 memory_bytes,
                         GError **error);
/* For probes that have roles. They come through `collector_set_probes`, in as many runs as they need. */
Collector *collector_new_for_lists(const Query *query, guint64 first_list, guint32 list_count, guint64 records,
                                   guint64 memory_bytes, GError **error);
/* The probes that spans count from now on. They must last as long as those are in use. */
void collector_set_probes(Collector *collector, const Probes *probes);
void collector_free(Collector *collector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Collector, collector_free)

const Query *collector_get_query(const Collector *collector);
/* The k at which bounds start to tighten, or 0 where they never do. */
guint64 collector_get_depth(const Collector *collector);
guint64 collector_get_first_list(const Collector *collector);
guint32 collector_count_lists(const Collector *collector);
/* No earlier record can match this probe, or a later one. */
guint64 collector_get_first_useful(const Collector *collector, guint32 probe);

/* Which records meet which of the collector's probes. */
typedef struct {
  guint64 first_record, records;
  guint32 first_probe, probes;
} PairRange;

/* For each of the span's probes, the worst key with which one of its records could still be a match. */
void collector_get_limits(Collector *collector, const PairRange *span, ProbeLimit *probe_limits);
gboolean collector_add(Collector *collector, const PairRange *span, const Candidate *candidates, gsize count,
                       GError **error);
/* The same where the collector has a depth, and each probe's candidates stand together and in order. */
void collector_add_sorted(Collector *collector, const PairRange *span, const Candidate *candidates, gsize count);
/* Takes the bounds, and no matches, from a search of the same probes over some of the same records. */
void collector_tighten(Collector *collector, Collector *sample);
/* After a pass with estimated bounds, says whether some probe has fewer than k matches only because of its bound. Such
 * probes then start afresh, and the others take no more matches, so the pass can be repeated. */
gboolean collector_reopen_short(Collector *collector);
/* Passes on every match, by list and rank. Only one of these may be called, and only once. */
gboolean collector_drain_into(Collector *collector, const MatchSink *sink, GError **error);
gboolean collector_drain(Collector *collector, MatchesFunc func, gpointer data, GError **error);
