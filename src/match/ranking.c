#include "match/ranking.h"

#include "support/random.h"

/* Returns the place of a match picked at random, once the better ones stand before it. */
static gsize partition(Match *matches, gsize count) {
  gsize pick = (gsize)((random_at(matches[0].record, count) >> 32) * MIN(count, G_MAXUINT32) >> 32);
  Match pivot = matches[pick];
  matches[pick] = matches[count - 1];
  gsize better = 0;
  for (gsize i = 0; i + 1 < count; i++) {
    Match match = matches[i];
    matches[i] = matches[better];
    matches[better] = match;
    better += match_precedes(match, pivot);
  }
  matches[count - 1] = matches[better];
  matches[better] = pivot;
  return better;
}

void matches_select(Match *matches, gsize count, gsize rank) {
  while (count > 1) {
    gsize place = partition(matches, count);
    if (place == rank)
      return;
    gsize skipped = place < rank ? place + 1 : 0;
    count = place < rank ? count - skipped : place;
    matches += skipped;
    rank -= skipped;
  }
}

// NOLINTNEXTLINE(misc-no-recursion): only into the shorter side
void matches_sort(Match *matches, gsize count) {
  while (count > 1) {
    gsize place = partition(matches, count), after = count - place - 1;
    matches_sort(place < after ? matches : matches + place + 1, MIN(place, after));
    matches += place < after ? place + 1 : 0;
    count = MAX(place, after);
  }
}
