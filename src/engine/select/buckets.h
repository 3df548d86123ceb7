/* Holds matches in memory as they arrive, in a bucket for each range of probes, and gives them back in order. Counting
 * puts each probe's together, so only a probe's own matches are ever compared. */
#pragma once

#include "engine/select/ranking.h"

/* What a match takes while it is held and sorted, at most. */
#define BUCKETS_BYTES_EACH (2 * sizeof(Match))

#define BUCKET_LANES 16

typedef struct Buckets Buckets;

/* It is to hold at most `capacity` matches, which must be under 2^32, and serves up to 2^24 probes. */
Buckets *buckets_new(guint32 probes, guint64 capacity);
void buckets_free(Buckets *buckets);

/* Threads may add at once, each in a lane of its own. It fails where memory is short. */
gboolean buckets_add(Buckets *buckets, guint lane, guint32 probe, Match match);
guint64 buckets_count(const Buckets *buckets);
/* Passes on every match, by probe, key and record, and leaves the buckets empty. */
gboolean buckets_drain(Buckets *buckets, const MatchSink *sink, GError **error);
gboolean fail_for_match_memory(GError **error);
