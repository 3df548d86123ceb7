#include "engine/select/buckets.h"

#include "support/error.h"
#include "support/parallel.h"
#include "support/units.h"

#include <string.h>
#include <sys/mman.h>

/* So few that the end of each stays in the cache while matches are added. */
#define MAX_BUCKETS 256
/* Blocks fill at much the same rate, so with a power of two their ends would crowd the same sets of the cache. */
#define MAX_BLOCK_MATCHES 243
/* Both are multiples of any size of page, and the larger holds several huge pages. */
#define MIN_SLAB_BYTES (64 * KIB)
#define MAX_SLAB_BYTES (8 * MIB)
/* A held match has its probe's place in the bucket above this bit of its record. */
#define PROBE_SHIFT 48
/* Buckets are sorted together until they hold this many matches for each thread. */
#define WAVE_MATCHES_A_THREAD 131072
#define MATCHES_A_PIECE 8192

typedef struct Block {
  struct Block *earlier;
  Match matches[];
} Block;

/* What one lane has put in one bucket. */
typedef struct {
  Block *last;
  guint32 count;
  guint32 room; /* in the last block; the others are full */
} Chain;

/* Memory that a lane cuts its blocks from, and that starts with this header. It is mapped directly, since malloc grows
 * a thread's heap by a system call for every few pages, and each such call holds up the other threads' page faults. */
typedef struct Slab {
  struct Slab *earlier;
  gsize bytes, used;
} Slab;

typedef struct {
  Slab *slab; /* the latest */
  guint64 count;
  Chain chains[MAX_BUCKETS];
} Lane;

struct Buckets {
  guint32 probes;
  guint shift; /* from a probe to its bucket */
  gsize block_matches;
  guint64 lane_bytes; /* a lane's even share of the capacity */
  Lane lanes[BUCKET_LANES];
};

/* Buckets that are being sorted together. */
typedef struct {
  Buckets *all;
  guint first_bucket, bucket_count;
  guint32 first_probe, probe_count;
  guint32 match_count;
  guint32 starts[MAX_BUCKETS]; /* of each bucket's matches */
  Match *matches;
  guint32 *ends; /* of each probe's matches */
} Wave;

Buckets *buckets_new(guint32 probes, guint64 capacity) {
  Buckets *buckets = g_new0(Buckets, 1);
  buckets->probes = probes;
  while (divide_up(probes, (guint64)1 << buckets->shift) > MAX_BUCKETS)
    buckets->shift++;
  g_assert(PROBE_SHIFT + buckets->shift <= 64);
  buckets->block_matches = CLAMP(capacity / MAX_BUCKETS / BUCKET_LANES / 4, 4, MAX_BLOCK_MATCHES);
  buckets->lane_bytes = capacity * sizeof(Match) / BUCKET_LANES;
  return buckets;
}

static void empty_lanes(Buckets *buckets) {
  for (Lane *lane = buckets->lanes; lane < buckets->lanes + BUCKET_LANES; lane++) {
    while (lane->slab) {
      Slab *slab = lane->slab;
      lane->slab = slab->earlier;
      munmap(slab, slab->bytes);
    }
    *lane = (Lane){0};
  }
}

void buckets_free(Buckets *buckets) {
  empty_lanes(buckets);
  g_free(buckets);
}

/* Slabs double, so that a few matches take little memory, up to a size whose unused end is small beside the budget. */
static gboolean add_slab(const Buckets *buckets, Lane *lane) {
  gsize bytes = lane->slab ? lane->slab->bytes : MIN_SLAB_BYTES;
  if (lane->slab && 2 * bytes <= MIN(buckets->lane_bytes / 8, MAX_SLAB_BYTES))
    bytes *= 2;
  Slab *slab = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (slab == MAP_FAILED)
    return FALSE;
  /* Huge pages spare most of the page faults. Where they are refused, small ones serve. */
  madvise(slab, bytes, MADV_HUGEPAGE);
  *slab = (Slab){.earlier = lane->slab, .bytes = bytes, .used = sizeof *slab};
  lane->slab = slab;
  return TRUE;
}

static gboolean add_block(const Buckets *buckets, Lane *lane, Chain *chain) {
  gsize bytes = sizeof(Block) + buckets->block_matches * sizeof(Match);
  gboolean has_room = lane->slab && lane->slab->used + bytes <= lane->slab->bytes;
  if (!has_room && !add_slab(buckets, lane))
    return FALSE;
  Block *block = (Block *)((char *)lane->slab + lane->slab->used);
  lane->slab->used += bytes;
  block->earlier = chain->last;
  chain->last = block;
  chain->room = buckets->block_matches;
  return TRUE;
}

gboolean buckets_add(Buckets *buckets, guint lane_index, guint32 probe, Match match) {
  Lane *lane = &buckets->lanes[lane_index];
  Chain *chain = &lane->chains[probe >> buckets->shift];
  if (chain->room == 0 && !add_block(buckets, lane, chain))
    return FALSE;
  g_assert(match.record >> PROBE_SHIFT == 0);
  Match *held = &chain->last->matches[buckets->block_matches - chain->room--];
  /* The processor does not foresee the writes of so many chains. */
  __builtin_prefetch(held + MIN(chain->room, 8), 1);
  held->key = match.key;
  held->record = match.record | (guint64)(probe & ((1U << buckets->shift) - 1)) << PROBE_SHIFT;
  chain->count++;
  lane->count++;
  return TRUE;
}

static guint32 count_in_bucket(const Buckets *buckets, guint bucket) {
  guint32 count = 0;
  for (guint lane = 0; lane < BUCKET_LANES; lane++)
    count += buckets->lanes[lane].chains[bucket].count;
  return count;
}

guint64 buckets_count(const Buckets *buckets) {
  guint64 count = 0;
  for (guint lane = 0; lane < BUCKET_LANES; lane++)
    count += buckets->lanes[lane].count;
  return count;
}

gboolean fail_for_match_memory(GError **error) {
  return fail(error, RIFFLE_ERROR_MEMORY, "there is no host memory for the matches; lower --host-memory or -k");
}

static gsize count_in_block(const Buckets *buckets, const Chain *chain, const Block *block) {
  return buckets->block_matches - (block == chain->last ? chain->room : 0);
}

static void count_by_probe(const Buckets *buckets, const Chain *chain, guint32 *counts) {
  for (const Block *block = chain->last; block; block = block->earlier) {
    const Match *end = block->matches + count_in_block(buckets, chain, block);
    for (const Match *match = block->matches; match < end; match++)
      counts[match->record >> PROBE_SHIFT]++;
  }
}

static void place_by_probe(const Buckets *buckets, const Chain *chain, guint32 *places, Match *grouped) {
  for (const Block *block = chain->last; block; block = block->earlier) {
    const Match *end = block->matches + count_in_block(buckets, chain, block);
    for (const Match *match = block->matches; match < end; match++) {
      guint64 record = match->record & (((guint64)1 << PROBE_SHIFT) - 1);
      grouped[places[match->record >> PROBE_SHIFT]++] = (Match){.key = match->key, .record = record};
    }
  }
}

/* Each probe's place starts as its count, becomes its start, and is moved on to its end by its matches. */
static void group_by_probe(const Wave *wave, guint index) {
  guint32 first_probe = index << wave->all->shift, *places = wave->ends + first_probe;
  guint32 probes = MIN(1U << wave->all->shift, wave->probe_count - first_probe);
  memset(places, 0, probes * sizeof *places);
  for (guint lane = 0; lane < BUCKET_LANES; lane++)
    count_by_probe(wave->all, &wave->all->lanes[lane].chains[wave->first_bucket + index], places);
  for (guint32 probe = 0, start = wave->starts[index]; probe < probes; probe++) {
    guint32 count = places[probe];
    places[probe] = start;
    start += count;
  }
  for (guint lane = 0; lane < BUCKET_LANES; lane++)
    place_by_probe(wave->all, &wave->all->lanes[lane].chains[wave->first_bucket + index], places, wave->matches);
}

static gboolean group_buckets(guint64 first, guint64 count, gpointer wave, GError **error) {
  for (guint64 index = first; index < first + count; index++)
    group_by_probe(wave, index);
  return TRUE;
}

static guint32 start_of(const Wave *wave, guint64 probe) {
  return probe > 0 ? wave->ends[probe - 1] : 0;
}

static gboolean sort_probes(guint64 first, guint64 count, gpointer data, GError **error) {
  const Wave *wave = data;
  for (guint64 probe = first; probe < first + count; probe++)
    matches_sort(wave->matches + start_of(wave, probe), wave->ends[probe] - start_of(wave, probe));
  return TRUE;
}

static Wave plan_wave(Buckets *buckets, guint first_bucket) {
  Wave wave = {.all = buckets, .first_bucket = first_bucket, .first_probe = first_bucket << buckets->shift};
  guint threads = parallel_threads();
  while (wave.first_probe + wave.probe_count < buckets->probes &&
         (wave.bucket_count < threads || wave.match_count < threads * WAVE_MATCHES_A_THREAD)) {
    wave.starts[wave.bucket_count] = wave.match_count;
    wave.match_count += count_in_bucket(buckets, first_bucket + wave.bucket_count++);
    wave.probe_count = MIN(wave.bucket_count << buckets->shift, buckets->probes - wave.first_probe);
  }
  return wave;
}

static gboolean drain_wave(Wave *wave, const MatchSink *sink, GError **error) {
  guint64 pieces = MAX(divide_up(wave->match_count, MATCHES_A_PIECE), 1);
  parallel_for(wave->bucket_count, divide_up(wave->bucket_count, pieces), group_buckets, wave, NULL);
  parallel_for(wave->probe_count, divide_up(wave->probe_count, pieces), sort_probes, wave, NULL);
  for (guint32 probe = 0; probe < wave->probe_count; probe++) {
    guint32 start = start_of(wave, probe), count = wave->ends[probe] - start;
    if (count > 0 && !sink->add(wave->first_probe + probe, wave->matches + start, count, sink->data, error))
      return FALSE;
  }
  return match_sink_release(sink, error);
}

gboolean buckets_drain(Buckets *buckets, const MatchSink *sink, GError **error) {
  g_autofree guint32 *ends = g_try_new(guint32, buckets->probes);
  g_autofree Match *matches = NULL;
  guint64 room = 0, left = buckets_count(buckets);
  for (guint bucket = 0; left > 0;) {
    Wave wave = plan_wave(buckets, bucket);
    bucket += wave.bucket_count;
    /* Waves are much alike, so a little to spare lets the next use the same pages. */
    if (wave.match_count > room) {
      room = MIN((guint64)wave.match_count + wave.match_count / 4, left);
      g_free(matches);
      matches = g_try_new(Match, room);
    }
    if (!matches || !ends)
      return fail_for_match_memory(error);
    left -= wave.match_count;
    wave.matches = matches;
    wave.ends = ends;
    if (!drain_wave(&wave, sink, error))
      return FALSE;
  }
  empty_lanes(buckets);
  return TRUE;
}
