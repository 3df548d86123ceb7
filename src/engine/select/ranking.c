#include "engine/select/ranking.h"

#include "support/random.h"

#include <string.h>

#define SAMPLE 32
/* Fewer matches than this are sorted faster by comparing them. */
#define MIN_FOR_RADIX 64
#define MAX_DIGIT_BITS 10

static gsize pick_at_random(const Match *matches, gsize count) {
  return (gsize)((random_at(matches[0].record, count) >> 32) * MIN(count, G_MAXUINT32) >> 32);
}

/* Returns the place of the match at `pick`, once the better ones stand before it. */
static gsize partition(Match *matches, gsize count, gsize pick) {
  Match pivot = matches[pick];
  matches[pick] = matches[count - 1];
  gsize better = 0;
  for (gsize i = 0; i + 1 < count; i++) {
    /* Member by member: a load of the whole, just after stores of its halves, would stall. */
    Match match = matches[i];
    matches[i].key = matches[better].key;
    matches[better].key = match.key;
    matches[i].record = matches[better].record;
    matches[better].record = match.record;
    better += match_precedes(match, pivot);
  }
  matches[count - 1] = matches[better];
  matches[better] = pivot;
  return better;
}

static void select_with(Match *matches, gsize count, gsize rank, gsize pick) {
  while (count > 1) {
    gsize place = partition(matches, count, pick);
    if (place == rank)
      return;
    gsize skipped = place < rank ? place + 1 : 0;
    count = place < rank ? count - skipped : place;
    matches += skipped;
    rank -= skipped;
    pick = pick_at_random(matches, count);
  }
}

/* The rank is usually near the end, so a first pivot from a sample, just short of it, leaves little to do. */
void matches_select(Match *matches, gsize count, gsize rank) {
  gsize pick = pick_at_random(matches, count);
  if (count > 8 * (gsize)SAMPLE) {
    for (gsize i = 1; i < SAMPLE; i++) {
      Match sampled = matches[i * (count / SAMPLE)];
      matches[i * (count / SAMPLE)] = matches[i];
      matches[i] = sampled;
    }
    pick = MAX(rank * SAMPLE / count, 3) - 3;
    select_with(matches, SAMPLE, pick, 0);
  }
  select_with(matches, count, rank, pick);
}

// NOLINTNEXTLINE(misc-no-recursion): only into the shorter side
static void quicksort(Match *matches, gsize count) {
  while (count > 1) {
    gsize place = partition(matches, count, pick_at_random(matches, count)), after = count - place - 1;
    quicksort(place < after ? matches : matches + place + 1, MIN(place, after));
    matches += place < after ? place + 1 : 0;
    count = MAX(place, after);
  }
}

/* How a match packs into a word that sorts as the match does: its key above its record, each less the lowest. */
typedef struct {
  guint64 lowest_key, lowest_record;
  guint record_bits, bits;
} Packing;

static guint bits_of(guint64 number) {
  return number ? 64 - (guint)__builtin_clzll(number) : 0;
}

static Packing plan_packing(const Match *matches, gsize count) {
  Match lowest = matches[0], highest = matches[0];
  for (gsize i = 1; i < count; i++) {
    lowest.key = MIN(lowest.key, matches[i].key);
    highest.key = MAX(highest.key, matches[i].key);
    lowest.record = MIN(lowest.record, matches[i].record);
    highest.record = MAX(highest.record, matches[i].record);
  }
  guint record_bits = bits_of(highest.record - lowest.record);
  return (Packing){.lowest_key = (guint64)lowest.key,
                   .lowest_record = lowest.record,
                   .record_bits = record_bits,
                   .bits = record_bits + bits_of((guint64)highest.key - (guint64)lowest.key)};
}

/* Words with equal digits keep their order. */
static void sort_by_digit(const guint64 *words, guint64 *sorted, gsize count, guint shift, guint digit_bits) {
  guint32 places[1 << MAX_DIGIT_BITS], mask = (1U << digit_bits) - 1;
  memset(places, 0, sizeof *places << digit_bits);
  for (gsize i = 0; i < count; i++)
    places[words[i] >> shift & mask]++;
  for (guint32 digit = 0, start = 0; digit <= mask; digit++) {
    guint32 equal = places[digit];
    places[digit] = start;
    start += equal;
  }
  for (gsize i = 0; i < count; i++)
    sorted[places[words[i] >> shift & mask]++] = words[i];
}

/* A word is half the size of a match, so the words pass to and fro between the halves of the matches' own memory. */
static void radix_sort(Match *matches, gsize count, Packing packing, guint passes) {
  guint64 *halves[] = {(guint64 *)matches, (guint64 *)matches + count};
  for (gsize i = 0; i < count; i++) {
    guint64 key = (guint64)matches[i].key - packing.lowest_key;
    halves[0][i] = key << packing.record_bits | (matches[i].record - packing.lowest_record);
  }
  guint digit_bits = (packing.bits + passes - 1) / passes;
  for (guint pass = 0; pass < passes; pass++)
    sort_by_digit(halves[pass % 2], halves[1 - pass % 2], count, pass * digit_bits, digit_bits);
  if (passes % 2)
    memcpy(halves[0], halves[1], count * sizeof(guint64));
  /* Going backwards, each match overwrites only words that have been unpacked. */
  for (gsize i = count; i-- > 0;) {
    guint64 word = halves[0][i];
    matches[i].key = (Key)((word >> packing.record_bits) + packing.lowest_key);
    matches[i].record = (word & (((guint64)1 << packing.record_bits) - 1)) + packing.lowest_record;
  }
}

void matches_sort(Match *matches, gsize count) {
  if (count >= MIN_FOR_RADIX && count <= G_MAXUINT32) {
    Packing packing = plan_packing(matches, count);
    guint levels = bits_of(count), digit_bits = MIN(levels, MAX_DIGIT_BITS);
    guint passes = MAX((packing.bits + digit_bits - 1) / digit_bits, 1);
    /* A pass takes somewhat longer than a level of quicksort. */
    if (packing.bits < 64 && 3 * passes <= 2 * levels) {
      radix_sort(matches, count, packing, passes);
      return;
    }
  }
  quicksort(matches, count);
}
