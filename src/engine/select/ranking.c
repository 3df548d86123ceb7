#include "engine/select/ranking.h"

#include "support/random.h"

#define SAMPLE 32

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
void matches_sort(Match *matches, gsize count) {
  while (count > 1) {
    gsize place = partition(matches, count, pick_at_random(matches, count)), after = count - place - 1;
    matches_sort(place < after ? matches : matches + place + 1, MIN(place, after));
    matches += place < after ? place + 1 : 0;
    count = MAX(place, after);
  }
}
