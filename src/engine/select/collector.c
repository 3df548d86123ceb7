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
  guint64 first_list;
  guint32 list_count;
  const Probes *probes;
  const ProbeRole *roles; /* the probes', or NULL */
  Best *best;
  guint64 depth;
  Match *pools; /* each list's best k, among later arrivals and in no order */
  GMutex lock;  /* devices' workers take turns */
  Spill *spill; /* in place of pools, where there is no k or it is too large for memory */
};

static guint64 pool_size(guint64 depth) {
  return depth + depth / 2 + MIN(depth, 8);
}

static guint64 depth_for(const Query *query, guint64 records, guint64 memory_bytes) {
  guint64 depth = MIN(query->k, query->record_groups ? query->record_groups->count : records);
  return pool_size(depth) <= memory_bytes / 2 / sizeof(Match) ? depth : 0;
}

guint64 collector_bytes_each(const Query *query, guint64 records, guint64 memory_bytes) {
  return sizeof(Best) + pool_size(depth_for(query, records, memory_bytes)) * sizeof(Match);
}

Collector *collector_new_for_lists(const Query *query, guint64 first_list, guint32 list_count, guint64 records,
                                   guint64 memory_bytes, GError **error) {
  g_autoptr(Collector) collector = g_new(Collector, 1);
  *collector = (Collector){.query = *query,
                           .first_list = first_list,
                           .list_count = list_count,
                           .depth = depth_for(query, records, memory_bytes)};
  g_mutex_init(&collector->lock);
  if (query->forest)
    return g_steal_pointer(&collector);
  collector->best = g_try_new(Best, list_count);
  if (collector->depth > 0)
    collector->pools = g_try_new(Match, pool_size(collector->depth) * list_count);
  else
    collector->spill = spill_new(list_count, memory_bytes / 2);
  if (!collector->best || (!collector->pools && !collector->spill)) {
    fail_for_match_memory(error);
    return NULL;
  }
  /* Under a threshold, most of the pools may never be used. */
  if (query->threshold == KEY_ANYTHING)
    huge_pages_populate(collector->pools, pool_size(collector->depth) * list_count * sizeof(Match));
  for (guint32 i = 0; i < list_count; i++)
    collector->best[i] = (Best){{query->threshold, G_MAXUINT64}};
  return g_steal_pointer(&collector);
}

Collector *collector_new(const Query *query, const Probes *probes, guint64 records, guint64 memory_bytes,
                         GError **error) {
  Collector *collector = collector_new_for_lists(query, probes->first, probes->count, records, memory_bytes, error);
  for (guint32 i = 0; collector && i < probes->count; i++) {
    if (probes->unscorable[i])
      collector->best[i].bound.key = KEY_NOTHING;
  }
  return collector;
}

void collector_set_probes(Collector *collector, const Probes *probes) {
  collector->probes = probes;
  collector->roles = probes->roles;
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

guint64 collector_get_first_list(const Collector *collector) {
  return collector->first_list;
}

guint32 collector_count_lists(const Collector *collector) {
  return collector->list_count;
}

static guint32 list_of(const Collector *collector, guint32 probe) {
  return collector->roles ? collector->roles[probe].list : probe;
}

static guint64 row_of(const Collector *collector, guint32 probe) {
  return collector->roles ? collector->roles[probe].row : collector->first_list + probe;
}

guint64 collector_get_first_useful(const Collector *collector, guint32 probe) {
  const Query *query = &collector->query;
  return query_wants_pairs(query) && groups_are_in_order(query->own_groups) ? row_of(collector, probe) + 1 : 0;
}

static Match *pool_of(const Collector *collector, guint64 probe) {
  return collector->pools + probe * pool_size(collector->depth);
}

static void tighten(Best *best, Match bound) {
  if (match_precedes(bound, best->bound))
    best->bound = bound;
}

/* Folding may leave fewer than k, which set no bound. */
static void fold(Collector *collector, guint64 list) {
  Best *best = &collector->best[list];
  best->size = query_fold(&collector->query, pool_of(collector, list), best->size);
  best->size = best->pruned_size = MIN(best->size, collector->depth);
  best->is_shuffled = FALSE;
  if (best->size == collector->depth)
    tighten(best, pool_of(collector, list)[collector->depth - 1]);
}

/* Keeps only the best k, the worst of which is a bound. */
static void prune(Collector *collector, guint64 list) {
  Best *best = &collector->best[list];
  if (query_folds(&collector->query)) {
    fold(collector, list);
    return;
  }
  if (best->is_shuffled)
    matches_select(pool_of(collector, list), best->size, collector->depth - 1);
  best->size = best->pruned_size = collector->depth;
  tighten(best, pool_of(collector, list)[collector->depth - 1]);
}

/* `present` are the groups of the span's records, or NULL. Where the list has them all, it only wants better pairs of
 * those. Otherwise a few large groups, which never fill it, would pass every pair. */
static Key limit_of_list(Collector *collector, guint32 list, const PairRange *span, GHashTable *present) {
  const Query *query = &collector->query;
  if (query->forest)
    return query->threshold;
  Best *best = &collector->best[list];
  Key limit = KEY_ANYTHING;
  if (present) {
    if (best->is_shuffled)
      fold(collector, list);
    guint64 own = query->self ? collector->first_list + list : G_MAXUINT64;
    limit = folded_list_get_limit(pool_of(collector, list), best->size, present, own);
  }
  guint64 lowest = groups_find(query->record_groups, span->first_record) * query_count_kept_rotations(query);
  gboolean loses_ties = groups_are_in_order(query->record_groups) && best->bound.record <= lowest;
  return MIN(limit, best->bound.key - loses_ties);
}

static void get_limits_by_role(Collector *collector, const PairRange *span, ProbeLimit *probe_limits) {
  const Query *query = &collector->query;
  g_autoptr(GHashTable) present = NULL;
  if (query->record_groups && collector->depth > 0)
    present = groups_dup_present(query->record_groups, query->subset, span->first_record,
                                 span->first_record + span->records, collector->depth + 1);
  Key limit = KEY_NOTHING;
  for (guint32 i = 0, probe = span->first_probe; i < span->probes; i++, probe++) {
    if (i == 0 || list_of(collector, probe) != list_of(collector, probe - 1))
      limit = limit_of_list(collector, list_of(collector, probe), span, present);
    probe_limits[i].limit = collector->probes->unscorable[probe] ? KEY_NOTHING : limit;
  }
}

void collector_get_limits(Collector *collector, const PairRange *span, ProbeLimit *probe_limits) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&collector->lock);
  if (collector->roles) {
    get_limits_by_role(collector, span, probe_limits);
    return;
  }
  for (guint32 i = 0; i < span->probes; i++) {
    Match bound = collector->best[span->first_probe + i].bound;
    /* A later record loses a tie, so equal records cannot flood a scan. */
    probe_limits[i].limit = bound.key - (bound.record <= span->first_record);
  }
}

static void keep(Collector *collector, guint32 list, Match match) {
  Best *best = &collector->best[list];
  pool_of(collector, list)[best->size] = match;
  best->is_shuffled |= match_precedes(match, best->bound);
  best->size += match_precedes(match, best->bound);
  if (best->size == pool_size(collector->depth))
    prune(collector, list);
}

/* Pruning takes time in proportion to k, so for a large k it waits until the bound is worth moving. */
static void refresh_bounds(Collector *collector, guint64 first, guint64 count) {
  for (guint64 list = first; list < first + count; list++) {
    const Best *best = &collector->best[list];
    if (best->size >= collector->depth && best->size - best->pruned_size > collector->depth / 4)
      prune(collector, list);
  }
}

/* Under --self: the probe itself or its own group, or a pair that is reported the other way round. */
static gboolean is_own_pair(const Collector *collector, guint32 probe, guint64 record) {
  const Query *query = &collector->query;
  if (!query->self)
    return FALSE;
  guint64 own = groups_find(query->own_groups, row_of(collector, probe)),
          other = groups_find(query->own_groups, record);
  return query_wants_pairs(query) ? other <= own : other == own;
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

/* Returns FALSE for a pair that is no match. */
static gboolean place_candidate(const Addition *addition, const Candidate *candidate, guint32 *list, Match *match) {
  const Collector *collector = addition->collector;
  guint32 probe = addition->span->first_probe + candidate->probe;
  *list = list_of(collector, probe);
  *match = match_of(addition, candidate);
  if (is_own_pair(collector, probe, match->record))
    return FALSE;
  if (collector->roles) {
    guint32 rotations = query_count_kept_rotations(&collector->query);
    match->record = groups_find(collector->query.record_groups, match->record) * rotations +
                    collector->roles[probe].rotation % rotations;
  }
  return TRUE;
}

static void keep_candidate(const Addition *addition, const Candidate *candidate) {
  guint32 list = 0;
  Match match;
  if (place_candidate(addition, candidate, &list, &match))
    keep(addition->collector, list, match);
}

static gboolean add_in_lane(guint64 first, guint64 count, gpointer data, GError **error) {
  const Addition *addition = data;
  guint lane = first / addition->lane_size;
  for (guint64 i = first; i < first + count; i++) {
    guint32 list = 0;
    Match match;
    if (place_candidate(addition, &addition->candidates[i], &list, &match) &&
        !buckets_add(addition->buckets, lane, list, match))
      return fail_for_match_memory(error);
  }
  return TRUE;
}

static void add_to_forest(const Addition *addition) {
  const Collector *collector = addition->collector;
  for (const Candidate *it = addition->candidates; it < addition->candidates + addition->count; it++)
    forest_join(collector->query.forest, row_of(collector, addition->span->first_probe + it->probe),
                match_of(addition, it).record);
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

/* The first of the span's probes, from this one on, that has another list than the probe before it. */
static guint64 find_list_start(const Addition *addition, guint64 probe) {
  const PairRange *span = addition->span;
  while (probe > 0 && probe < span->probes &&
         list_of(addition->collector, span->first_probe + probe) ==
             list_of(addition->collector, span->first_probe + probe - 1))
    probe++;
  return probe;
}

/* A thread takes the lists that start in its piece. It looks at every candidate, and picks out theirs without a branch.
 */
static gboolean add_for_probes(guint64 piece, guint64 piece_probes, gpointer data, GError **error) {
  const Addition *addition = data;
  guint64 first = find_list_start(addition, piece), count = find_list_start(addition, piece + piece_probes) - first;
  if (count == 0)
    return TRUE;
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
  guint32 first_list = list_of(addition->collector, addition->span->first_probe + first);
  guint32 last_list = list_of(addition->collector, addition->span->first_probe + first + count - 1);
  refresh_bounds(addition->collector, first_list, last_list - first_list + 1);
  return TRUE;
}

static guint64 probes_a_thread(guint32 probes, guint64 work) {
  return divide_up(probes, CLAMP(work / MIN_TO_SHARE, 1, parallel_threads()));
}

gboolean collector_add(Collector *collector, const PairRange *span, const Candidate *candidates, gsize count,
                       GError **error) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&collector->lock);
  Addition addition = {collector, span, candidates, count};
  if (collector->query.forest) {
    add_to_forest(&addition);
    return TRUE;
  }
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
  /* Adding to pools cannot fail. */
  if (collector->roles) {
    collector_add(collector, span, candidates, count, NULL);
    return;
  }
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&collector->lock);
  guint64 piece = MAX(divide_up(count, parallel_threads()), MIN_SORTED_TO_SHARE);
  parallel_for(count, piece, add_runs, &(Addition){collector, span, candidates, count}, NULL);
}

void collector_tighten(Collector *collector, Collector *sample) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&collector->lock);
  for (guint32 i = 0; i < collector->list_count; i++) {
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
  for (guint32 i = 0; i < collector->list_count && !has_short; i++)
    has_short = is_short(collector, &collector->best[i]);
  for (guint32 i = 0; i < collector->list_count && has_short; i++) {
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
  for (guint64 list = first; list < first + count; list++) {
    const Best *best = &collector->best[list];
    if (best->size > collector->depth || (best->is_shuffled && query_folds(&collector->query)))
      prune(collector, list);
    if (best->is_shuffled)
      matches_sort(pool_of(collector, list), best->size);
  }
  return TRUE;
}

typedef struct {
  Collector *collector;
  const MatchSink *sink;
  GHashTable *passed; /* the records or groups that the list `list` has had, where the query folds */
  guint32 list;
} Cut;

static gboolean pass_first_k(guint32 list, const Match *matches, gsize count, gpointer data, GError **error) {
  const Cut *cut = data;
  guint64 k = cut->collector->query.k;
  Best *best = &cut->collector->best[list];
  if (k > 0)
    count = MIN(count, k - best->size);
  best->size += count;
  return count == 0 || cut->sink->add(list, matches, count, cut->sink->data, error);
}

/* The matches come in order, so the first of a record or group is its best. */
static gboolean pass_folded(guint32 list, const Match *matches, gsize count, gpointer data, GError **error) {
  Cut *cut = data;
  guint64 rotations = query_count_kept_rotations(&cut->collector->query);
  if (list != cut->list)
    g_hash_table_remove_all(cut->passed);
  cut->list = list;
  for (const Match *match = matches; match < matches + count; match++) {
    if (g_hash_table_add(cut->passed, GSIZE_TO_POINTER(match->record / rotations)) &&
        !pass_first_k(list, match, 1, cut, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean release_first_k(gpointer data, GError **error) {
  const Cut *cut = data;
  return match_sink_release(cut->sink, error);
}

gboolean collector_drain_into(Collector *collector, const MatchSink *sink, GError **error) {
  if (collector->spill) {
    g_autoptr(GHashTable) passed = query_folds(&collector->query) ? g_hash_table_new(NULL, NULL) : NULL;
    Cut cut = {.collector = collector, .sink = sink, .passed = passed};
    return spill_drain(collector->spill, &(MatchSink){passed ? pass_folded : pass_first_k, release_first_k, &cut},
                       error);
  }
  guint64 step = probes_a_thread(collector->list_count, collector->list_count * collector->depth);
  parallel_for(collector->list_count, step, sort_pools, collector, NULL);
  for (guint32 list = 0; list < collector->list_count; list++) {
    guint64 count = collector->best[list].size;
    if (count > 0 && !sink->add(list, pool_of(collector, list), count, sink->data, error))
      return FALSE;
  }
  return match_sink_release(sink, error);
}

gboolean collector_drain(Collector *collector, MatchesFunc func, gpointer data, GError **error) {
  return collector_drain_into(collector, &(MatchSink){.add = func, .data = data}, error);
}
