#include "engine/select/collector.h"

#include "engine/select/spill.h"
#include "support/huge-pages.h"
#include "support/parallel.h"
#include "support/units.h"

/* Fewer candidates or matches than this are not worth waking other threads for. */
#define MIN_TO_SHARE 6000
#define MIN_SORTED_TO_SHARE 3000
#define PICKED_AT_ONCE 512

typedef struct {
  Match bound; /* only a match that comes before this can be among the best */
  guint64 size, pruned_size;
  gboolean is_shuffled; /* otherwise the pool is in order, and has at most k matches */
} Best;

struct Collector {
  Query query;
  guint64 first_probe;
  guint32 probe_count;
  Best *best;
  guint64 depth;
  Match *pools; /* each probe's best k, among later arrivals and in no order */
  GMutex lock;  /* devices' workers take turns */
  Spill *spill; /* in place of pools, where there is no k or it is too large for memory */
};

static guint64 pool_size(guint64 depth) {
  return depth + depth / 2 + MIN(depth, 8);
}

static guint64 depth_for(const Query *query, guint64 records, guint64 memory_bytes) {
  guint64 depth = MIN(query->k, records);
  return pool_size(depth) <= memory_bytes / 2 / sizeof(Match) ? depth : 0;
}

guint64 collector_bytes_each(const Query *query, guint64 records, guint64 memory_bytes) {
  return sizeof(Best) + pool_size(depth_for(query, records, memory_bytes)) * sizeof(Match);
}

Collector *collector_new(const Query *query, const Probes *probes, guint64 records, guint64 memory_bytes,
                         GError **error) {
  g_autoptr(Collector) collector = g_new(Collector, 1);
  *collector = (Collector){.query = *query,
                           .first_probe = probes->first,
                           .probe_count = probes->count,
                           .depth = depth_for(query, records, memory_bytes)};
  g_mutex_init(&collector->lock);
  collector->best = g_try_new(Best, probes->count);
  if (collector->depth > 0)
    collector->pools = g_try_new(Match, pool_size(collector->depth) * probes->count);
  else
    collector->spill = spill_new(probes->count, memory_bytes / 2);
  if (!collector->best || (!collector->pools && !collector->spill)) {
    fail_for_match_memory(error);
    return NULL;
  }
  /* Under a threshold, most of the pools may never be used. */
  if (query->threshold == KEY_ANYTHING)
    huge_pages_populate(collector->pools, pool_size(collector->depth) * probes->count * sizeof(Match));
  for (guint32 i = 0; i < probes->count; i++)
    collector->best[i] = (Best){{probes->unscorable[i] ? KEY_NOTHING : query->threshold, G_MAXUINT64}};
  return g_steal_pointer(&collector);
}

void collector_free(Collector *collector) {
  g_mutex_clear(&collector->lock);
  g_free(collector->best);
  g_free(collector->pools);
  g_clear_pointer(&collector->spill, spill_free);
  g_free(collector);
}

const Query *collector_get_query(const Collector *collector) {
  return &collector->query;
}

guint64 collector_get_depth(const Collector *collector) {
  return collector->depth;
}

void collector_get_limits(Collector *collector, const PairRange *span, ProbeLimit *probe_limits) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&collector->lock);
  for (guint32 i = 0; i < span->probes; i++) {
    Match bound = collector->best[span->first_probe + i].bound;
    /* A later record loses a tie, so equal records cannot flood a scan. */
    probe_limits[i].limit = bound.key - (bound.record <= span->first_record);
  }
}

static Match *pool_of(const Collector *collector, guint64 probe) {
  return collector->pools + probe * pool_size(collector->depth);
}

static void tighten(Best *best, Match bound) {
  if (match_precedes(bound, best->bound))
    best->bound = bound;
}

/* Keeps only the best k, the worst of which is a bound. */
static void prune(Collector *collector, guint64 probe) {
  Best *best = &collector->best[probe];
  if (best->is_shuffled)
    matches_select(pool_of(collector, probe), best->size, collector->depth - 1);
  best->size = best->pruned_size = collector->depth;
  tighten(best, pool_of(collector, probe)[collector->depth - 1]);
}

static void keep(Collector *collector, guint32 probe, Match match) {
  Best *best = &collector->best[probe];
  pool_of(collector, probe)[best->size] = match;
  best->is_shuffled |= match_precedes(match, best->bound);
  best->size += match_precedes(match, best->bound);
  if (best->size == pool_size(collector->depth))
    prune(collector, probe);
}

/* Pruning takes time in proportion to k, so for a large k it waits until the bound is worth moving. */
static void refresh_bounds(Collector *collector, guint64 first, guint64 count) {
  for (guint64 probe = first; probe < first + count; probe++) {
    const Best *best = &collector->best[probe];
    if (best->size >= collector->depth && best->size - best->pruned_size > collector->depth / 4)
      prune(collector, probe);
  }
}

/* Under --self: the probe itself, or a pair that is reported the other way round. */
static gboolean is_own_pair(const Collector *collector, guint32 probe, guint64 record) {
  guint64 own_record = collector->first_probe + probe;
  return collector->query.self && (collector->query.k ? record == own_record : record <= own_record);
}

typedef struct {
  Collector *collector;
  const PairRange *span;
  const Candidate *candidates;
  gsize count;
  Buckets *buckets; /* of the spill, where each lane takes `lane_size` candidates */
  guint64 lane_size;
} Addition;

static Match match_of(const Addition *addition, const Candidate *candidate) {
  return (Match){.key = candidate->key, .record = addition->span->first_record + candidate->record};
}

static void keep_candidate(const Addition *addition, const Candidate *candidate) {
  guint32 probe = addition->span->first_probe + candidate->probe;
  Match match = match_of(addition, candidate);
  if (!is_own_pair(addition->collector, probe, match.record))
    keep(addition->collector, probe, match);
}

static gboolean add_in_lane(guint64 first, guint64 count, gpointer data, GError **error) {
  const Addition *addition = data;
  guint lane = first / addition->lane_size;
  for (guint64 i = first; i < first + count; i++) {
    guint32 probe = addition->span->first_probe + addition->candidates[i].probe;
    Match match = match_of(addition, &addition->candidates[i]);
    if (!is_own_pair(addition->collector, probe, match.record) && !buckets_add(addition->buckets, lane, probe, match))
      return fail_for_match_memory(error);
  }
  return TRUE;
}

static gboolean add_to_spill(Addition *addition, GError **error) {
  while (addition->count > 0) {
    guint64 room = 0;
    addition->buckets = spill_make_room(addition->collector->spill, &room, error);
    if (!addition->buckets)
      return FALSE;
    guint64 part = MIN(room, addition->count);
    addition->lane_size = divide_up(part, CLAMP(part / MIN_TO_SHARE, 1, MIN(parallel_threads(), BUCKET_LANES)));
    if (!parallel_for(part, addition->lane_size, add_in_lane, addition, error))
      return FALSE;
    addition->candidates += part;
    addition->count -= part;
  }
  return TRUE;
}

/* Each thread looks at every candidate, and picks out its own probes' without a branch. */
static gboolean add_for_probes(guint64 first, guint64 count, gpointer data, GError **error) {
  const Addition *addition = data;
  const Candidate *picked[PICKED_AT_ONCE] = {NULL};
  for (gsize begin = 0; begin < addition->count; begin += PICKED_AT_ONCE) {
    gsize found = 0;
    for (gsize i = begin; i < MIN(begin + PICKED_AT_ONCE, addition->count); i++) {
      picked[found] = &addition->candidates[i];
      found += addition->candidates[i].probe - first < count;
    }
    for (gsize i = 0; i < found; i++)
      keep_candidate(addition, picked[i]);
  }
  refresh_bounds(addition->collector, addition->span->first_probe + first, count);
  return TRUE;
}

static guint64 probes_a_thread(guint32 probes, guint64 work) {
  return divide_up(probes, CLAMP(work / MIN_TO_SHARE, 1, parallel_threads()));
}

gboolean collector_add(Collector *collector, const PairRange *span, const Candidate *candidates, gsize count,
                       GError **error) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&collector->lock);
  Addition addition = {collector, span, candidates, count};
  if (collector->spill)
    return add_to_spill(&addition, error);
  return parallel_for(span->probes, probes_a_thread(span->probes, count), add_for_probes, &addition, error);
}

/* Merges from the worst end, so that it needs no room but the pool's. */
static void merge_run(const Addition *addition, const Candidate *run, gsize count) {
  Collector *collector = addition->collector;
  guint32 probe = addition->span->first_probe + run->probe;
  Best *best = &collector->best[probe];
  Match *pool = pool_of(collector, probe);
  while (count > 0 && !match_precedes(match_of(addition, &run[count - 1]), best->bound))
    count--;
  guint64 old = best->size, place = old + count;
  for (gsize i = 0; i < count && collector->query.self; i++)
    place -= is_own_pair(collector, probe, match_of(addition, &run[i]).record);
  best->size = MIN(place, collector->depth);
  while (count > 0) {
    Match fresh = match_of(addition, &run[count - 1]);
    gboolean is_own = is_own_pair(collector, probe, fresh.record);
    gboolean takes_old = !is_own && old > 0 && match_precedes(fresh, pool[old - 1]);
    if (!is_own && --place < collector->depth)
      pool[place] = takes_old ? pool[old - 1] : fresh;
    old -= takes_old;
    count -= !takes_old;
  }
  if (best->size == collector->depth)
    prune(collector, probe);
}

/* A thread takes the runs that start in its piece. */
static gboolean add_runs(guint64 first, guint64 count, gpointer data, GError **error) {
  const Addition *addition = data;
  const Candidate *run = addition->candidates + first, *last = addition->candidates + addition->count;
  const Candidate *piece_end = run + count;
  while (first > 0 && run < piece_end && run->probe == run[-1].probe)
    run++;
  for (const Candidate *end = run; run < piece_end; run = end) {
    while (end < last && end->probe == run->probe)
      end++;
    guint32 probe = addition->span->first_probe + run->probe;
    if (!addition->collector->best[probe].is_shuffled) {
      merge_run(addition, run, (gsize)(end - run));
      continue;
    }
    for (; run < end; run++)
      keep_candidate(addition, run);
    refresh_bounds(addition->collector, probe, 1);
  }
  return TRUE;
}

void collector_add_sorted(Collector *collector, const PairRange *span, const Candidate *candidates, gsize count) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&collector->lock);
  guint64 piece = MAX(divide_up(count, parallel_threads()), MIN_SORTED_TO_SHARE);
  parallel_for(count, piece, add_runs, &(Addition){collector, span, candidates, count}, NULL);
}

void collector_tighten(Collector *collector, Collector *sample) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&collector->lock);
  for (guint32 i = 0; i < collector->probe_count; i++) {
    if (sample->best[i].size >= sample->depth && sample->best[i].size > sample->best[i].pruned_size)
      prune(sample, i);
    /* The sample numbers its records otherwise, so ties must still pass. */
    tighten(&collector->best[i], (Match){sample->best[i].bound.key, G_MAXUINT64});
  }
}

static gboolean is_short(const Collector *collector, const Best *best) {
  return best->size < collector->depth && best->bound.key != KEY_NOTHING &&
         best->bound.key < collector->query.threshold;
}

gboolean collector_reopen_short(Collector *collector) {
  gboolean has_short = FALSE;
  for (guint32 i = 0; i < collector->probe_count && !has_short; i++)
    has_short = is_short(collector, &collector->best[i]);
  for (guint32 i = 0; i < collector->probe_count && has_short; i++) {
    Best *best = &collector->best[i];
    if (is_short(collector, best))
      *best = (Best){.bound = {collector->query.threshold, G_MAXUINT64}};
    else
      best->bound = (Match){KEY_NOTHING, G_MAXUINT64};
  }
  return has_short;
}

static gboolean sort_pools(guint64 first, guint64 count, gpointer data, GError **error) {
  Collector *collector = data;
  for (guint64 probe = first; probe < first + count; probe++) {
    if (collector->best[probe].size > collector->depth)
      prune(collector, probe);
    if (collector->best[probe].is_shuffled)
      matches_sort(pool_of(collector, probe), collector->best[probe].size);
  }
  return TRUE;
}

typedef struct {
  Collector *collector;
  const MatchSink *sink;
} Cut;

static gboolean pass_first_k(guint32 probe, const Match *matches, gsize count, gpointer data, GError **error) {
  const Cut *cut = data;
  guint64 k = cut->collector->query.k;
  Best *best = &cut->collector->best[probe];
  if (k > 0)
    count = MIN(count, k - best->size);
  best->size += count;
  return count == 0 || cut->sink->add(probe, matches, count, cut->sink->data, error);
}

static gboolean release_first_k(gpointer data, GError **error) {
  const Cut *cut = data;
  return match_sink_release(cut->sink, error);
}

gboolean collector_drain_into(Collector *collector, const MatchSink *sink, GError **error) {
  if (collector->spill)
    return spill_drain(collector->spill, &(MatchSink){pass_first_k, release_first_k, &(Cut){collector, sink}}, error);
  guint64 step = probes_a_thread(collector->probe_count, collector->probe_count * collector->depth);
  parallel_for(collector->probe_count, step, sort_pools, collector, NULL);
  for (guint32 probe = 0; probe < collector->probe_count; probe++) {
    guint64 count = collector->best[probe].size;
    if (count > 0 && !sink->add(probe, pool_of(collector, probe), count, sink->data, error))
      return FALSE;
  }
  return match_sink_release(sink, error);
}

gboolean collector_drain(Collector *collector, MatchesFunc func, gpointer data, GError **error) {
  return collector_drain_into(collector, &(MatchSink){.add = func, .data = data}, error);
}
